// The states of one walk, kept only where paths meet. Paths are joined there if they agree on the stack
// pointer and on pending returns, and on a careful walk also on the code addresses that they hold.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "rules/abi/flow_graph.hpp"
#include "rules/abi/unrolling.hpp"

namespace avrasm::abi {

class Frontier {
 public:
  explicit Frontier(const FlowGraph& graph) : graph_(graph), joiner_(graph.target().convention.zero) {}

  void start(bool careful, Unrolling::Plan plan = {});
  /// False if too many stack depths meet there, in which case the state is dropped. A careful walk counts
  /// only those that come `by_loop`.
  bool add(InstructionId at, const State& state, bool by_loop);
  /// Takes the changed state with the lowest address, so that forward paths meet before they go on.
  /// `nowhere` when there is none.
  InstructionId take(State& state);

  [[nodiscard]] const Unrolling::Plan& plan() const { return plan_; }
  Joiner& joiner() { return joiner_; }

 private:
  struct Node {
    State state;
    InstructionId at = nowhere;
    bool queued = false;
  };

  [[nodiscard]] std::uint64_t careful_key(std::uint64_t hash, const State& state) const;
  bool admit(std::uint64_t group, unsigned limit);
  void enqueue(std::uint32_t index);

  const FlowGraph& graph_;
  Joiner joiner_;
  bool careful_ = false;
  Unrolling::Plan plan_;
  std::vector<Node> nodes_;  ///< Those from `used_` on are left from earlier walks, with their memory.
  std::uint32_t used_ = 0;
  std::unordered_map<std::uint64_t, std::uint32_t> by_key_;
  std::unordered_map<std::uint64_t, unsigned> group_sizes_;
  std::vector<std::uint64_t> queue_;  ///< A heap of address and index.
};

}  // namespace avrasm::abi
