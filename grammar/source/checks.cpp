// The one table of checks. `explain`, SARIF and the documentation are made from it.
#include "grammar/source/checks.hpp"

#include <algorithm>

namespace avrasm {
namespace {

constexpr Severity error = Severity::error;
constexpr Severity warning = Severity::warning;

constexpr CheckInfo table[] = {
    {Check::syntax, "syntax", error, "A line is not valid AVRASM2.",
     "Only lines that are assembled must parse. Text in a false conditional or an unused macro may be "
     "anything."},
    {Check::encoding, "encoding", error, "A file is UTF-16 or binary.",
     "Source is read as bytes, in any 8-bit encoding or UTF-8. The bytes of a UTF-16 string would be a "
     "guess."},
    {Check::unterminated, "unterminated", error, "A conditional, macro or comment is open at the end of a file.",
     "Each must close in the file that opens it."},
    {Check::unbalanced, "unbalanced", error, "An `.else`, `.endif` or `.endm` has nothing to close.",
     "`.if` and `#if` nest independently, so `#endif` does not close `.if`."},
    {Check::undefined_name, "undefined-name", error, "A symbol, alias or macro is never defined.",
     "Labels in a macro belong to one expansion. `#define` names are case sensitive; other names are not."},
    {Check::forward_reference, "forward-reference", error, "A condition or an address uses a later symbol.",
     "`.if`, `.org` and `.byte` decide where code goes, so their symbols must be defined above them."},
    {Check::redefinition, "redefinition", error, "A name is defined twice.",
     "Labels, constants, variables, aliases and macros share one name space. Only `.set` and `.def` may "
     "repeat."},
    {Check::reserved_name, "reserved-name", error, "A mnemonic, register or function is used as a name.",
     "The mnemonics of every core are reserved, whatever the device."},
    {Check::bad_operand, "bad-operand", error, "An instruction cannot take this operand.",
     "Registers and numbers are never interchangeable, and many instructions take only some registers."},
    {Check::out_of_range, "out-of-range", error, "A value does not fit its field.",
     "For 8-bit immediates, `-W-b` masks the value and `-1` lowers this to a warning."},
    {Check::arithmetic, "arithmetic", error, "An expression has no value.",
     "It divides by zero, gives a float to a bitwise operator, or gives `q7` or `q15` too much."},
    {Check::unsupported_instruction, "unsupported-instruction", error, "The device lacks an instruction.",
     "The device file names the core. `-W+iw` lowers this to a warning and assembles the instruction."},
    {Check::wrong_segment, "wrong-segment", error, "A statement stands in a segment that cannot hold it.",
     "Instructions belong in `.cseg`; `.byte` belongs in `.dseg` or `.eseg`."},
    {Check::overlap, "overlap", error, "Two things are placed at one address.",
     "`.overlap` marks what may be overwritten later. `-O w` and `-O i` relax the check everywhere."},
    {Check::memory_exceeded, "memory-exceeded", warning, "A segment lies outside the device's memory.",
     "AVRASM2 writes the bytes all the same, and so does the translation."},
    {Check::macro_argument, "macro-argument", error, "A macro or `#define` gets the wrong arguments.",
     "A macro call is split at its commas before `#define` names in it are expanded."},
    {Check::include_not_found, "include-not-found", error, "An included file cannot be found or read.",
     "The main file's folder is searched, then the `-I` folders, then device packs. The folder of the "
     "including file is not."},
    {Check::outdated_device_file, "outdated-device-file", error,
     "A program uses a value that Atmel later corrected.",
     "Some device files of the avra package hold wrong values. When such a file was found without the "
     "user's help, no program gets one of those values from it."},
    {Check::user_message, "user-message", error, "The source itself reports something.",
     "`.error` and `#error` fail the run. `.warning`, `.message` and their `#` forms do not."},
    {Check::unknown_pragma, "unknown-pragma", warning, "AVRASM2 ignores this `#pragma`.",
     "That includes `#pragma once`."},
    {Check::avrasm2_defect, "avrasm2-defect", warning, "AVRASM2 does not assemble what the source says.",
     "Shipped firmware holds what AVRASM2 made, so the translation gives those bytes. Where it cannot, "
     "this is an error."},
    {Check::limit, "limit", error, "The input is past a stated limit.",
     "The limits are far above what real programs need; they stop runaway expansion and wrong files."},
    {Check::untranslatable, "untranslatable", error, "avr-as has no exact form for this.",
     "What cannot be translated exactly is refused, never guessed. The message says how to rewrite the "
     "line."},

    {Check::r1_not_zero, "r1-not-zero", warning, "", ""},
    {Check::call_saved_clobbered, "call-saved-clobbered", warning, "", ""},
    {Check::stack_imbalance, "stack-imbalance", warning, "", ""},
    {Check::isr_register_clobbered, "isr-register-clobbered", warning, "", ""},
    {Check::isr_sreg_clobbered, "isr-sreg-clobbered", warning, "", ""},
    {Check::isr_assumes_r1_zero, "isr-assumes-r1-zero", warning, "", ""},
    {Check::isr_wrong_return, "isr-wrong-return", warning, "", ""},
    {Check::r1_not_zero_at_call, "r1-not-zero-at-call", warning, "", ""},
    {Check::clobbered_by_call, "clobbered-by-call", warning, "", ""},
    {Check::eind_changed, "eind-changed", warning, "", ""},
    {Check::cannot_tell, "cannot-tell", warning, "", ""},

    {Check::bad_declaration, "bad-declaration", error, "", ""},
    {Check::cannot_move, "cannot-move", error, "", ""},
    {Check::cannot_replace, "cannot-replace", error, "", ""},
    {Check::lasting_register, "lasting-register", warning, "", ""},
    {Check::fixed_ram, "fixed-ram", warning, "", ""},

    {Check::bad_project, "bad-project", error, "A project file cannot be read.",
     "It is malformed, or it names an entry file that is not there."},
    {Check::mismatch, "mismatch", error, "The built translation differs from the reference image.",
     "The reference is the HEX file given, or else the image that the evaluator computes from the source."},
};

constexpr bool in_order() {
  for (std::size_t i = 0; i < std::size(table); ++i) {
    if (static_cast<std::size_t>(table[i].check) != i) return false;
  }
  return true;
}
static_assert(in_order());

}  // namespace

std::span<const CheckInfo> all_checks() { return table; }

const CheckInfo& info(Check check) { return table[static_cast<std::size_t>(check)]; }

std::optional<Check> find_check(std::string_view name) {
  const auto* found = std::find_if(std::begin(table), std::end(table),
                                   [&](const CheckInfo& entry) { return entry.name == name; });
  return found == std::end(table) ? std::nullopt : std::optional(found->check);
}

}  // namespace avrasm
