// The AVR's 8-bit arithmetic and logic, on known operands.
#pragma once

#include <cstdint>

#include "grammar/avr/instruction.hpp"

namespace avrasm::abi {

struct Folded {
  std::uint8_t result = 0;
  /// C, Z, N, V and S, for an instruction that writes them. Z tells only of this byte.
  std::uint8_t flags = 0;
};

/// The mnemonic is canonical. `b` is ignored by instructions with one operand.
Folded fold(avr::Mnemonic mnemonic, unsigned a, unsigned b, bool carry);

}  // namespace avrasm::abi
