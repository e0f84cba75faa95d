#include "rules/abi/value.hpp"

#include <algorithm>
#include <optional>

namespace avrasm::abi {
namespace {

/// After `clr r1` on one path only, r1 is "0, or what it was": still 0 for a caller from C.
std::optional<Value> entry_or_constant(const Value& a, const Value& b) {
  const bool plain_constant = b.is_constant() && b.marks == 0;
  if (a.is_entry_of(a.source) && plain_constant) return Value(Kind::entry_or_constant, 0, a.source, b.number);
  if (a.kind == Kind::entry_or_constant &&
      (b.is_entry_of(a.source) || (plain_constant && b.number == a.number)))
    return a;
  return std::nullopt;
}

bool is_stale(const Value& value) { return value.has(mark::stale) || value.stale_flags() != 0; }

}  // namespace

bool Joiner::widen_different(Value& into, const Value& other) {
  Value joined = join(into, other);
  const bool blame_other = into.origin == nowhere || (into.is_zero(zero_) && !other.is_zero(zero_)) ||
                           (is_stale(other) && !is_stale(into));
  joined.origin = blame_other && other.origin != nowhere ? other.origin : into.origin;
  const bool changed = !joined.same(into);
  into = joined;
  return changed;
}

Value Joiner::join(const Value& a, const Value& b) {
  if (a.kind == Kind::unknown || b.kind == Kind::unknown) return blur(a, b);
  if (a.kind == Kind::status && b.kind == Kind::status) {
    return Value::status(a.kept_flags() & b.kept_flags(), a.maybe_kept_flags() | b.maybe_kept_flags(),
                         a.stale_flags() | b.stale_flags());
  }
  if (a.is_numbered() && b.is_numbered() && a.number == b.number) {
    return a.is_constant() && b.is_constant() ? Value::constant(a.number, (a.marks | b.marks) & mark::label)
                                              : Value::indexed(a.number);
  }
  if (a.kind == Kind::entry && b.kind == Kind::entry && a.source == b.source) drifted_ |= a.held();
  if (const auto either = entry_or_constant(a, b)) return *either;
  if (const auto either = entry_or_constant(b, a)) return *either;
  return blur(a, b);
}

Value Joiner::blur(const Value& a, const Value& b) {
  // A null pointer beside a pointer from outside leaves it a pointer from outside.
  const auto outside = [](const Value& value) {
    return value.from_outside() || (value.is_constant() && value.marks == 0);
  };
  unsigned marks = (a.marks | b.marks) & (mark::label | mark::stale);
  if (outside(a) && outside(b) && (a.from_outside() || b.from_outside())) marks |= mark::outside;

  const auto holds = [](const Value& value) {
    return value.maybe_kept_flags() != 0 ? cell::sreg : value.holds();
  };
  Cell source = holds(a);
  Cell other = holds(b);
  if (source == cell::none || other == zero_ || (source == cell::sreg && other != cell::none))
    std::swap(source, other);
  if (other != source && other < cell::count && other != cell::sreg) lost_ |= Cells::of(other);

  const unsigned stale_in = a.has(mark::stale) ? a.number : b.has(mark::stale) ? b.number : 0;
  return Value(Kind::unknown, marks, source, stale_in);
}

}  // namespace avrasm::abi
