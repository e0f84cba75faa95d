// From a project file to the programs that it builds, with their paths found on this machine.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "grammar/eval/options.hpp"

namespace avrasm::project {

/// One configuration of one program. Its paths open from the working folder.
struct Recipe {
  eval::Options options;
  std::string configuration;  ///< Empty for a program that is built in one way only.
  std::string project_file;
  std::string device;       ///< As the project names it, if it does.
  std::string hex_file;     ///< Where the project has AVRASM2 write it. It need not exist.
  std::string eeprom_file;  ///< Likewise.
  std::string name;         ///< Of the program, if it is not called after its entry file.
};

/// By its suffix: `.aps`, `.asmproj`, `.bat` or `.cmd`.
bool is_project_file(std::string_view path);

/// Empty for a project that does not use AVRASM2. Throws `Failure`, also when an entry file is missing.
std::vector<Recipe> read_project(const std::string& path);

/// A project's options, then those of the command line.
eval::Options combine(eval::Options project, const eval::Options& given);

bool same_options(const eval::Options& a, const eval::Options& b);

/// The texts of the `-D` options, in order.
std::vector<std::string> defines_of(const eval::Options& options);

}  // namespace avrasm::project
