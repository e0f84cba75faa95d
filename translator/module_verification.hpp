// Links a module at two places, and holds each against the evaluator's image for those addresses.
#pragma once

#include <string>

#include "rules/link/module.hpp"
#include "translator/translation.hpp"

namespace avrasm {

/// Returns one line for each place. Differences are reported as `Check::mismatch`. The wrappers are linked,
/// but have no counterpart to be compared with. Throws `Failure` for a missing tool.
std::string verify_module(const link::Module& module, const Translation& translation,
                          eval::Workspace& workspace, const eval::Run& run, Diagnostics& diagnostics);

}  // namespace avrasm
