// The linter's findings as comments that a translation carries.
#pragma once

#include <vector>

#include "grammar/eval/run.hpp"
#include "rules/abi/findings.hpp"
#include "rules/rewrite/request.hpp"

namespace avrasm::lint {

/// Those that no comment in the source accepts.
std::vector<abi::Finding> open_findings(const abi::Analysis& analysis, const Sources& sources);

std::vector<rewrite::Annotation> annotations(const abi::Analysis& analysis,
                                             std::span<const abi::Finding> findings);

/// Looks at every routine, on a second thread, with less effort on a difficult one than `lint` spends.
/// The result waits for that thread.
std::function<std::vector<rewrite::Annotation>()> start_annotating(const eval::Run& run,
                                                                   const Sources& sources);

}  // namespace avrasm::lint
