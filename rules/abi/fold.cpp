#include "rules/abi/fold.hpp"

namespace avrasm::abi {
namespace {

using avr::Mnemonic;

Folded with_flags(unsigned result, bool carry, bool overflow) {
  namespace flag = avr::flag;
  const auto byte = static_cast<std::uint8_t>(result);
  const bool negative = byte >= 0x80;
  return {byte, static_cast<std::uint8_t>((carry ? flag::c : 0) | (byte == 0 ? flag::z : 0) |
                                          (negative ? flag::n : 0) | (overflow ? flag::v : 0) |
                                          (negative != overflow ? flag::s : 0))};
}

Folded add(unsigned a, unsigned b, unsigned carry) {
  const unsigned sum = a + b + carry;
  return with_flags(sum, sum > 0xff, (~(a ^ b) & (a ^ sum) & 0x80U) != 0);
}

Folded subtract(unsigned a, unsigned b, unsigned borrow) {
  const unsigned difference = a - b - borrow;
  return with_flags(difference, a < b + borrow, ((a ^ b) & (a ^ difference) & 0x80U) != 0);
}

Folded shift_right(unsigned a, bool top_bit) {
  const bool carry = (a & 1U) != 0;
  return with_flags(a >> 1U | (top_bit ? 0x80U : 0), carry, carry != top_bit);
}

}  // namespace

Folded fold(Mnemonic mnemonic, unsigned a, unsigned b, bool carry) {
  switch (mnemonic) {
    case Mnemonic::add: return add(a, b, 0);
    case Mnemonic::adc: return add(a, b, carry ? 1 : 0);
    case Mnemonic::inc: return add(a, 1, 0);
    case Mnemonic::dec: return subtract(a, 1, 0);
    case Mnemonic::neg: return subtract(0, a, 0);
    case Mnemonic::sbc:
    case Mnemonic::sbci:
    case Mnemonic::cpc: return subtract(a, b, carry ? 1 : 0);
    case Mnemonic::and_:
    case Mnemonic::andi: return with_flags(a & b, false, false);
    case Mnemonic::or_:
    case Mnemonic::ori: return with_flags(a | b, false, false);
    case Mnemonic::eor: return with_flags(a ^ b, false, false);
    case Mnemonic::com: return with_flags(~a, true, false);
    case Mnemonic::swap: return with_flags(a << 4U | a >> 4U, false, false);
    case Mnemonic::lsr: return shift_right(a, false);
    case Mnemonic::ror: return shift_right(a, carry);
    case Mnemonic::asr: return shift_right(a, a >= 0x80);
    default: return subtract(a, b, 0);
  }
}

}  // namespace avrasm::abi
