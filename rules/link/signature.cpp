#include "rules/link/signature.hpp"

#include <algorithm>
#include <numeric>

#include "grammar/source/text.hpp"

namespace avrasm::link {
namespace {

using avr::Register;

/// Arguments are allotted downwards from here.
constexpr unsigned argument_top = 26;

std::vector<Register> consecutive(unsigned first, unsigned count) {
  std::vector<Register> registers(count);
  std::iota(registers.begin(), registers.end(), static_cast<Register>(first));
  return registers;
}

std::uint32_t mask_of(const std::vector<Register>& registers) {
  std::uint32_t mask = 0;
  for (const Register reg : registers) mask |= 1U << reg;
  return mask;
}

std::vector<Register> built_in_registers(const std::string& name) {
  for (unsigned reg = 0; reg < 32; ++reg) {
    if (name == fmt::format("r{}", reg)) return consecutive(reg, 1);
  }
  if (name.empty() || name[0] < 'x' || name[0] > 'z') return {};
  const unsigned low = avr::x + 2 * static_cast<unsigned>(name[0] - 'x');
  if (name.size() == 1) return consecutive(low, 2);
  if (name.substr(1) == "l") return consecutive(low, 1);
  if (name.substr(1) == "h") return consecutive(low + 1, 1);
  return {};
}

std::optional<std::size_t> instruction_at(Span label, const eval::Run& run) {
  const auto symbol = std::ranges::find_if(run.symbols, [&](const eval::Symbol& candidate) {
    return !candidate.local && equal_ignoring_case(candidate.name, label);
  });
  if (symbol == run.symbols.end()) return std::nullopt;
  const auto found = std::ranges::find(run.instructions, symbol->value, &eval::PlacedInstruction::address);
  if (found == run.instructions.end()) return std::nullopt;
  return static_cast<std::size_t>(found - run.instructions.begin());
}

/// `@ SREG_C`: a truth value in a flag. The I flag is no place for one.
std::uint8_t flag_of(const Value& value) {
  constexpr std::string_view letters = "cznvsht";
  if (value.registers.size() != 1) return 0;
  const std::string name = to_lower(value.registers[0]);
  if (name.size() != 6 || !name.starts_with("sreg_")) return 0;
  const std::size_t bit = letters.find(name.back());
  return bit == std::string_view::npos ? 0 : static_cast<std::uint8_t>(1U << bit);
}

/// Fills in the size and the legacy side.
std::optional<Slot> slot_of(const Value& value, const eval::Run& run, Span label, Diagnostics& diagnostics) {
  if (const std::uint8_t flag = flag_of(value); flag != 0) {
    if (value.size == 1U) return Slot{.size = 1, .flag = flag};
    diagnostics.report(Check::bad_declaration, value.text, "a flag cannot hold '{}'", value.text)
        .help("use 'bool'");
    return std::nullopt;
  }
  std::optional<std::vector<Register>> registers = registers_of(value, run, label, diagnostics);
  if (!registers) return std::nullopt;
  if (!value.size && registers->empty()) {
    diagnostics.report(Check::bad_declaration, value.text, "the size of '{}' is not known", value.text)
        .help("use a type of <stdint.h>, or list its registers after '@'");
    return std::nullopt;
  }
  const unsigned size = value.size.value_or(static_cast<unsigned>(registers->size()));
  return Slot{.size = size, .legacy = std::move(*registers)};
}

unsigned round_up_to_even(unsigned size) { return size + size % 2; }

/// Once an argument has gone on the stack, so do all later ones.
void place_arguments(Signature& signature, bool reduced_core) {
  const unsigned lowest = reduced_core ? 20 : 8;
  unsigned next = signature.variadic ? lowest : argument_top;
  for (Slot& slot : signature.arguments) {
    if (next >= lowest + round_up_to_even(slot.size)) {
      next -= round_up_to_even(slot.size);
      slot.c = consecutive(next, slot.size);
      if (slot.legacy.empty()) slot.legacy = slot.c;
    } else {
      next = lowest;
      slot.stack_offset = signature.stack_bytes;
      signature.stack_bytes += slot.size;
    }
  }
}

void place_result(Slot& result) {
  const unsigned span = result.size <= 2 ? 2 : result.size <= 4 ? 4 : 8;
  result.c = consecutive(argument_top - span, result.size);
  if (result.legacy.empty() && result.flag == 0) result.legacy = result.c;
}

bool arguments_are_apart(const Declaration& declaration, const Signature& signature,
                         Diagnostics& diagnostics) {
  const std::vector<Slot>& slots = signature.arguments;
  for (std::size_t later = 0; later < slots.size(); ++later) {
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      if ((mask_of(slots[earlier].legacy) & mask_of(slots[later].legacy)) == 0) continue;
      diagnostics
          .report(Check::bad_declaration, declaration.parameters[later].text,
                  "'{}' and '{}' are in the same place", declaration.parameters[earlier].text,
                  declaration.parameters[later].text)
          .help("give each its own registers; without '@', an argument stays where C puts it");
      return false;
    }
  }
  return true;
}

}  // namespace

std::uint32_t Signature::argument_registers() const {
  std::uint32_t mask = 0;
  for (const Slot& slot : arguments) mask |= mask_of(slot.legacy);
  return mask;
}

std::uint32_t Signature::result_registers() const { return mask_of(result.legacy); }

std::vector<Register> find_registers(Span name, const eval::Run& run, Span label) {
  std::vector<Register> found = built_in_registers(to_lower(name));
  if (!found.empty()) return found;
  const std::optional<std::size_t> position = instruction_at(label, run);
  for (const eval::AliasBinding& alias : run.aliases) {
    if (!equal_ignoring_case(alias.name, name)) continue;
    found = {alias.reg};
    if (position && alias.first <= *position && *position < alias.last) break;
  }
  return found;
}

std::optional<std::vector<Register>> registers_of(const Value& value, const eval::Run& run, Span label,
                                                  Diagnostics& diagnostics) {
  std::vector<Register> all;
  for (const Span name : value.registers) {
    const std::vector<Register> some = find_registers(name, run, label);
    if (some.empty()) {
      diagnostics.report(Check::bad_declaration, name, "'{}' is neither a register nor an alias", name);
      return std::nullopt;
    }
    if (run.device.reduced_core() && some[0] < 16) {
      diagnostics.report(Check::bad_declaration, name, "this device has no r{}", some[0]);
      return std::nullopt;
    }
    if ((mask_of(all) & mask_of(some)) != 0) {
      diagnostics.report(Check::bad_declaration, name, "'{}' is listed twice", name);
      return std::nullopt;
    }
    all.insert(all.begin(), some.begin(), some.end());
  }
  if (!all.empty() && value.size && *value.size != all.size()) {
    diagnostics
        .report(Check::bad_declaration, join(value.registers.front(), value.registers.back()),
                "'{}' takes {} register{}, not {}", value.text, *value.size, *value.size == 1 ? "" : "s",
                all.size())
        .help("list one register for each byte, high byte first: '@ r17:r16'");
    return std::nullopt;
  }
  return all;
}

std::optional<Signature> signature_of(const Declaration& declaration, const eval::Run& run,
                                      Diagnostics& diagnostics) {
  Signature signature{.prototyped = declaration.form == Declaration::Form::routine,
                      .variadic = declaration.variadic};
  if (!signature.prototyped) return signature;

  for (const Value& parameter : declaration.parameters) {
    std::optional<Slot> slot = slot_of(parameter, run, declaration.label, diagnostics);
    if (!slot) return std::nullopt;
    if (slot->flag != 0) {
      diagnostics.report(Check::bad_declaration, parameter.registers[0], "only a result can be in a flag");
      return std::nullopt;
    }
    signature.arguments.push_back(std::move(*slot));
  }
  std::optional<Slot> result = slot_of(declaration.value, run, declaration.label, diagnostics);
  if (!result) return std::nullopt;
  if (const unsigned most = run.device.reduced_core() ? 4 : 8; result->size > most) {
    diagnostics
        .report(Check::bad_declaration, declaration.value.text, "C returns at most {} bytes in registers",
                most)
        .help("pass a pointer to the result instead");
    return std::nullopt;
  }
  signature.result = std::move(*result);
  place_result(signature.result);
  place_arguments(signature, run.device.reduced_core());
  if (!arguments_are_apart(declaration, signature, diagnostics)) return std::nullopt;
  return signature;
}

}  // namespace avrasm::link
