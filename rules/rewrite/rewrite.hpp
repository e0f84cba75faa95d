// The entry to the rewrite rules.
#pragma once

#include <span>

#include "grammar/eval/workspace.hpp"
#include "rules/gas/line.hpp"
#include "rules/rewrite/request.hpp"

namespace avrasm::rewrite {

struct Result {
  std::vector<Build> builds;  ///< One per run.
  Statistics statistics;
};

/// Writes the translation of every file of the runs to `sink`, main files first.
Result rewrite(eval::Workspace& workspace, std::span<const eval::Run> runs, const Request& request,
               gas::Sink& sink, Diagnostics& diagnostics);

}  // namespace avrasm::rewrite
