#include "rules/link/interrupts.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace avrasm::link {
namespace {

bool only_returns(const abi::Vector& vector, const abi::Analysis& analysis, const eval::Run& run) {
  const std::optional<abi::InstructionId> first = analysis.instruction_at(vector.handler);
  return first && run.instructions[*first].instruction.mnemonic == avr::Mnemonic::reti;
}

/// A number, or the device file's name for the vector's address.
std::set<unsigned> read_c_vectors(const Interrupts& in, Diagnostics& diagnostics) {
  std::set<unsigned> numbers;
  for (const Span text : in.options.c_vectors) {
    const std::optional<std::int32_t> value = read_number(text, in.run, diagnostics);
    if (!value) continue;
    const bool is_address = in.run.find_symbol(text) != nullptr;
    constexpr std::int32_t most = 255;
    if (*value < 1 || *value > (is_address ? 2 * most : most)) {
      diagnostics.report(Check::bad_declaration, text, "'{}' is not the vector of an interrupt", text);
      continue;
    }
    numbers.insert(static_cast<unsigned>(*value) / (is_address ? in.analysis.vector_table().slot_words : 1));
  }
  return numbers;
}

void add_handler(Assembly& code, const Interrupts& in, abi::Address address,
                 const std::vector<unsigned>& numbers, Diagnostics& diagnostics) {
  const abi::Routine unknown{.decided = false, .reads = abi::all_cells, .clobbers = abi::all_cells};
  const abi::Routine* found = in.analysis.routine_at(address);
  abi::Routine handler = found != nullptr ? *found : unknown;
  const bool replaced = std::ranges::any_of(
      in.interface.replacements, [&](const Function& function) { return function.symbol->value == address; });
  if (replaced) {
    handler.calls_c = handler.returns = true;
    handler.reads = handler.clobbers = {};
    for (const Function& function : in.interface.replacements) {
      if (function.symbol->value != address) continue;
      handler.reads = function.arguments();
      handler.clobbers = function.result();
    }
  }
  const std::string label = in.address_of(address);
  const std::string first = fmt::format("__vector_{}", numbers.front());
  const Assembly wrapper = in.wrappers.interrupt(handler, label, !replaced);
  code.comment(wrapper.empty() ? fmt::format("The handler {} needs no wrapper.", label)
                               : fmt::format("The handler {}, as an interrupt of C.", label));
  if (!wrapper.empty()) code.function(first, wrapper);
  if (found == nullptr) return;
  if (!handler.decided) {
    diagnostics
        .report(Check::cannot_tell, in.run.instructions[handler.first].origin.span,
                "cannot tell what '{}' changes, so its wrapper restores every register", handler.name)
        .help("declare those in which it keeps or passes on a value with '--lasting'");
  } else if (!wrapper.empty() && !handler.balanced) {
    diagnostics
        .report(Check::stack_imbalance, in.run.instructions[handler.first].origin.span,
                "'{}' may not return to its wrapper", handler.name)
        .help("'avrasm2gas lint' shows where its stack goes wrong");
  }
  for (const unsigned number : numbers) {
    if (!wrapper.empty() && number == numbers.front()) continue;
    code.add(".global __vector_{}", number);
    code.add(".type __vector_{}, @function", number);
    code.add(".set __vector_{}, {}", number, wrapper.empty() ? label : first);
  }
}

/// C's start-up code sends an interrupt without a handler here. Several modules may each define it.
void add_default_handler(Assembly& code) {
  code.comment("Interrupts without a handler return at once, as in the legacy table.");
  code.add(".pushsection .text.__vector_default, \"axG\", @progbits, __vector_default, comdat");
  Assembly body;
  body.add("reti");
  code.function("__vector_default", body);
  code.add(".popsection");
}

void add_table(Assembly& code, const Interrupts& in, const std::set<unsigned>& defined) {
  const abi::VectorTable& table = in.analysis.vector_table();
  unsigned count = table.vectors.back().number + 1;
  if (const eval::Symbol* size = in.run.find_symbol("INT_VECTORS_SIZE")) {
    count = std::max(count, std::min(static_cast<unsigned>(size->value), 512U) / table.slot_words);
  }
  code.comment("The table at address 0. C may handle any interrupt that the legacy code does not.");
  code.add(".pushsection .vectors, \"ax\", @progbits");
  code.add(".global __vectors");
  code.label("__vectors");
  const std::string_view jump = table.slot_words == 1 ? "rjmp" : "jmp";
  code.add("{} .Lreset", jump);
  for (unsigned number = 1; number < count; ++number) code.add("{} __vector_{}", jump, number);
  code.add(".popsection");
  for (unsigned number = 1; number < count; ++number) {
    if (defined.contains(number)) continue;
    const auto vector = std::ranges::find(table.vectors, number, &abi::Vector::number);
    code.add(".weak __vector_{}", number);
    code.add(".set __vector_{}, {}", number,
             vector == table.vectors.end() ? ".Lreset" : in.address_of(vector->handler));
  }
}

/// libgcc's loops and the constructors stand in `.init1` to `.init8`, so `__init` opens before them and
/// returns after them. Legacy reset code often clears all RAM, and `c_started` with it.
void add_reset(Assembly& code, const Interrupts& in) {
  const Wrappers& wrappers = in.wrappers;
  const avr::Device& device = in.run.device;
  code.comment("Reset: initialise C's data, then run the legacy reset routine.");
  code.label(".Lreset");
  code.add("clr r{}", wrappers.target.convention.zero);
  const std::int64_t top = device.ram_start + device.ram_bytes.value_or(0) - 1;
  code.add("ldi r31, lo8({:#x})", top);
  code.add("out {:#x}, r31", io_spl);
  if (top > 0xff) {
    code.add("ldi r31, hi8({:#x})", top);
    code.add("out {:#x}, r31", io_sph);
  }
  if (!wrappers.state.in_ram.empty()) code.call(store_state);
  code.call("__init");
  if (!wrappers.state.in_ram.empty()) code.call(load_state);
  code.jump(in.address_of(in.analysis.vector_table().vectors.front().handler));

  // Besides what C functions change, libgcc's loops use r15 to r17 and Y.
  const abi::Cells saved =
      wrappers.target.cells & (abi::Cells::range(15, 25) | abi::Cells::range(avr::y, avr::y + 1));
  code.label(start_c);
  code.push(saved);
  code.call("__init");
  code.pop(saved);
  code.add("ret");

  code.add(".pushsection .init0, \"ax\", @progbits");
  code.add(".global __init");
  code.label("__init");
  code.add("ldi r31, {:#x}", c_started_mark);
  code.add("sts {}, r31", c_started);
  code.add(".section .init9, \"ax\", @progbits");
  code.add("ret");
  code.add(".section .noinit, \"aw\", @nobits");
  code.line(fmt::format("{}:\t.skip 1", c_started));
  code.add(".popsection");
}

}  // namespace

std::vector<abi::Vector> handled_vectors(const abi::Analysis& analysis, const eval::Run& run) {
  const abi::VectorTable& table = analysis.vector_table();
  const auto is_exported = [&](abi::Address address) {
    const abi::Routine* routine = analysis.routine_at(address);
    return routine != nullptr && routine->exported;
  };
  std::vector<abi::Vector> vectors;
  for (const abi::Vector& vector : table.vectors) {
    const bool restarts = vector.handler == table.base || vector.handler == table.vectors.front().handler;
    if (vector.number == 0 || restarts || is_exported(vector.slot) || only_returns(vector, analysis, run))
      continue;
    vectors.push_back(vector);
  }
  return vectors;
}

void Interrupts::add_to(Assembly& code, Diagnostics& diagnostics) const {
  const std::vector<abi::Vector>& vectors = analysis.vector_table().vectors;
  const std::set<unsigned> in_c = read_c_vectors(*this, diagnostics);
  std::map<abi::Address, std::vector<unsigned>> numbers;
  std::set<unsigned> defined = in_c;
  for (const abi::Vector& vector : handled_vectors(analysis, run)) {
    if (defined.insert(vector.number).second) numbers[vector.handler].push_back(vector.number);
  }
  for (const auto& [address, list] : numbers) add_handler(code, *this, address, list, diagnostics);

  if (!options.legacy_startup) {
    const auto is_ignored = [&](const abi::Vector& vector) {
      return !defined.contains(vector.number) && only_returns(vector, analysis, run);
    };
    if (std::ranges::any_of(vectors, is_ignored)) add_default_handler(code);
  } else if (vectors.empty() || vectors.front().number != 0 || !run.device.ram_bytes) {
    diagnostics.report(Check::bad_declaration, {},
                       "legacy start-up needs code at the reset vector, and a device file");
  } else {
    add_table(code, *this, defined);
    add_reset(code, *this);
  }
}

}  // namespace avrasm::link
