// From runs to the text of `.S` files. Nothing here touches the disk.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "grammar/eval/workspace.hpp"
#include "rules/rewrite/request.hpp"

namespace avrasm {

struct OutputFile {
  FileId source = 0;
  std::string path;  ///< Relative to the output folder, with forward slashes.
  std::string text;
  std::vector<std::uint32_t> source_lines;  ///< For each line of `text`: its line in the source, or 0.
};

struct Translation {
  std::vector<OutputFile> files;       ///< Main files first, in the order of the runs.
  std::vector<rewrite::Build> builds;  ///< One per run.
  rewrite::Statistics statistics;
};

/// Translates each file that the runs reach, and each file that their untaken branches include, once.
/// The runs may be configurations of one program, or programs that share files. They must be free of errors.
/// After an error in `diagnostics` the result must not be written.
Translation translate(eval::Workspace& workspace, std::span<const eval::Run> runs,
                      const rewrite::Request& request, Diagnostics& diagnostics);

/// For `Statistics::comments`, which `translate` leaves at 0 because counting takes a pass of its own.
std::size_t count_source_comments(eval::Workspace& workspace, const Translation& translation);

}  // namespace avrasm
