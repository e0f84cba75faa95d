// Where each byte of a call lies: where avr-gcc puts it, and where the legacy routine has it.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "grammar/eval/run.hpp"
#include "rules/link/declaration.hpp"

namespace avrasm::link {

/// An argument or a result. Registers are listed low byte first.
struct Slot {
  unsigned size = 0;
  std::vector<avr::Register> c;       ///< Empty when C passes it on the stack.
  unsigned stack_offset = 0;          ///< From the first stack argument.
  std::vector<avr::Register> legacy;  ///< The same as `c` without an `@`. Empty for a flag.
  std::uint8_t flag = 0;              ///< The `avr::flag` that holds a result in legacy code, for `@ SREG_C`.

  /// Both sides have it on the stack.
  [[nodiscard]] bool stays_on_stack() const { return size > 0 && legacy.empty() && flag == 0; }
};

struct Signature {
  bool prototyped = false;  ///< False for a bare name: any argument or result register may be in use.
  bool variadic = false;
  std::vector<Slot> arguments;
  Slot result;
  unsigned stack_bytes = 0;

  /// A bit per register, on the legacy side.
  [[nodiscard]] std::uint32_t argument_registers() const;
  [[nodiscard]] std::uint32_t result_registers() const;
};

/// Low byte first: `r5`, `XL`, `Z`, or an alias. Of an alias that moves, the one in force at the code label
/// `label` is meant, else the last. Empty for any other name.
std::vector<avr::Register> find_registers(Span name, const eval::Run& run, Span label = {});

/// The registers after a value's `@`, low byte first. Empty after an error.
std::optional<std::vector<avr::Register>> registers_of(const Value& value, const eval::Run& run, Span label,
                                                       Diagnostics& diagnostics);

/// `declaration` is a routine or a bare name. It uses the run's aliases and core. Empty after an error.
std::optional<Signature> signature_of(const Declaration& declaration, const eval::Run& run,
                                      Diagnostics& diagnostics);

}  // namespace avrasm::link
