// AVRASM2's own command line, as typed or as found in a batch file or a project.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "grammar/eval/options.hpp"

namespace avrasm {

struct AssemblerLine {
  eval::Options options;             ///< Without `file`, `time` and `device_folders`.
  std::vector<std::string> files;    ///< The words that belong to no option.
  std::vector<std::string> ignored;  ///< The options that have no effect here, such as `-fI`.
  std::string hex_file;              ///< `-o`
  std::string eeprom_file;           ///< `-e`
};

/// Values may be attached (`-DX`) or not (`-D X`). Throws `Failure` for an unknown option or a bad value.
AssemblerLine parse_assembler_line(std::span<const std::string> words);

/// How many words the option that starts with `word` takes up: 1 or 2, or 0 if it is none of AVRASM2's.
std::size_t assembler_option_length(std::string_view word);

struct AssemblerOption {
  std::string_view name;   ///< Such as `-D`.
  std::string_view value;  ///< A placeholder, or the choices between bars; empty for a switch.
  std::string_view help;   ///< Empty for an option that has no effect here.
  void (*apply)(AssemblerLine& line, const std::string& value) = nullptr;
};

std::span<const AssemblerOption> all_assembler_options();

}  // namespace avrasm
