// The command line: our options, AVRASM2's, help and exit codes.
#include <gmock/gmock.h>

#include "grammar/source/sources.hpp"
#include "tests/support/sandbox.hpp"
#include "translator/cli/commands.hpp"

namespace avrasm::test {
namespace {

using eval::Preset;
using testing::ElementsAre;
using testing::HasSubstr;

cli::Arguments parse(std::string_view line) {
  const cli::Command command{
      .name = "try",
      .operand = "FILE.asm",
      .options = {{"output", "OUT.S", "Output", cli::Takes::file, 'o'},
                  {"format", "text|json", "Format", cli::Takes::choice},
                  {.name = "export", .value = "DECL", .help = "Export", .repeats = true},
                  {"stats", "", "Statistics"}},
  };
  return parse_arguments(command, split_words(line));
}

eval::Options options_of(const std::string& line) { return parse("a.asm " + line).assembler.options; }

std::string failure_of(std::string_view line) {
  try {
    parse(line);
  } catch (const Failure& failure) {
    return failure.what();
  }
  return "accepted";
}

TEST(Arguments, OwnOptionsMixWithTheAssemblers) {
  const cli::Arguments arguments =
      parse("-c --export a -Ilib --stats a.asm -oout.S --export='b c' --mcu atmega8");
  EXPECT_EQ(arguments.operand, "a.asm");
  EXPECT_EQ(arguments.value("output"), "out.S");
  EXPECT_THAT(arguments.values("export"), ElementsAre("a", "b c"));
  EXPECT_TRUE(arguments.has("stats"));
  EXPECT_FALSE(arguments.has("format"));
  EXPECT_TRUE(arguments.assembler.options.case_sensitive);
  EXPECT_EQ(arguments.assembler.options.mcu, "atmega8");
  EXPECT_EQ(parse("-- -odd.asm").operand, "-odd.asm");
}

TEST(Arguments, PresetsKeepTheirOrderAttachedOrNot) {
  const eval::Options options = options_of("-DA -U A -i pre.inc -D B=1+2 -ipost.inc -I one -Itwo -CV2E");
  EXPECT_THAT(options.presets,
              ElementsAre(Preset{Preset::Kind::define, "A"}, Preset{Preset::Kind::undefine, "A"},
                          Preset{Preset::Kind::include, "pre.inc"}, Preset{Preset::Kind::define, "B=1+2"},
                          Preset{Preset::Kind::include, "post.inc"}));
  EXPECT_THAT(options.include_folders, ElementsAre("one", "two"));
  EXPECT_EQ(options.core, "V2E");
}

TEST(Arguments, ValuesMayLookLikeOptions) {
  EXPECT_EQ(options_of("-W-b").byte_range, eval::ByteRange::none);
  EXPECT_EQ(options_of("-W -b").byte_range, eval::ByteRange::none);
  EXPECT_EQ(options_of("-W+bi").byte_range, eval::ByteRange::integer);
  EXPECT_EQ(options_of("-W-b -W+bo").byte_range, eval::ByteRange::overflow);
  EXPECT_EQ(options_of("-W+iw").unsupported, eval::Strictness::warning);
  EXPECT_EQ(options_of("-O w").overlap, eval::Strictness::warning);
  EXPECT_EQ(options_of("-Oi").overlap, eval::Strictness::ignore);
  EXPECT_TRUE(options_of("-8-").jmp_on_small_flash);
  EXPECT_TRUE(options_of("-8 -").jmp_on_small_flash);
  EXPECT_FALSE(options_of("-8- -8+").jmp_on_small_flash);
  EXPECT_TRUE(options_of("-1").version_one);
  EXPECT_TRUE(options_of("-w").wrap);
}

TEST(Arguments, ReadsALineOfAvrBuildBat) {
  const AssemblerLine line = parse_assembler_line(
      split_words("-S labels.tmp -fI -W+ie -C V2E -o a.hex -d a.obj -e a.eep -m a.map -l a.lst a.asm"));
  EXPECT_THAT(line.files, ElementsAre("a.asm"));
  EXPECT_EQ(line.hex_file, "a.hex");
  EXPECT_EQ(line.eeprom_file, "a.eep");
  EXPECT_THAT(line.ignored, ElementsAre("-S labels.tmp", "-fI", "-o a.hex", "-d a.obj", "-e a.eep",
                                        "-m a.map", "-l a.lst"));
}

TEST(Arguments, BadUsageNamesItsCause) {
  EXPECT_EQ(failure_of(""), "'try' needs FILE.asm");
  EXPECT_EQ(failure_of("a.asm b.asm"), "unexpected argument 'b.asm'");
  EXPECT_EQ(failure_of("a.asm --stat"), "unknown option '--stat'");
  EXPECT_EQ(failure_of("a.asm -x"), "unknown option '-x'");
  EXPECT_EQ(failure_of("a.asm -D"), "option '-D' needs a value: NAME[=VALUE]");
  EXPECT_EQ(failure_of("a.asm -Ox"), "option '-O' takes i, w or e, not 'x'");
  EXPECT_EQ(failure_of("a.asm --format xml"), "'--format' takes text|json, not 'xml'");
  EXPECT_EQ(failure_of("a.asm -o a.S -o b.S"), "option '--output' is given twice");
  EXPECT_THAT(failure_of("a.asm -D 1X"), HasSubstr("NAME or NAME=VALUE"));
  EXPECT_THAT(failure_of("a.asm -FD%Y"), HasSubstr("not supported"));
  EXPECT_THAT(failure_of("a.asm --output"), HasSubstr("--output"));
}

TEST(Program, GivesItsVersion) {
  const ToolResult result = Sandbox().avrasm2gas({"--version"});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out, testing::MatchesRegex("avrasm2gas [0-9]+\\.[0-9]+\\.[0-9]+\n"));
}

TEST(Program, BadUsageExitsWithTwo) {
  const Sandbox sandbox;
  EXPECT_EQ(sandbox.avrasm2gas({}).status, 2);
  const ToolResult result = sandbox.avrasm2gas({"assemble"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("avrasm2gas: error: unknown command 'assemble'"));
}

TEST(Program, EachCommandHasHelpWithAnExampleThatParses) {
  const Sandbox sandbox;
  const std::string overview = sandbox.avrasm2gas({"--help"}).out;
  for (const cli::Command& command : cli::all_commands()) {
    const ToolResult result = sandbox.avrasm2gas({std::string(command.name), "--help"});
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_THAT(result.out, HasSubstr(command.example));
    EXPECT_THAT(overview, HasSubstr(command.summary));
    const std::vector<std::string> words = split_words(command.example.substr(0, command.example.find(" >")));
    EXPECT_EQ(words.at(1), command.name);
    EXPECT_NO_THROW(parse_arguments(command, {words.begin() + 2, words.end()})) << command.example;
  }
}

}  // namespace
}  // namespace avrasm::test
