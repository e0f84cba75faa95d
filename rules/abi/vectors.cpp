#include "rules/abi/vectors.hpp"

#include <algorithm>
#include <unordered_set>

namespace avrasm::abi {
namespace {

using avr::Flow;

constexpr Address largest_table = 0x100;
constexpr Address boot_section_alignment = 0x80;
constexpr std::size_t search_limit = 2000;

/// Whether such an instruction lies on a path from `start` that enters no call.
template <typename Predicate>
bool reaches(const FlowGraph& graph, InstructionId start, Predicate is_goal) {
  std::unordered_set<InstructionId> seen;
  std::vector<InstructionId> pending = {start};
  while (!pending.empty() && seen.size() < search_limit) {
    InstructionId id = pending.back();
    pending.pop_back();
    for (; id != nowhere && (!graph[id].targeted || seen.insert(id).second); id = graph[id].next) {
      const Op& op = graph[id];
      if (is_goal(op)) return true;
      if (op.target != nowhere && !op.is_call()) pending.push_back(op.target);
      if (!op.falls_through()) break;
    }
  }
  return false;
}

bool is_ret(const Op& op) { return op.flow == Flow::ret; }
bool is_reti(const Op& op) { return op.flow == Flow::reti; }
/// A routine may also end in a jump through a pointer, or to C.
bool jumps_away(const Op& op) {
  return op.flow == Flow::indirect_jump || (op.flow == Flow::jump && op.target == nowhere);
}

class TableFinder {
 public:
  explicit TableFinder(const FlowGraph& graph) : graph_(graph) {
    for (InstructionId id = 0; id < graph.size(); ++id) {
      const avr::Instruction& instruction = graph[id].instruction;
      has_reti_ |= instruction.mnemonic == avr::Mnemonic::reti;
      enables_interrupts_ |= instruction.mnemonic == avr::Mnemonic::bset && instruction.bit == 7;
    }
    for (const eval::Block& block : graph.run().blocks) {
      if (block.segment == avr::Segment::code && !block.origin.span.empty()) {
        origins_.insert(static_cast<Address>(block.bytes.begin / 2));
      }
    }
  }

  VectorTable find() {
    const Op& lowest = graph_[graph_.in_address_order().front()];
    const bool boot_loader =
        lowest.address >= largest_table && (lowest.address % boot_section_alignment == 0 ||
                                            sets_stack_pointer(graph_.in_address_order().front()));
    table_.base = boot_loader ? lowest.address : 0;
    const auto flash = graph_.target().flash_bytes;
    table_.slot_words = flash ? (*flash > 8192 ? 2 : 1) : lowest.instruction.words;

    const InstructionId reset = graph_.at(table_.base);
    const bool is_program = reset != nowhere && starts_program(reset);
    unbroken_ = reset == nowhere || (graph_[reset].flow == Flow::jump && (is_program || has_reti_));
    const auto step = static_cast<Address>(table_.slot_words);
    const Address size = std::min(graph_.target().vector_words.value_or(largest_table), 4 * largest_table);
    for (Address offset = step; offset < size; offset += step) consider(table_.base + offset);
    if (is_program || (reset != nowhere && graph_[reset].flow == Flow::jump && !graph_[reset].exported &&
                       !table_.vectors.empty())) {
      table_.vectors.insert(table_.vectors.begin(), vector_at(reset));
    }
    return table_;
  }

 private:
  /// A library's first routine returns; a program does not, and needs no name for its first instruction.
  [[nodiscard]] bool starts_program(InstructionId first) const {
    const Op& op = graph_[first];
    if (!op.exported && !op.labelled && op.flow == Flow::jump && (has_reti_ || enables_interrupts_))
      return true;
    if (op.flow == Flow::jump && op.target == nowhere) return !op.labelled;
    return sets_stack_pointer(first) ||
           !(reaches(graph_, first, is_ret) || (op.labelled && reaches(graph_, first, jumps_away)));
  }

  /// Start-up code loads SP from constants before it first calls or returns.
  [[nodiscard]] bool sets_stack_pointer(InstructionId first) const {
    Cells constants;
    InstructionId id = graph_[first].flow == Flow::jump ? graph_[first].target : first;
    for (; id != nowhere && graph_[id].falls_through() && !graph_[id].is_call(); id = graph_[id].next) {
      const avr::Instruction& instruction = graph_[id].instruction;
      if (instruction.mnemonic == avr::Mnemonic::out && instruction.k == port::spl)
        return constants.has(instruction.d);
      constants -= Cells::from(avr::effects(instruction).writes);
      if (instruction.mnemonic == avr::Mnemonic::ldi) constants |= Cells::of(instruction.d);
    }
    return false;
  }

  void consider(Address slot) {
    const InstructionId id = graph_.at(slot);
    if (id == nowhere || graph_[id].instruction.mnemonic == avr::Mnemonic::nop) return;
    const bool placed = origins_.contains(slot);
    if (!placed && runs_into(id)) return;
    if (holds_vector(id, placed)) {
      table_.vectors.push_back(vector_at(id));
    } else {
      unbroken_ = false;
    }
  }

  /// Apart from `nop`, which pads slots.
  [[nodiscard]] bool runs_into(InstructionId id) const {
    while (graph_[id].fallen_into) {
      id = graph_.before(id);
      if (graph_[id].instruction.mnemonic != avr::Mnemonic::nop) return true;
    }
    return false;
  }

  [[nodiscard]] bool holds_vector(InstructionId id, bool placed) const {
    const Op& op = graph_[id];
    if (op.exported || op.called || !(placed || unbroken_)) return false;
    if (!table_.vectors.empty() && !placed && continues_handler(op)) return false;
    if (op.targeted && is_reset_code(id)) return false;
    if (reaches(graph_, id, is_reti))
      return op.flow == Flow::reti || op.flow == Flow::jump || !op.targeted || placed;
    if (op.targeted) return false;
    // What ends in `ret` is a handler only where nothing else would be put.
    if (op.flow == Flow::jump) return unbroken_ || graph_.target().vector_words || !op.labelled;
    if (op.flow == Flow::indirect_jump) return true;
    return placed && unbroken_ && !op.labelled && graph_.at(table_.base) != nowhere;
  }

  /// After the last jump of a short table, the handlers themselves follow.
  [[nodiscard]] static bool continues_handler(const Op& op) { return op.targeted && op.flow != Flow::reti; }

  [[nodiscard]] bool is_reset_code(InstructionId id) const {
    const InstructionId reset = graph_.at(table_.base);
    return reset != nowhere && graph_[reset].target == id;
  }

  [[nodiscard]] Vector vector_at(InstructionId id) const {
    const Op& op = graph_[id];
    Address handler = op.address;
    if (op.flow == Flow::jump) handler = op.target != nowhere ? graph_[op.target].address : op.instruction.k;
    return {static_cast<unsigned>(op.address - table_.base) / table_.slot_words, op.address, handler};
  }

  const FlowGraph& graph_;
  VectorTable table_;
  std::unordered_set<Address> origins_;
  bool has_reti_ = false;
  bool enables_interrupts_ = false;
  bool unbroken_ = false;  ///< Every slot so far is empty or holds a vector.
};

}  // namespace

VectorTable find_vector_table(const FlowGraph& graph) {
  return graph.size() == 0 ? VectorTable{} : TableFinder(graph).find();
}

}  // namespace avrasm::abi
