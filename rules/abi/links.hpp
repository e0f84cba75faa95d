// The flow graph once the walks are done: with the targets of indirect jumps, and in both directions.
#pragma once

#include <span>
#include <vector>

#include "rules/abi/summaries.hpp"

namespace avrasm::abi {

class Links {
 public:
  Links(const FlowGraph& graph, const Summaries& summaries);

  /// Within a routine: a call leads to the next instruction, if the callee can return.
  [[nodiscard]] std::span<const InstructionId> successors(InstructionId id) const { return successors_[id]; }
  [[nodiscard]] std::span<const InstructionId> predecessors(InstructionId id) const {
    return predecessors_[id];
  }
  [[nodiscard]] std::span<const InstructionId> callees(InstructionId call) const { return callees_[call]; }
  [[nodiscard]] std::span<const InstructionId> callers(InstructionId callee) const {
    return callers_[callee];
  }

 private:
  class Lists {
   public:
    Lists() = default;
    Lists(InstructionId count, const std::vector<Edge>& edges, bool reversed);
    std::span<const InstructionId> operator[](InstructionId id) const {
      return std::span(items_).subspan(starts_[id], starts_[id + 1] - starts_[id]);
    }

   private:
    std::vector<std::uint32_t> starts_;
    std::vector<InstructionId> items_;
  };

  Lists successors_;
  Lists predecessors_;
  Lists callees_;
  Lists callers_;
};

}  // namespace avrasm::abi
