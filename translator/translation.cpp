#include "translator/translation.hpp"

#include "grammar/eval/device_files.hpp"
#include "grammar/source/text.hpp"
#include "grammar/syntax/tree.hpp"
#include "rules/rewrite/rewrite.hpp"
#include "translator/printer.hpp"
#include "translator/quoting.hpp"

namespace avrasm {
namespace {

std::string build_line(const rewrite::Build& build) {
  std::string name(file_name(build.source));
  if (name.starts_with('-') || name.starts_with('@')) name.insert(0, "./");
  std::string line = "build: avr-gcc";
  for (const std::string& flag : build.flags) line += ' ' + shell_word(flag);
  if (!name.ends_with(".S") && !name.ends_with(".sx")) line += " -x assembler-with-cpp";
  return fmt::format("{} {} -o {}", line, shell_word(name),
                     shell_word(name.substr(0, name.rfind('.')) + build.product));
}

}  // namespace

Translation translate(eval::Workspace& workspace, std::span<const eval::Run> runs,
                      const rewrite::Request& request, Diagnostics& diagnostics) {
  Printer printer(workspace.sources());
  rewrite::Result result = rewrite::rewrite(workspace, runs, request, printer, diagnostics);
  if (request.annotations) printer.annotate(request.annotations());
  std::set<FileId> main_files;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    const FileId file = runs[run].main_file;
    if (!main_files.insert(file).second) continue;
    const std::string header[] = {
        fmt::format("Translated from {} by avrasm2gas.", file_name(workspace.sources()[file].path)),
        build_line(result.builds[run])};
    printer.write_header(file, header);
  }
  result.statistics.comments_kept = printer.comments_written();
  return {printer.finish(), std::move(result.builds), std::move(result.statistics)};
}

std::size_t count_source_comments(eval::Workspace& workspace, const Translation& translation) {
  std::size_t count = 0;
  for (const OutputFile& file : translation.files) {
    if (eval::is_device_file(workspace.sources()[file.source].path)) continue;
    for (const ast::Line& line : workspace.tree().file(file.source).lines) {
      const char* gap = line.data;
      for (const ast::Token& token : line.tokens()) {
        count += count_comments({gap, static_cast<std::size_t>(token.data - gap)});
        gap = token.data + token.size;
      }
      count += count_comments({gap, static_cast<std::size_t>(line.data + line.size - gap)});
    }
  }
  return count;
}

}  // namespace avrasm
