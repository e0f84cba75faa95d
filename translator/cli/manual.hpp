// The man page and shell completion, made from the table of commands as `--help` is.
#pragma once

#include <span>
#include <string>

#include "translator/cli/command.hpp"

namespace avrasm::cli {

std::string man_page(std::span<const Command> commands);

std::string bash_completion(std::span<const Command> commands);
std::string zsh_completion(std::span<const Command> commands);
std::string fish_completion(std::span<const Command> commands);

}  // namespace avrasm::cli
