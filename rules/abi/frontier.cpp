#include "rules/abi/frontier.hpp"

#include <algorithm>
#include <functional>

namespace avrasm::abi {
namespace {

/// A counter of one byte has then had every value.
constexpr unsigned most_turns = 255;
constexpr unsigned most_depths_at_first = 8;

std::uint64_t mix_slots(std::uint64_t hash, const Slots& slots, std::uint8_t marked) {
  for (const auto& [address, value] : slots.all()) {
    if (value.has(marked)) hash = mix(mix(hash, static_cast<unsigned>(address)), value.content());
  }
  return hash;
}

std::uint64_t mix_register_addresses(std::uint64_t hash, const State& state) {
  for (const Cell pointer : {avr::x, avr::y, avr::z}) {
    if (state.cells[pointer].is_register_address())
      hash = mix(mix(hash, pointer), state.cells[pointer].number);
  }
  return hash;
}

}  // namespace

std::uint64_t Frontier::careful_key(std::uint64_t hash, const State& state) const {
  for (const Cell one : all_registers) {
    const Value& value = state.cells[one];
    const bool exact = value.is_constant() || value.kind == Kind::entry;
    if (value.has(mark::label) || (exact && plan_.watched.has(one)))
      hash = mix(mix(hash, one), value.content());
  }
  if (plan_.by_outcomes) {
    for (const Outcome& outcome : state.outcomes)
      hash = mix(hash, outcome.test.identity + (outcome.set ? 1 : 0));
    hash = mix(hash, (state.known_flags & avr::flag::t) << 1U | (state.set_flags & avr::flag::t));
  }
  return mix_slots(mix_slots(mix(hash, 1), state.stack, mark::label), state.ram, mark::label);
}

void Frontier::start(bool careful, Unrolling::Plan plan) {
  plan_ = plan;
  careful_ = careful;
  joiner_ = Joiner(graph_.target().convention.zero);
  used_ = 0;
  queue_.clear();
  // `clear()` would take time for every bucket that a larger routine once needed.
  by_key_ = decltype(by_key_)();
  group_sizes_ = decltype(group_sizes_)();
}

bool Frontier::admit(std::uint64_t group, unsigned limit) { return ++group_sizes_[group] <= limit; }

bool Frontier::add(InstructionId at, const State& state, bool by_loop) {
  const Value& spl = state.cells[cell::spl];
  const std::uint64_t context = mix_register_addresses(mix_slots(mix(1, at), state.stack, mark::call), state);
  const std::uint64_t by_depth = mix(mix(context, spl.content()), state.cells[cell::sph].content());
  std::uint64_t key = careful_ ? careful_key(by_depth, state) : by_depth;
  auto found = by_key_.find(key);
  if (found == by_key_.end() && careful_) {
    if (by_loop && !group_sizes_.contains(by_depth) && !admit(context, most_turns - 1)) return false;
    if (!admit(by_depth, most_turns)) {
      key = by_depth;
      found = by_key_.find(key);
    }
  } else if (found == by_key_.end() && !spl.is_entry_of(cell::spl) &&
             !admit(mix_register_addresses(mix(1, at), state), most_depths_at_first)) {
    return false;
  }

  if (found != by_key_.end()) {
    if (nodes_[found->second].state.widen(state, joiner_)) enqueue(found->second);
    return true;
  }
  if (used_ == nodes_.size()) nodes_.emplace_back();
  Node& node = nodes_[used_];
  node.state = state;
  node.at = at;
  node.queued = false;
  by_key_.emplace(key, used_);
  enqueue(used_++);
  return true;
}

void Frontier::enqueue(std::uint32_t index) {
  Node& node = nodes_[index];
  if (node.queued) return;
  node.queued = true;
  queue_.push_back(static_cast<std::uint64_t>(graph_[node.at].address) << 32U | index);
  std::ranges::push_heap(queue_, std::greater<>());
}

InstructionId Frontier::take(State& state) {
  if (queue_.empty()) return nowhere;
  std::ranges::pop_heap(queue_, std::greater<>());
  Node& node = nodes_[static_cast<std::uint32_t>(queue_.back())];
  queue_.pop_back();
  node.queued = false;
  state = node.state;
  return node.at;
}

}  // namespace avrasm::abi
