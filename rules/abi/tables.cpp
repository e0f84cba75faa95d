#include "rules/abi/tables.hpp"

#include <algorithm>
#include <bit>

namespace avrasm::abi {
namespace {

/// How many values the index can take, by the `andi` or the `cpi` and `brsh` shortly before a jump; else 0.
std::size_t cases_before(const FlowGraph& graph, InstructionId jump) {
  constexpr int nearby = 16;
  InstructionId id = jump;
  for (int steps = 0; steps < nearby && graph[id].fallen_into; ++steps) {
    const Op& after = graph[id];
    id = graph.before(id);
    const avr::Instruction& instruction = graph[id].instruction;
    const auto number = static_cast<std::uint8_t>(instruction.k);
    if (instruction.mnemonic == avr::Mnemonic::andi) return std::size_t{1} << std::popcount(number);
    const bool leaves_if_higher =
        after.instruction.mnemonic == avr::Mnemonic::brbc && after.flags_read == avr::flag::c;
    if (instruction.mnemonic == avr::Mnemonic::cpi && leaves_if_higher) return number;
  }
  return 0;
}

/// A label that nothing refers to may name a row. After the jumps, the last row may be the code itself.
bool is_labelled_row(const Op& op, const Op& previous_row, bool index_reaches_it) {
  if (previous_row.flow != avr::Flow::jump || op.exported) return false;
  const bool unreferenced = !op.targeted && !op.address_taken;
  return op.flow == avr::Flow::jump ? unreferenced || (index_reaches_it && !op.called)
                                    : unreferenced && index_reaches_it;
}

}  // namespace

std::vector<Address> rows_at(const FlowGraph& graph, InstructionId jump, Address base) {
  const InstructionId first = graph.at(base);
  if (first == nowhere || (graph[first].fallen_into && !graph[first].labelled)) return {};

  const std::size_t cases = cases_before(graph, jump);
  std::vector<Address> rows = {base};
  std::vector<Address> all = {base};
  const Op* row = &graph[first];
  for (InstructionId id = row->next; id != nowhere; id = graph[id].next) {
    const Op& op = graph[id];
    if (op.labelled && !op.fallen_into && !is_labelled_row(op, *row, rows.size() < cases)) break;
    if (op.labelled && op.fallen_into && graph.label_at(op.address) != nullptr) break;
    all.push_back(op.address);
    if (op.fallen_into || (op.targeted && row->falls_through())) continue;
    rows.push_back(op.address);
    row = &op;
    if (op.labelled && op.flow != avr::Flow::jump) break;
  }
  // One run of instructions, such as a slide of `nop`, can be entered anywhere.
  return rows.size() == 1 && graph[first].falls_through() ? all : rows;
}

std::vector<Address> pointers_at(const FlowGraph& graph, InstructionId jump, std::uint32_t byte_address) {
  const std::size_t least_end = byte_address + std::max<std::size_t>(2 * cases_before(graph, jump), 1);
  std::vector<Address> targets;
  for (std::uint32_t byte = byte_address;; byte += 2) {
    const eval::PlacedData* data = graph.data_at(byte);
    const auto word = graph.word_at(byte);
    if (data == nullptr || !word) break;
    if (byte >= least_end && graph.label_at(static_cast<Address>(byte / 2)) != nullptr) break;
    if (!uses_code_label(data->labels_used)) continue;
    const InstructionId id = graph.at(*word);
    // Other fields of a record, and the 0 that ends a table, are no targets.
    if (id != nowhere ? graph[id].address_taken : graph.import_at(*word) != nullptr) targets.push_back(*word);
  }
  std::ranges::sort(targets);
  targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
  return targets;
}

}  // namespace avrasm::abi
