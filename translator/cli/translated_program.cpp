#include "translator/cli/translated_program.hpp"

#include <filesystem>

#include "translator/cli/program.hpp"
#include "translator/io/console.hpp"
#include "translator/layout.hpp"
#include "translator/lint/annotations.hpp"

namespace avrasm::cli {

TranslatedProgram::TranslatedProgram(const Arguments& arguments, const std::string& main_name)
    : options(program_options(arguments)), workspace(options.case_sensitive) {
  run = workspace.run(options, diagnostics);
  if (failed()) return;
  rewrite::Request request;
  request.output_path = ProgramLayout(workspace.sources(), run.main_file, main_name);
  if (!arguments.has("no-annotations")) request.annotations = lint::annotations(run, workspace.sources());
  translation = translate(workspace, {&run, 1}, request, diagnostics);
}

ExitCode TranslatedProgram::report() {
  print_diagnostics(diagnostics, workspace.sources());
  return failed() ? ExitCode::problems : ExitCode::success;
}

std::string default_output_name(const std::string& source_path) {
  return std::filesystem::path(source_path).stem().string() + ".S";
}

}  // namespace avrasm::cli
