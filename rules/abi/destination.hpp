// Where a jump through a value leads. `ijmp`, `icall` and `ret` differ only in where they take it from.
#pragma once

#include <vector>

#include "rules/abi/flow_graph.hpp"
#include "rules/abi/value.hpp"

namespace avrasm::abi {

/// A word address, byte by byte. `page` is 0 on devices with a 2-byte program counter.
struct CodePointer {
  Value low;
  Value high;
  Value page = Value::constant(0);
};

struct Destination {
  enum class Kind : std::uint8_t {
    caller,   ///< The routine's own return address.
    code,     ///< One of `addresses`.
    outside,  ///< A pointer from the caller or from RAM, which counts as a C function.
    unknown,
  };
  Kind kind = Kind::unknown;
  std::vector<Address> addresses;
};

Destination destination_of(const FlowGraph& graph, InstructionId jump, const CodePointer& pointer);

}  // namespace avrasm::abi
