// The rules of the avr-gcc ABI. Each only reads a routine's summary.
#pragma once

#include <vector>

#include "grammar/source/checks.hpp"
#include "rules/abi/analysis.hpp"

namespace avrasm::abi {

/// An instruction at fault, and the cells that it loses.
struct Cause {
  InstructionId at = nowhere;
  Cells cells;
};

/// One broken rule in one routine, its callees included.
struct Finding {
  Check rule = Check::cannot_tell;
  const Routine* routine = nullptr;
  InstructionId at = nowhere;  ///< Where the fault shows: mostly a return.
  Cells cells;                 ///< The registers or flags concerned.
  std::vector<Cause> causes;   ///< In source order.
};

/// Whether the rules apply to a routine. They do to the exports and handlers, and without exports to all that
/// C could call.
bool is_checked(const Analysis& analysis, const Routine& routine);

/// In order of routine and rule.
std::vector<Finding> find_violations(const Analysis& analysis);

}  // namespace avrasm::abi
