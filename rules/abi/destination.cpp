#include "rules/abi/destination.hpp"

#include "rules/abi/tables.hpp"

namespace avrasm::abi {
namespace {

bool is_return_byte(const Value& value, unsigned index) {
  return value.kind == Kind::return_byte && value.number == index;
}

/// The bytes of an address that a call pushed mean nothing in another order.
bool is_misplaced(const Value& value, unsigned index) {
  return value.kind == Kind::return_byte || (value.has(mark::call) && value.source != index);
}

Destination one_of(std::vector<Address> addresses) {
  if (addresses.empty()) return {};
  return {Destination::Kind::code, std::move(addresses)};
}

}  // namespace

Destination destination_of(const FlowGraph& graph, InstructionId jump, const CodePointer& pointer) {
  const auto& [low, high, page] = pointer;
  if (is_return_byte(low, 0) && is_return_byte(high, 1)) return {Destination::Kind::caller};
  if (is_misplaced(low, 0) || is_misplaced(high, 1) || is_misplaced(page, 2)) return {};

  if (low.kind == Kind::table_byte && high.kind == Kind::table_byte) {
    return high.table_address() == low.table_address() + 1
               ? one_of(pointers_at(graph, jump, low.table_address()))
               : Destination{};
  }
  // EIND is rarely loaded: programs count on the 0 that it has after reset.
  const Address base = (page.is_numbered() ? page.number << 16 : 0) | high.number << 8;
  if (low.is_constant() && high.is_constant()) return one_of({base | low.number});
  if (low.is_numbered() && high.is_numbered()) return one_of(rows_at(graph, jump, base | low.number));
  if (high.is_constant() && high.has(mark::label) && !low.has(mark::label))
    return one_of(rows_at(graph, jump, base));
  if (low.from_outside() && high.from_outside()) return {Destination::Kind::outside};
  return {};
}

}  // namespace avrasm::abi
