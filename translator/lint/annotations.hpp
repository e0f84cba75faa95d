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

/// Without exports, every routine is looked at. It spends less effort on a difficult routine than `lint`.
std::vector<rewrite::Annotation> annotations(const eval::Run& run, const Sources& sources,
                                             abi::Boundary boundary = {});

}  // namespace avrasm::lint
