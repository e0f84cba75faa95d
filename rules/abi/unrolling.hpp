// A join forgets how often a loop ran and which way a test went, so a register can seem lost that is not:
// Y after a counted loop of `ld Y+` and an `sbiw`, r1 after its one bit is shifted out, or a save and a
// restore that the same test guards. Where a walk shows signs of that, one more keeps such paths apart. Its
// only effect is to clear the registers that it proves intact.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "rules/abi/flow_graph.hpp"
#include "rules/abi/summary.hpp"

namespace avrasm::abi {

class Unrolling {
 public:
  struct Plan {
    Cells watched;  ///< Paths stay apart while they differ in these.
    bool by_outcomes = false;
    bool zero_on_entry = false;
  };

  explicit Unrolling(const FlowGraph& graph) : graph_(graph), zero_(graph.target().convention.zero) {}

  void start();
  void note_instruction(InstructionId id, const Op& op) {
    if (op.instruction.d == zero_ && counts_in_zero_ == nowhere && counts(op.instruction))
      counts_in_zero_ = id;
  }
  void note_test(InstructionId id, const Op& op);

  /// `drifted` are the registers whose entry values met with different constants added.
  [[nodiscard]] std::optional<Plan> plan(const Summary& summary, Cells drifted) const;
  /// Clears from `summary` what the unrolled walk has proved intact.
  void correct(Summary& summary, const Summary& unrolled, const Plan& plan) const;

 private:
  struct TestSite {
    std::uint64_t signature;
    InstructionId at;
  };

  static bool counts(const avr::Instruction& instruction);
  [[nodiscard]] Cells counters_around(InstructionId id) const;

  const FlowGraph& graph_;
  Cell zero_;
  InstructionId counts_in_zero_ = nowhere;
  std::vector<TestSite> tests_;
  bool repeats_test_ = false;
};

}  // namespace avrasm::abi
