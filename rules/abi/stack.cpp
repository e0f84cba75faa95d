// The stack pointer is a value like any other, so frames need no special case. These read and move it.
#include <algorithm>

#include "rules/abi/machine.hpp"

namespace avrasm::abi {
namespace {

/// Where `State::stack` keeps the stacks that are not the caller's.
constexpr int fixed_stack = -0x20000;
constexpr int floating_stack = -0x40000;

}  // namespace

StackPointer Machine::stack_pointer() const {
  using Where = StackPointer::Kind;
  const Value& low = get(cell::spl);
  const Value& high = get(cell::sph);
  if (low.kind == Kind::entry && low.source == cell::spl) {
    if (target_.narrow_stack) return {Where::relative, narrow_offset(low.number)};
    if (high.kind != Kind::entry || high.source != cell::sph) return {};
    if ((high.number & 0xffU) != low.number) return {Where::half_written};
    return {Where::relative, static_cast<std::int16_t>(high.number)};
  }
  if (is_pair(low, high) && low.source == cell::floating_sp)
    return {Where::floating, floating_stack + static_cast<std::int16_t>(high.number)};
  if (!low.is_constant()) return {};
  // Start-up code may set SPL alone. The page does not matter, as long as it stays the same.
  return {Where::fixed, fixed_stack + low.number + (high.is_constant() ? high.number << 8 : 0)};
}

void Machine::write_stack_pointer(Cell half, const Value& value) {
  use(value);
  set(half, value);
  const StackPointer sp = stack_pointer();
  if (sp.kind != StackPointer::Kind::relative) return;
  state_.stack.erase_through(sp.top);
  reach_down(0);
  if (sp.top > 0 && summary_.takes_return_address == nowhere) summary_.takes_return_address = here_;
}

void Machine::move_stack_pointer(const StackPointer& from, int bytes) {
  const int top = from.top + bytes;
  if (from.kind == StackPointer::Kind::floating) {
    state_.cells[cell::spl] = Value::entry(cell::floating_sp, top - floating_stack);
    state_.cells[cell::sph] = Value::entry(cell::floating_sp + 1, top - floating_stack);
    return;
  }
  const auto address = static_cast<unsigned>(top - fixed_stack);
  const bool relative = from.kind == StackPointer::Kind::relative;
  state_.cells[cell::spl] = relative ? Value::entry(cell::spl, top) : Value::constant(address);
  if (relative && target_.narrow_stack) return;
  state_.cells[cell::sph] = relative ? Value::entry(cell::sph, top) : Value::constant(address >> 8U);
}

void Machine::reach_down(unsigned bytes) {
  const StackPointer sp = stack_pointer();
  int start = 0;
  if (sp.kind == StackPointer::Kind::fixed) {
    start = std::max(sp.top, fixed_stack_start_.value_or(sp.top));
    fixed_stack_start_ = start;
  }
  const bool measurable = sp.kind == StackPointer::Kind::relative || sp.kind == StackPointer::Kind::fixed;
  summary_.unbounded |= !measurable;
  if (measurable)
    summary_.depth = static_cast<unsigned>(
        std::max(static_cast<int>(summary_.depth), start - sp.top + static_cast<int>(bytes)));
}

/// Gives an unknown stack pointer a name, so that a pop finds what a push left there.
void Machine::name_stack_pointer() {
  for (Value& value : state_.cells) {
    if (value.holds() != cell::none && value.holds() >= cell::floating_sp) value = Value::unknown();
  }
  state_.stack.erase_through(floating_stack + 0x8000);
  move_stack_pointer({StackPointer::Kind::floating, floating_stack}, 0);
}

void Machine::push(Value value) {
  reach_down(1);
  if (!stack_pointer().known()) name_stack_pointer();
  const StackPointer sp = stack_pointer();
  if (!value.has(mark::stale)) value.origin = here_;
  state_.stack.set(sp.top, value);
  move_stack_pointer(sp, -1);
}

Value Machine::pop() {
  const StackPointer sp = stack_pointer();
  if (!sp.known()) return Value::unknown();
  const Value value = load_stack(sp.top + 1);
  state_.stack.erase(sp.top + 1);
  move_stack_pointer(sp, 1);
  return value;
}

}  // namespace avrasm::abi
