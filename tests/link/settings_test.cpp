// Declarations, avrasm2gas.toml, and what a module refuses.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "rules/link/signature.hpp"
#include "tests/link/bench.hpp"

namespace avrasm::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

/// Such as `24 22-23 stack -> 24`.
std::string placement(std::string_view text, std::string core = "V2E") {
  Diagnostics diagnostics;
  const eval::Run run{.device = {.core = std::move(core)}};
  const std::optional<link::Declaration> declaration = link::parse_declaration(text, diagnostics);
  const auto signature = declaration ? link::signature_of(*declaration, run, diagnostics) : std::nullopt;
  if (!signature) return diagnostics.all().front().message;
  const auto show = [](const link::Slot& slot) {
    if (slot.c.empty()) return std::string(slot.size == 0 ? "void" : "stack");
    return slot.size == 1 ? std::to_string(slot.c[0]) : fmt::format("{}-{}", slot.c.front(), slot.c.back());
  };
  std::string result;
  for (const link::Slot& slot : signature->arguments) result += show(slot) + ' ';
  return result + "-> " + show(signature->result);
}

TEST(Declaration, PlacesArgumentsAsAvrGccDoes) {
  EXPECT_EQ(placement("void f(uint8_t, __uint24, unsigned long int, char c);"), "24 20-22 16-19 14 -> void");
  EXPECT_EQ(placement("long long f(uint64_t a, int64_t b, float c, bool d)"),
            "18-25 10-17 stack stack -> 18-25");
  EXPECT_EQ(placement("const char*f(const char * const s, void (*done)(int, char*), int list[], unsigned n)"),
            "24-25 22-23 20-21 18-19 -> 24-25");
  EXPECT_EQ(placement("extern enum mode f(struct point p @ r2:r3:r4, my_t t @ Z)"), "22-24 20-21 -> 24-25");
  EXPECT_EQ(placement("int printf(const char *format, ...)"), "stack -> 24-25");
  EXPECT_EQ(placement("__int24 f(int, int, int, int, char)", "AVR8L_0"),
            "24-25 22-23 20-21 stack stack -> 22-24");
}

TEST(Declaration, SaysWhatIsWrong) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"", "incomplete"},
      {"void f(int a", "incomplete"},
      {"void f(int a) $", "from '$' on"},
      {"f(void)", "both a type and a name"},
      {"void f(void a)", "cannot be void"},
      {"void f(int a @ r16)", "takes 2 registers, not 1"},
      {"void f(void) @ r16", "takes 0 registers"},
      {"void f(int a @ r16:r16)", "listed twice"},
      {"void f(char a @ r32)", "neither a register nor an alias"},
      {"void f(char a, char b @ r24)", "in the same place"},
      {"void f(my_t a)", "size of 'my_t a' is not known"},
      {"int f(void) @ SREG_C", "a flag cannot hold"},
      {"void f(bool a @ SREG_T)", "only a result"},
  };
  for (const auto& [text, message] : cases)
    EXPECT_THAT(placement(text), HasSubstr(std::string(message))) << text;
}

struct Refusal {
  std::string_view source;
  Words options;
  std::string_view message;  ///< A regular expression.
};

TEST(Refusals, NameTheLineAndTheRemedy) {
  constexpr std::string_view routine = "f: ret\ntable: .db 1, 2\n.dseg\nv: .byte 1\n";
  const Refusal cases[] = {
      {routine, {"--export", "g"}, "--export:1:1: error: the source does not define 'g' .bad-declaration"},
      {routine, {"--export", "void table(void)"}, "not the label of an instruction"},
      {routine, {"--export", "int v"}, "declared with 2 bytes, but the source has 1"},
      {routine, {"--export", "f", "--export", "void f(void)"}, "declared twice"},
      {routine, {"--import", "f"}, "is defined in the source.*--replace"},
      {routine, {"--reserve", "r24"}, "r24 cannot be taken from compiled code"},
      {routine, {"--export", "void f(char a @ r3)", "--lasting", "r3"}, "carries an argument"},
      {routine, {"--constant", "r2=256"}, "does not fit"},
      {routine, {"--fixed-ram", "0x200-0x100"}, "not a range"},
      {routine, {"--startup", "legacy"}, "needs code at the reset vector"},
      {"g: inc r1\nf: ret\n",
       {"--export", "g", "--replace", "f"},
       "legacy.asm:1:4: error: .*falls into it .cannot-replace"},
      {"g: rjmp half\nf: nop\nhalf: ret\n",
       {"--export", "g", "--replace", "f"},
       "legacy.asm:1:4: error: .*jumps into the middle"},
      {"f: ret\n.db low(f), 0\n", {}, "legacy.asm:2:.*'f'.*cannot-move.*help: "},
      {"nop\nf: ldi r16, f >> 3\n", {}, "legacy.asm:2:.*cannot-move"},
      {"nop\nf: nop\n.if f > 0\nnop\n.endif\n", {}, "legacy.asm:3:.*cannot-move"},
      {"rjmp 2\nnop\nret\n", {}, "legacy.asm:1:1: error: this jumps to the number 0x2.*put a label"},
      {"ldi ZH, 2\nldi ZL, low(t*2)\nlpm\nret\n.org 0x100\nt: .db 1, 2\n",
       {},
       "legacy.asm:2:.*only the low byte"},
      {".equ T = 0x100\nldi ZH, high(T*2)\nrcall f\nf: ret\n.org T\n.db 1, 2\n",
       {},
       "legacy.asm:2:.*as a number"},
      {".overlap\nnop\n.nooverlap\n.org 0\nret\n", {}, "legacy.asm:5:.*replaces bytes"},
  };
  const Bench bench(atmega328p);
  for (const Refusal& refusal : cases) {
    const ToolResult result = bench.translate(refusal.source, refusal.options);
    EXPECT_EQ(result.status, 1) << refusal.source << result;
    EXPECT_THAT(result.err, ContainsRegex(std::string(refusal.message))) << refusal.source;
    ASSERT_FALSE(bench.exists("legacy.S") || bench.exists("legacy.h")) << refusal.source;
  }
  EXPECT_EQ(bench.avrasm2gas({"translate", "legacy.asm", "--export", "f"}).status, 2);
  EXPECT_EQ(bench.translate(routine, {"--code-section", "a b"}).status, 2);
}

constexpr std::string_view version_one_file = R"(version = 1
include-folder = ['lib\inc']
export = ["get"]

[[program]]
file = "src/one.asm"
name = "first"
include = ["m8def.inc"]
assembler = ["-c"]
module = true

[[program.configuration]]
name = "small"
define = ["SIZE=1"]
output = "out/small.S"
header = "out/small.h"

[[program.configuration]]
name = "whole"
module = false
define = ["SIZE=2"]
)";

class Settings : public testing::Test, protected Sandbox {
 protected:
  Settings() {
    write("project/src/one.asm", ".include \"value.inc\"\nget: ldi r24, Value + value\nret\n");
    write("project/lib/inc/value.inc", ".equ Value = SIZE\n.equ value = 0x10\n");
  }
};

TEST_F(Settings, VersionOneOpensWhole) {
  for (const std::string_view line_end : {"\n", "\r\n"}) {
    std::string text = line_end == "\n" ? "" : "\xEF\xBB\xBF";
    for (const char c : version_one_file) c == '\n' ? text += line_end : text += c;
    write("project/avrasm2gas.toml", text);
    const ToolResult small = avrasm2gas({"translate", "project/avrasm2gas.toml", "--configuration", "small"});
    ASSERT_EQ(small.status, 0) << small;
    EXPECT_THAT(read("project/out/small.S"),
                AllOf(HasSubstr("-mmcu=atmega8"), HasSubstr("-DSIZE=1"), HasSubstr(".global get")));
    EXPECT_THAT(read("project/out/small.h"), HasSubstr("void get(void);"));
  }
  const ToolResult whole =
      run({program_path(), "translate", "src/one.asm", "--configuration", "whole", "-o", "w.S"}, "project");
  ASSERT_EQ(whole.status, 0) << whole;
  EXPECT_THAT(read("project/w.S"), AllOf(HasSubstr("-DSIZE=2"), Not(HasSubstr(".global get"))));

  const ToolResult undecided = avrasm2gas({"lint", "project/avrasm2gas.toml"});
  EXPECT_EQ(undecided.status, 2);
  EXPECT_THAT(undecided.err, HasSubstr("--program first --configuration whole"));
}

TEST_F(Settings, ErrorsPointAtTheirLine) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"version = 2\n", "toml:1:11: error: this release reads only version 1"},
      {"\nmodule = \n", "toml:2:"},
      {"# \xc3\xa9\nexprot = []\nexprot2 = 1\n", "toml:3:1: error: 'exprot2' is not a setting"},
      {"module = \"yes\"\n", "toml:1:1: error: 'module' takes true or false"},
      {"startup = \"both\"\n", "toml:1:1: error: 'startup' takes c|legacy"},
      {"[program]\nfile = \"one.asm\"\n", "two brackets"},
      {"[[program]]\nname = \"x\"\n", "toml:1:1: error: this table needs a 'file'"},
      {"module = true\nexport = [\n  \"get\",\n  \"int put(char a @ r99)\",\n]\n",
       "toml:4:8: error: the source does not define 'put'"},
      {"module = true\nexport = [\n  'int get(char a @ r99)',\n]\n", "toml:3:21: error: 'r99' is neither"},
  };
  for (const auto& [text, message] : cases) {
    write("project/src/avrasm2gas.toml", text);
    const ToolResult result =
        avrasm2gas({"translate", "project/src/one.asm", "-c", "-DSIZE", "-Iproject/lib/inc"});
    EXPECT_EQ(result.status, 1) << text << result;
    EXPECT_THAT(result.err, HasSubstr(std::string(message))) << text;
  }
}

TEST(Init, DraftWorksAsItIsAndWithEveryExportUncommented) {
  const Sandbox sandbox;
  sandbox.copy(repository_path("corpus/tutorial/lamp.asm"), "lamp.asm");
  ASSERT_EQ(sandbox.avrasm2gas({"init", "-i", "m8def.inc"}).status, 0);
  std::string draft = sandbox.read("avrasm2gas.toml");
  EXPECT_THAT(draft,
              AllOf(HasSubstr("# 9,  # timer_overflow"), HasSubstr("\n  \"r2 = 0\""), HasSubstr("\n  \"r3\""),
                    HasSubstr("\"uint8_t shade(uint8_t level @ r17) @ r17\"")));
  EXPECT_EQ(sandbox.avrasm2gas({"init", "lamp.asm"}).status, 2) << "it must not replace the file";
  EXPECT_EQ(sandbox.avrasm2gas({"verify", "lamp.asm"}).err, "");

  for (std::size_t at = 0; (at = draft.find("  # \"", at)) != std::string::npos;) draft.erase(at, 4);
  sandbox.write("avrasm2gas.toml", draft);
  const ToolResult result = sandbox.avrasm2gas({"translate", "lamp.asm", "--header", "lamp.h"});
  ASSERT_EQ(result.status, 0) << result;
  sandbox.write("user.S", "#include \"lamp.h\"\nrcall shade\n");
  for (const Words& input : {Words{"-xc", "lamp.h"}, Words{"-xc++", "lamp.h"}, Words{"user.S"}}) {
    const ToolResult compiled = sandbox.run(
        Words{"avr-gcc", "-mmcu=atmega8", "-Wall", "-Wextra", "-Werror", "-c", "-o", "x.o"} + input);
    EXPECT_EQ(compiled.status, 0) << compiled;
  }
}

TEST(Sections, ALinkerOptionPlacesNamedSectionsWithinTheirLimits) {
  const Bench bench(atmega2560);
  const ToolResult result =
      bench.translate(R"(.dseg
last: .byte 1
.cseg
get:    ldi ZL, low(table*2)
        ldi ZH, high(table*2)
        lpm r24, Z
        sts last, r24
        ret
table:  .db 5, 6
)",
                      {"--export", "uint8_t get(void)", "--export", "last", "--code-section", ".far",
                       "--table-section", ".near", "--ram-section", ".mine"});
  ASSERT_EQ(result.status, 0) << result;
  const Words placed = {"legacy.o", "-Wl,--section-start=.far=0x30000,--section-start=.mine=0x801000"};
  bench.expect_success(
      "int main(void) { CHECK(get() == 5 && last == 5 && (uintptr_t)&last == 0x1000); return 0; }",
      placed + Words{"-Wl,--section-start=.near=0xfffe"}, {compilations()[1]});
  EXPECT_THAT(bench.link(placed + Words{"main.c", "-Wl,--section-start=.near=0x10000"}).err,
              HasSubstr("legacy_tables_must_lie_below_0x10000"));
}

TEST(Sections, WhatCannotMoveStaysAndIsCheckedByTheLinker) {
  const Bench bench(atmega328p);
  const ToolResult result = bench.translate(R"(.equ BOOT = 0x3f00
.dseg
ring:   .byte 8
.cseg
first:  clr ZH
        ldi ZL, low(table*2)
        lpm r24, Z
        ldi r25, ring >> 4
        sts ring, r24
        jmp BOOT
table:  .db 5, 6
.org BOOT
        inc r24
        ret
)",
                                            {"--export", "uint16_t first(void)", "--export", "ring"});
  ASSERT_EQ(result.status, 0) << result;
  EXPECT_THAT(result.err, AllOf(HasSubstr("'.dseg' stays"), HasSubstr("flash from byte 0x7e00 on stays")));
  bench.expect_success(
      "int main(void) { CHECK(first() == 0x1006 && ring[0] == 5 && (uintptr_t)ring == 0x100); return 0; }");
  EXPECT_THAT(bench.link({"main.c", "legacy.o", "-Wl,-Tdata=0x800200"}).err,
              HasSubstr("legacy_flash_must_stay"));
  bench.write("early.S", ".section .progmem.gcc.early, \"a\"\n.skip 200\n");
  EXPECT_THAT(bench.link({"main.c", "early.S", "legacy.o", "@flags"}).err, HasSubstr("must_lie_below_0x100"));
}

TEST(Verify, HoldsForLayoutsThatAModuleChanges) {
  // NOLINTBEGIN(bugprone-suspicious-missing-comma): a comment stands before each program.
  const std::string_view sources[] = {
      // Blocks out of order, and a gap that a distance spans.
      ".org 0x40\nb: rjmp a\n.dseg\nv: .byte 1\n.cseg\nret\n.org 0x20\na: ldi r16, b - a\nrjmp PC+31\n",
      // A macro that aligns, and one whose argument is a number, a table, a routine or one byte of a table.
      ".macro align\n.org (PC+15) & ~15\n.endm\n.macro ldz\nldi ZL, low(@0)\nldi ZH, high(@0)\n.endm\n.macro "
      "put\nldi r16, @0\n.endm\n"
      "f: ldz 400\nldz t*2\nldz f\nput high(t*2)\nput 1\nret\nalign\nt: .db 1, 2\nalign\nu: .dw f, t*2\n",
      // Conditions that are settled, a restart, and a negated byte.
      "nop\nf: subi ZL, -low(t*2)\nldi ZH, high(t*2)\nrjmp 0\nt: .db \"abc\"\nend:\n.equ hook = f\n"
      ".if high(t) != high(end)\n.error \"page\"\n.endif\n.if hook != 0\nrcall hook\n.endif\n.if end - t > "
      "1\nret\n.endif\n",
      // A branch that padding would put out of reach, and a condition on a distance.
      ".org 0xf0\nf: ldi ZH, high(g)\nbreq g\n.org 0x100\ng: brne f\n.org 0x180\n.if PC - f < 64\nbrne "
      "f\n.endif\nret\n",
      // A macro that names an address.
      ".macro here\n.equ @0 = PC\nnop\n.endm\nhere one\nhere two\nret\n.dw one, two\n",
      // EEPROM that stays, and an alias that the wrappers' text must not meet.
      ".def weak = r16\n.eseg\ne: .byte 2\ng: .db 3\n.cseg\nldi weak, g >> 1\nsts 0x300, weak\n",
  };
  // NOLINTEND(bugprone-suspicious-missing-comma)
  for (const Chip& chip : chips) {
    const Bench bench(chip);
    for (const std::string_view source : sources) {
      bench.write("legacy.asm", source);
      const ToolResult result =
          bench.avrasm2gas({"verify", "legacy.asm", "--module", "-i", chip.device_file});
      EXPECT_EQ(result.status, 0) << source << result;
      EXPECT_THAT(result.out, ContainsRegex("with code at.*identical.*with code at.*identical"));
    }
  }
}

TEST(Sections, ALargeGapStaysOnlyIfItIsMeasured) {
  const Bench bench(atmega328p);
  EXPECT_EQ(bench.translate("a: ret\n.org 0x800\nb: jmp a\n", {}).err, "");
  EXPECT_THAT(bench.translate("a: ret\n.org 0x800\nb: .dw b - a\n", {}).err,
              HasSubstr("keeps 4094 empty bytes"));
}

TEST(Wrappers, AssembleForTheReducedCore) {
  const Sandbox sandbox;
  sandbox.write("tiny.asm", ".include \"tn10def.inc\"\nf: add r18, r16\nrcall g\nmov r17, r18\nret\n");
  const ToolResult result = sandbox.avrasm2gas({"verify", "tiny.asm", "--module", "--export",
                                                "char f(long a, int b, char c @ r16, char d @ r18) @ r17",
                                                "--import", "void g(long a, int b, char c @ r18)"});
  EXPECT_EQ(result.status, 0) << result;
}

TEST(Wrappers, SaveOnlyWhatMustBeSaved) {
  const Bench bench(atmega328p);
  ASSERT_EQ(bench
                .translate("f: push r2\nclr r2\npop r2\nldi r17, 1\nrcall c\nmov r24, r20\nret\n",
                           {"--export", "uint8_t f(uint8_t n @ r20)", "--import", "void c(void)"})
                .status,
            0);
  ASSERT_EQ(bench.build("legacy.S").status, 0);
  std::string pushes;
  const std::string code = bench.run({"avr-objdump", "-d", "legacy.o"}).out;
  for (std::size_t at = 0; (at = code.find("push\t", at)) != std::string::npos; ++at)
    pushes += code.substr(at + 5, code.find('\n', at) - at - 4);
  EXPECT_EQ(pushes, "r2\nr17\nr20\n");
}

TEST(Debugging, ErrorsAndStepsPointAtTheOriginalLines) {
  const Bench bench(atmega328p);
  bench.write("lib.inc", "; a comment\nlater: dec r24\n ret\n");
  const ToolResult result = bench.translate(
      ".if 0\n.db 1, \"ab\", 2\n.else\nf: inc r24\n.endif\n.macro m\n nop\n.endm\n m\n mul r2, r3\n"
      ".include \"lib.inc\"\n",
      {"--export", "f", "--debug"});
  ASSERT_EQ(result.status, 0) << result;
  bench.expect_success("int main(void) { ((void (*)(void))f)(); return 0; }", {"legacy.o"},
                       {compilations()[0]});
  Words gdb = {"avr-gdb", "-batch", "-nx", "program.elf"};
  for (const char* place : {"*f_legacy", "*(f_legacy+4)", "*later", "*f"})
    gdb = gdb + Words{"-ex", std::string("info line ") + place};
  EXPECT_THAT(
      bench.run(gdb).out,
      ContainsRegex(
          "Line 4 of .*legacy.asm.*Line 10 of .*legacy.asm.*Line 2 of .*lib.inc.*Line .* of .*legacy.S"));
  EXPECT_THAT(bench.run({"avr-gcc", "-mmcu=attiny85", "-c", "legacy.S"}).err,
              HasSubstr("legacy.asm:10: Error: illegal opcode"));
}

}  // namespace
}  // namespace avrasm::test
