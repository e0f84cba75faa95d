#include "grammar/syntax/names.hpp"

#include <utility>

#include "grammar/avr/instruction.hpp"
#include "grammar/source/text.hpp"

namespace avrasm::ast {
namespace {

// These three lists follow the order of their enumerations.
constexpr std::string_view functions[] = {"low",  "high", "byte1", "byte2", "byte3",   "byte4",
                                          "lwrd", "hwrd", "page",  "exp2",  "log2",    "abs",
                                          "int",  "frac", "q7",    "q15",   "defined", "strlen"};
constexpr std::string_view directives[] = {
    "if",   "ifdef",  "ifndef",  "elif",    "else",    "endif",   "macro",     "endm",     "include",
    "exit", "equ",    "set",     "def",     "undef",   "db",      "dw",        "dd",       "dq",
    "byte", "org",    "cseg",    "dseg",    "eseg",    "overlap", "nooverlap", "csegsize", "device",
    "list", "nolist", "listmac", "message", "warning", "error"};
constexpr std::string_view preprocessor_directives[] = {"if",      "ifdef",   "ifndef", "elif",    "else",
                                                        "endif",   "define",  "undef",  "include", "pragma",
                                                        "message", "warning", "error",  ""};
constexpr std::string_view registers[] = {"r0",  "r1",  "r2",  "r3",  "r4",  "r5",  "r6",  "r7",
                                          "r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15",
                                          "r16", "r17", "r18", "r19", "r20", "r21", "r22", "r23",
                                          "r24", "r25", "r26", "r27", "r28", "r29", "r30", "r31"};

/// FNV-1a without the case bit, so that all spellings of a name meet on one probe sequence.
std::uint32_t hash_of(std::string_view text) {
  std::uint32_t hash = 2166136261U;
  for (const char c : text) hash = (hash ^ (static_cast<unsigned char>(c) | 0x20U)) * 16777619U;
  return hash ^ (hash >> 15U);
}

}  // namespace

Names::Names(bool case_sensitive) : case_sensitive_(case_sensitive), spellings_(1), slots_(4096) {
  spellings_.reserve(slots_.size() / 2);
  for (const avr::InstructionInfo& row : avr::all_instructions()) {
    reserve_word(row.name, TokenKind::mnemonic, static_cast<unsigned>(row.mnemonic));
  }
  for (unsigned n = 0; n < std::size(registers); ++n) reserve_word(registers[n], TokenKind::reg, n);
  for (unsigned n = 0; n < std::size(functions); ++n) reserve_word(functions[n], TokenKind::function, n);
  reserve_word("x", TokenKind::pointer, avr::x);
  reserve_word("y", TokenKind::pointer, avr::y);
  reserve_word("z", TokenKind::pointer, avr::z);
  reserve_word("pc", TokenKind::pc, 0);
  for (unsigned n = 0; n < std::size(directives); ++n) {
    spellings_[intern(directives[n])].directive = static_cast<Directive>(n + 1);
  }
  spellings_[intern("endmacro")].directive = Directive::endm;
}

void Names::reserve_word(std::string_view text, TokenKind kind, unsigned code) {
  Spelling& spelling = spellings_[intern(text)];
  spelling.kind = kind;
  spelling.code = static_cast<std::uint8_t>(code);
}

Names::Probe Names::probe(std::string_view text, std::uint32_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  Probe result{hash & mask};
  for (; slots_[result.slot].id != 0; result.slot = (result.slot + 1) & mask) {
    const Slot& slot = slots_[result.slot];
    if (slot.hash != hash) continue;
    if (spellings_[slot.id].text == text) {
      result.exact = result.same_name = slot.id;
      break;
    }
    if (!case_sensitive_ && equal_ignoring_case(spellings_[slot.id].text, text)) result.same_name = slot.id;
  }
  return result;
}

[[gnu::flatten]] SpellingId Names::intern(std::string_view text) {
  const std::uint32_t hash = hash_of(text);
  const Probe found = probe(text, hash);
  if (found.exact) return *found.exact;

  const auto id = static_cast<SpellingId>(spellings_.size());
  Spelling spelling = found.same_name ? spellings_[*found.same_name] : Spelling{text, id};
  spelling.text = text;
  spellings_.push_back(spelling);
  slots_[found.slot] = {hash, id};
  if (2 * spellings_.size() > slots_.size()) grow();
  return id;
}

std::optional<NameId> Names::find(std::string_view text) const {
  const std::optional<SpellingId> spelling = probe(text, hash_of(text)).same_name;
  return spelling ? std::optional(spellings_[*spelling].name) : std::nullopt;
}

std::optional<SpellingId> Names::find_spelling(std::string_view text) const {
  return probe(text, hash_of(text)).exact;
}

void Names::grow() {
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(slots_.size() * 4));
  const std::size_t mask = slots_.size() - 1;
  for (const Slot& slot : old) {
    if (slot.id == 0) continue;
    std::size_t place = slot.hash & mask;
    while (slots_[place].id != 0) place = (place + 1) & mask;
    slots_[place] = slot;
  }
}

Directive preprocessor_directive(std::string_view word) {
  const auto* found = std::find(std::begin(preprocessor_directives), std::end(preprocessor_directives), word);
  return static_cast<Directive>(static_cast<int>(Directive::pp_if) +
                                (found - std::begin(preprocessor_directives)));
}

}  // namespace avrasm::ast
