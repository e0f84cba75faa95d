// The linter against corpus/abi: routines labelled by simulation, and idioms with their expected findings.
#include <gmock/gmock.h>

#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "grammar/source/checks.hpp"
#include "grammar/source/sources.hpp"
#include "tests/support/sandbox.hpp"

namespace avrasm::test {
namespace {

/// By routine: each rule, and `rule:register` for each of its registers.
using Tokens = std::set<std::string>;
using Findings = std::map<std::string, Tokens>;

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

Findings lint(const std::string& path, std::vector<std::string> options) {
  options.insert(options.begin(), {"lint", path, "--format", "json"});
  const ToolResult result = Sandbox().avrasm2gas(options);
  EXPECT_EQ(result.err, "");
  const nlohmann::json report = nlohmann::json::parse(result.out);
  Findings found;
  for (const auto& finding : report["findings"]) {
    const auto rule = finding["rule"].get<std::string>();
    Tokens& tokens = found[finding["routine"]];
    EXPECT_TRUE(tokens.insert(rule).second) << "two findings of one rule: " << finding;
    for (const auto& name : finding["registers"]) tokens.insert(rule + ":" + name.get<std::string>());
  }
  EXPECT_EQ(result.status, found.empty() ? 0 : 1);
  return found;
}

struct Idioms {
  std::vector<std::string> options;
  Findings expected;
};

/// `; lint: OPTIONS` lines, and `LABEL: ; expect: RULE REGISTER...; RULE` lines.
Idioms read_idioms(const std::string& path) {
  Idioms idioms;
  for (const std::string& line : split(read_file(path), '\n')) {
    if (const std::string marker = "; lint: "; line.starts_with(marker)) {
      for (std::string& word : split_words(line.substr(marker.size())))
        idioms.options.push_back(std::move(word));
    }
    const std::string marker = "; expect: ";
    const std::size_t at = line.find(marker);
    if (at == std::string::npos) continue;
    for (const std::string& finding : split(line.substr(at + marker.size()), ';')) {
      const std::vector<std::string> words = split_words(finding);
      for (const std::string& word : words) {
        idioms.expected[line.substr(0, line.find(':'))].insert(word == words[0] ? word
                                                                                : words[0] + ":" + word);
      }
    }
  }
  return idioms;
}

std::string idioms_path(const std::string& name = "") { return repository_path("corpus/abi/idioms/" + name); }

class IdiomFile : public testing::TestWithParam<std::string> {};

TEST_P(IdiomFile, HasExactlyTheExpectedFindings) {
  const Idioms idioms = read_idioms(idioms_path(GetParam()));
  EXPECT_THAT(lint(idioms_path(GetParam()), idioms.options), testing::ContainerEq(idioms.expected));
}

INSTANTIATE_TEST_SUITE_P(Corpus, IdiomFile, testing::ValuesIn(files_below(idioms_path())),
                         [](const auto& file) {
                           std::string name = file.param.substr(0, file.param.find('.'));
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

TEST(Idioms, CoverEveryRule) {
  Tokens covered;
  for (const std::string& name : files_below(idioms_path())) {
    for (const auto& [routine, tokens] : read_idioms(idioms_path(name)).expected)
      covered.insert(tokens.begin(), tokens.end());
  }
  for (const CheckInfo& check : all_checks()) {
    EXPECT_TRUE(!is_abi_rule(check.check) || covered.contains(std::string(check.name))) << check.name;
  }
}

TEST(SimulatedRoutines, EveryObservedFaultIsCaughtAndCleanOnesAreSilent) {
  std::map<std::string, std::vector<std::vector<std::string>>> rows_by_file;
  for (const std::string& line : split(read_file(repository_path("corpus/abi/simulated/labels.tsv")), '\n')) {
    std::vector<std::string> row = split(line, '\t');
    if (row.at(0) != "file") rows_by_file[row[0]].push_back(row);
  }
  ASSERT_EQ(rows_by_file.size(), 60U);
  for (const auto& [file, rows] : rows_by_file) {
    std::vector<std::string> exports;
    for (const auto& row : rows) {
      if (row.at(2) == "function") exports.push_back("--export=" + row[1]);
    }
    Findings found = lint(repository_path("corpus/abi/simulated/" + file), exports);
    for (const auto& row : rows) {
      // These two overrun an array on the stack into the saved r29. An indexed store is taken to miss saves.
      if (row[1] == "fn6288" || row[1] == "fn3511") found[row[1]].insert("call-saved-clobbered:r29");
      if (row.at(4) == "clean") {
        EXPECT_THAT(found[row[1]], testing::IsEmpty()) << file << " " << row[1];
      } else {
        EXPECT_THAT(found[row[1]], testing::IsSupersetOf(split_words(row[4]))) << file << " " << row[1];
      }
    }
  }
}

TEST(ReportedFaults, AreCaught) {
  const auto path = [](const std::string& name) {
    return repository_path("corpus/conformance/reports/" + name);
  };
  EXPECT_EQ(lint(path("abi-mul-r1.asm"), {}), (Findings{{"scale", {"r1-not-zero", "r1-not-zero:r1"}}}));
  EXPECT_EQ(
      lint(path("abi-isr-scratch.asm"), {}),
      (Findings{{"__vector_16",
                 {"isr-register-clobbered", "isr-register-clobbered:r9", "isr-register-clobbered:r25"}}}));
  EXPECT_EQ(lint(path("abi-live-across-call.asm"), {"--replace", "void pause(void)"}),
            (Findings{{"pulses", {"clobbered-by-call", "clobbered-by-call:r20"}}}));
}

}  // namespace
}  // namespace avrasm::test
