#include "rules/abi/tables.hpp"

#include <algorithm>

namespace avrasm::abi {
namespace {

/// Rows may have labels, and the last may be the code itself, as long as nothing else leads to them.
bool is_labelled_row(const Op& op, const Op& previous_row) {
  return previous_row.flow == avr::Flow::jump && !op.targeted && !op.exported && !op.address_taken;
}

}  // namespace

std::vector<Address> rows_at(const FlowGraph& graph, Address base) {
  const InstructionId first = graph.at(base);
  if (first == nowhere || (graph[first].fallen_into && !graph[first].labelled)) return {};

  std::vector<Address> rows = {base};
  std::vector<Address> all = {base};
  const Op* row = &graph[first];
  for (InstructionId id = row->next; id != nowhere; id = graph[id].next) {
    const Op& op = graph[id];
    if (op.labelled && !op.fallen_into && !is_labelled_row(op, *row)) break;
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

std::vector<Address> pointers_at(const FlowGraph& graph, std::uint32_t byte_address) {
  std::vector<Address> targets;
  for (std::uint32_t byte = byte_address;; byte += 2) {
    const eval::PlacedData* data = graph.data_at(byte);
    const auto word = graph.word_at(byte);
    if (data == nullptr || !word) break;
    if (byte != byte_address && graph.label_at(static_cast<Address>(byte / 2)) != nullptr) break;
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
