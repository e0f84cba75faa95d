#include "translator/cli/commands.hpp"
#include "translator/cli/manual.hpp"
#include "translator/io/console.hpp"
#include "translator/io/output.hpp"

namespace avrasm::cli {
namespace {

std::string generated(std::string_view kind) {
  const std::vector<Command> commands = all_commands();
  if (kind == "man") return man_page(commands);
  if (kind == "bash") return bash_completion(commands);
  return kind == "zsh" ? zsh_completion(commands) : fish_completion(commands);
}

ExitCode generate(const Arguments& arguments) {
  if (const std::optional<std::string> path = arguments.value("output")) {
    Output output("");
    output.add_named(*path, generated(arguments.operand));
    output.write();
  } else {
    print_result(generated(arguments.operand));
  }
  return ExitCode::success;
}

}  // namespace

Command generate_command() {
  return {
      .name = "generate",
      .operand = "man|bash|zsh|fish",
      .operand_takes = Takes::choice,
      .summary = "Print the man page, or a shell's completion script",
      .description =
          "Prints the man page, or the completion script for a shell. An installation holds them all.",
      .example = "avrasm2gas generate bash -o ~/.local/share/bash-completion/completions/avrasm2gas",
      .options = {{"output", "FILE", "Write to FILE", Takes::file, 'o'}},
      .reads_source = false,
      .run = generate,
  };
}

}  // namespace avrasm::cli
