// Generated programs: the built translation has the evaluator's bytes, or the translator refuses.
#include <gtest/gtest.h>

#include "tests/corpus/cases.hpp"
#include "tests/generator/program.hpp"
#include "tests/support/sandbox.hpp"
#include "translator/io/firmware.hpp"

namespace avrasm::test {
namespace {

constexpr std::uint64_t batches = 4;
constexpr std::uint64_t batch_size = 50;

/// Returns false for a program that is refused.
bool check_program(std::uint64_t seed) {
  SCOPED_TRACE(fmt::format("to see this program: generate FOLDER {} 1", seed));
  const Sandbox sandbox;
  const GeneratedProgram program = generate_program(seed);
  for (const GeneratedFile& file : program) sandbox.write(file.name, file.text);
  const std::string main = sandbox.path(program.front().name);
  Subject subject(Case{"", main, main}.options());
  if (!subject.translate()) {
    for (const Diagnostic& said : subject.diagnostics.all()) {
      EXPECT_TRUE(said.severity != Severity::error || said.check == Check::untranslatable ||
                  said.check == Check::avrasm2_defect)
          << subject.messages();
    }
    return false;
  }
  const BuildResult built = build_firmware(subject.translation.builds.front(), subject.translation.files);
  EXPECT_EQ(built.messages, "");
  EXPECT_EQ(built.firmware ? first_difference(*built.firmware, subject.firmware()) : "no build", "");
  return true;
}

class Generated : public testing::TestWithParam<std::uint64_t> {};

TEST_P(Generated, TranslationBuildsToTheEvaluatorsImage) {
  const std::uint64_t first = (base_seed() * batches + GetParam()) * batch_size;
  std::uint64_t translated = 0;
  for (std::uint64_t seed = first; seed < first + batch_size; ++seed)
    translated += check_program(seed) ? 1 : 0;
  EXPECT_GE(translated, batch_size * 9 / 10);
}

INSTANTIATE_TEST_SUITE_P(, Generated, testing::Range<std::uint64_t>(0, batches));

TEST(Generator, ASeedFixesTheProgram) {
  EXPECT_EQ(generate_program(7).front().text, generate_program(7).front().text);
  EXPECT_NE(generate_program(7).front().text, generate_program(8).front().text);
}

}  // namespace
}  // namespace avrasm::test
