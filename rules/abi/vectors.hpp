// Finds the vector table. Nothing in the source declares one: it is whatever lies at the start of flash. But
// programs without interrupts put ordinary code there, and libraries have no table at all.
#pragma once

#include "rules/abi/analysis.hpp"
#include "rules/abi/flow_graph.hpp"

namespace avrasm::abi {

VectorTable find_vector_table(const FlowGraph& graph);

}  // namespace avrasm::abi
