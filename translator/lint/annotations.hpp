// The linter's findings as comments that a translation carries.
#pragma once

#include <vector>

#include "grammar/eval/run.hpp"
#include "rules/abi/boundary.hpp"
#include "rules/rewrite/request.hpp"

namespace avrasm::lint {

/// Without exports, every routine is looked at. It spends less effort on a difficult routine than `lint`.
std::vector<rewrite::Annotation> annotations(const eval::Run& run, const Sources& sources,
                                             abi::Boundary boundary = {});

}  // namespace avrasm::lint
