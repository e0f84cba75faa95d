// The extent of jump tables. A table is taken to end where its author ended it: at the next label, or where
// the next thing begins. It goes on past a label if the index is visibly larger.
#pragma once

#include <cstdint>
#include <vector>

#include "rules/abi/flow_graph.hpp"

namespace avrasm::abi {

/// Where a jump to `base` plus an index can land: rows of `rjmp`, or of a few instructions each.
/// Empty when no such table starts there.
std::vector<Address> rows_at(const FlowGraph& graph, InstructionId jump, Address base);

/// The code addresses in a table of words. Empty when no such table starts there.
std::vector<Address> pointers_at(const FlowGraph& graph, InstructionId jump, std::uint32_t byte_address);

}  // namespace avrasm::abi
