// Runs other programs, such as avr-gcc, with an argument vector and never a shell.
#pragma once

#include <string>
#include <vector>

namespace avrasm {

struct ToolResult {
  int status = 0;  ///< The exit status, or 128 plus the number of the signal that ended it.
  std::string out;
  std::string err;
};

/// `command[0]` is a path, or a name to find on PATH. It runs in `folder`, with no input. Any thread may call
/// this. Throws `Failure` when the program is missing or cannot start.
ToolResult run_tool(const std::vector<std::string>& command, const std::string& folder = ".");

}  // namespace avrasm
