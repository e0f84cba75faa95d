// Who owns reset and the vectors. Either way the legacy table stays in the module as plain code, and the
// table that the device uses leads to the handlers that it names.
#pragma once

#include <functional>

#include "rules/link/wrappers.hpp"

namespace avrasm::link {

/// An avr-as expression for a word address of the program.
using AddressOf = std::function<std::string(abi::Address)>;

struct Interrupts {
  const Options& options;
  const Interface& interface;
  const abi::Analysis& analysis;
  const eval::Run& run;
  const Wrappers& wrappers;
  AddressOf address_of;

  /// Defines `__vector_N` for each handler. Under legacy start-up it adds the table and the reset code.
  void add_to(Assembly& code, Diagnostics& diagnostics) const;
};

/// The vectors that lead to a handler with work to do: no lone `reti`, no restart, and no export.
std::vector<abi::Vector> handled_vectors(const abi::Analysis& analysis, const eval::Run& run);

}  // namespace avrasm::link
