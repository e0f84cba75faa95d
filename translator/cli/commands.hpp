// The table of commands. Each is defined in a file of its own name.
#pragma once

#include <string>
#include <vector>

#include "translator/cli/command.hpp"

namespace avrasm::cli {

Command translate_command();
Command verify_command();
Command lint_command();
Command explain_command();
Command init_command();
Command migrate_command();
Command generate_command();

/// In the order of `--help`.
std::vector<Command> all_commands();

/// The whole program: takes its arguments and throws nothing.
ExitCode run(const std::vector<std::string>& words);

}  // namespace avrasm::cli
