// AVRASM2's arithmetic: signed 64-bit integers, and doubles wherever one operand is a float.
#pragma once

#include <cstdint>
#include <string>

#include "grammar/eval/trace.hpp"
#include "grammar/source/checks.hpp"

namespace avrasm::eval {

struct Value {
  union {
    std::int64_t integer = 0;
    double real;
  };
  bool is_real = false;
  bool unknown = false;  ///< It depends on an undefined name or on an error; it counts as 0.
  avr::Segments labels_used = 0;

  static Value of(std::int64_t number, avr::Segments labels = 0) { return {{number}, false, false, labels}; }
  static Value missing() { return {{0}, false, true, 0}; }
  /// Floats are truncated towards zero.
  [[nodiscard]] std::int64_t to_integer() const;
  [[nodiscard]] double to_real() const { return is_real ? real : static_cast<double>(integer); }
};

/// What an expression's names mean, and who hears of its faults.
class Environment {
 public:
  Environment() = default;
  Environment(const Environment&) = delete;
  Environment& operator=(const Environment&) = delete;
  virtual ~Environment() = default;

  /// `needed` is false in the unused arm of `?:`, where a name may be undefined.
  virtual Value value_of(const ast::Expr& name, bool needed) = 0;
  virtual bool is_defined(const ast::Expr& name) = 0;
  virtual Value pc() = 0;
  virtual void notice(Event event, const ast::Expr& where) = 0;
  virtual void fault(Check check, const ast::Expr& where, std::string message) = 0;
};

Value evaluate(const ast::Expr& expr, Environment& environment);

/// Symbols and conditions keep only 32 bits.
constexpr std::int32_t narrow(std::int64_t value) { return static_cast<std::int32_t>(value); }

}  // namespace avrasm::eval
