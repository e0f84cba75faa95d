// The text of `--help`.
#pragma once

#include <span>
#include <string>

#include "translator/cli/command.hpp"

namespace avrasm::cli {

std::string help_text(std::span<const Command> commands);
std::string help_text(const Command& command);

/// Such as `avrasm2gas translate FILE.asm [OPTION]...`.
std::string synopsis(const Command& command);
/// Such as `-o, --output OUT.S`.
std::string synopsis(const Option& option);
/// Such as `-D NAME[=VALUE]`.
std::string synopsis(const AssemblerOption& option);

}  // namespace avrasm::cli
