// The Makefile and the CMakeLists.txt of a migrated folder. Both run the command that was verified, and need
// nothing of avrasm2gas.
#pragma once

#include <span>
#include <string>

#include "translator/migrate/migration.hpp"

namespace avrasm::migrate {

/// Each builds the translated programs. `build_folder` is a plain word.
std::string makefile(std::span<const Program> programs, std::string_view build_folder);
std::string cmake_lists(std::span<const Program> programs);

}  // namespace avrasm::migrate
