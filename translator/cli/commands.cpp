#include "translator/cli/commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <new>

#include "translator/cli/help.hpp"
#include "translator/cli/project_operand.hpp"
#include "translator/cli/settings.hpp"
#include "translator/io/console.hpp"
#include "translator/version.hpp"

namespace avrasm::cli {

std::vector<Command> all_commands() {
  // clang-format off
  return {
      translate_command(),
      verify_command(),
      lint_command(),
      migrate_command(),
      explain_command(),
      init_command(),
      generate_command(),
  };
  // clang-format on
}

namespace {

ExitCode show(std::string_view text) {
  print_result(text);
  return ExitCode::success;
}

Command find_command(const std::string& name) {
  for (Command& command : all_commands()) {
    if (command.name == name) return std::move(command);
  }
  throw Failure(fmt::format("unknown command '{}'\nhelp: 'avrasm2gas --help' lists the commands", name));
}

ExitCode run_command(const Command& command, const std::vector<std::string>& words) {
  Arguments arguments;
  try {
    arguments = parse_arguments(command, words);
  } catch (const Failure& failure) {
    throw Failure(fmt::format("{}\nhelp: see 'avrasm2gas {} --help'", failure.what(), command.name));
  }
  if (arguments.has(help_option.name)) return show(help_text(command));
  for (const std::string& option : arguments.assembler.ignored) {
    print_message(Severity::note, fmt::format("AVRASM2's option '{}' has no effect here", option));
  }
  if (!reads_one_program(command)) return command.run(arguments);
  const project::Recipe recipe = take_project(arguments);
  std::optional<Arguments> complete = configured(command, std::move(arguments));
  if (!complete) return ExitCode::problems;
  apply_project(recipe, *complete);
  return command.run(*complete);
}

ExitCode dispatch(const std::vector<std::string>& words) {
  if (words.empty()) {
    fmt::print(stderr, "{}", help_text(all_commands()));
    return ExitCode::failure;
  }
  const std::string& first = words.front();
  if (first == "--version") return show(fmt::format("avrasm2gas {}\n", version()));
  if (first == "--help" || first == "-h" || first == "help") {
    return show(words.size() > 1 ? help_text(find_command(words[1])) : help_text(all_commands()));
  }
  return run_command(find_command(first), {words.begin() + 1, words.end()});
}

}  // namespace

ExitCode run(const std::vector<std::string>& words) {
  try {
    const ExitCode code = dispatch(words);
    flush_results();
    return code;
  } catch (const Failure& failure) {
    print_message(Severity::error, failure.what());
  } catch (const std::system_error& error) {
    print_message(Severity::error, error.what());
  } catch (const std::bad_alloc&) {
    print_message(Severity::error, "out of memory");
  } catch (const std::exception& error) {
    print_message(Severity::error, fmt::format("internal error, please report it: {}", error.what()));
  }
  return ExitCode::failure;
}

}  // namespace avrasm::cli
