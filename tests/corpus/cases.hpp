// A case is NAME.asm with AVRASM2's recorded verdict beside it. corpus/README.md gives the format.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "grammar/avr/intel_hex.hpp"
#include "translator/translation.hpp"

namespace avrasm::test {

struct Case {
  std::string name;       ///< For reports; a valid test name.
  std::string source;     ///< An absolute path.
  std::string recording;  ///< The verdict's path, without its suffix.

  /// AVRASM2's options, the main file among them.
  [[nodiscard]] eval::Options options() const;
  [[nodiscard]] avr::Firmware recorded_firmware() const;
  /// Such as `main.asm:3:`.
  [[nodiscard]] std::string recorded_error_place() const;
};

std::ostream& operator<<(std::ostream& stream, const Case& shown);

/// The cases in corpus/, or in the folder that AVRASM2GAS_CORPUS names.
std::vector<Case> accepted_cases();
std::vector<Case> rejected_cases();

/// A test's name, for `INSTANTIATE_TEST_SUITE_P`.
inline constexpr auto name_of_case = [](const auto& info) { return info.param.name; };

/// The folder of the device files that the images were recorded with.
inline constexpr std::string_view device_folder = "/usr/share/avra";

/// AVRASM2GAS_SEED, or 0. Another one makes the property tests try other inputs.
std::uint64_t base_seed();

/// The words after `; LABEL:` on the first line of a text, if they are there.
std::vector<std::string> first_line_words(std::string_view text, std::string_view label);

/// A program run and translated in memory, as `out.S`.
struct Subject {
  explicit Subject(const eval::Options& options) : workspace(options.case_sensitive), options(options) {}

  /// Each returns false after an error.
  bool evaluate();
  bool translate();

  [[nodiscard]] std::string messages();
  [[nodiscard]] avr::Firmware firmware() const { return {run.flash, run.eeprom}; }

  eval::Workspace workspace;
  eval::Options options;
  Diagnostics diagnostics;
  eval::Run run;
  Translation translation;
};

/// Names the first byte at which a build is not the wanted firmware; empty if there is none.
std::string first_difference(const avr::Firmware& built, const avr::Firmware& wanted);

}  // namespace avrasm::test
