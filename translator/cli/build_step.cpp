#include "translator/cli/build_step.hpp"

#include <set>

#include "translator/quoting.hpp"

namespace avrasm::cli {
namespace {

std::string checked_rule_word(const std::string& path) {
  if (path.find_first_of(";=|\t\r\n") != std::string::npos) {
    throw Failure(fmt::format(
        "a dependency file cannot name '{}'\nhelp: make has no way to escape ; = | or a tab; rename the file",
        path));
  }
  return rule_word(path);
}

std::set<std::string> inputs_of(const Arguments& arguments, const Sources& sources) {
  std::set<std::string> paths{arguments.configuration_file, arguments.project_file};
  for (FileId file = 0; file < sources.size(); ++file) {
    if (sources[file].on_disk) paths.insert(sources[file].path);
  }
  paths.erase("");
  return paths;
}

/// Each input also gets an empty rule, or make would stop once it is deleted.
std::string dependency_rules(const std::string& target, const std::set<std::string>& inputs) {
  std::string rule = checked_rule_word(target) + ':';
  std::string empty_rules;
  for (const std::string& path : inputs) {
    const std::string word = checked_rule_word(path);
    rule += " \\\n  " + word;
    empty_rules += fmt::format("\n{}:\n", word);
  }
  return rule + '\n' + empty_rules;
}

/// A module is built for the device of the program that it joins.
std::string flags_text(const rewrite::Build& build, bool is_module) {
  std::string text;
  for (const std::string& flag : build.flags) {
    if (!is_module || (flag != "-c" && !flag.starts_with("-mmcu="))) text += shell_word(flag) + '\n';
  }
  return text;
}

}  // namespace

void add_build_step_files(const Arguments& arguments, TranslatedProgram& program, const std::string& target,
                          Output& output) {
  const std::set<std::string> inputs = inputs_of(arguments, program.workspace.sources());
  for (const std::string& path : inputs) output.protect(path);
  if (const std::optional<std::string> path = arguments.value(depfile_option.name)) {
    output.add_named(*path,
                     dependency_rules(arguments.value(depfile_target_option.name).value_or(target), inputs));
  }
  if (const std::optional<std::string> path = arguments.value(flags_file_option.name)) {
    output.add_named(*path, flags_text(program.translation.builds.front(), arguments.has("module")));
  }
}

}  // namespace avrasm::cli
