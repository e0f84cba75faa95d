// Instructions to words and back. Decoding guesses the operands and lets `encode` confirm the guess,
// so only the positions of the fields are stated twice.
#include <fmt/core.h>

#include "grammar/avr/instruction.hpp"

namespace avrasm::avr {
namespace {

using M = Mnemonic;

unsigned register_field(Role role, unsigned number, bool second) {
  switch (role) {
    case Role::high_reg: number &= 15U; break;
    case Role::mul_reg: number &= 7U; break;
    case Role::pair: number /= 2; break;
    case Role::high_pair: number = (number / 2) & 3U; break;
    default: break;
  }
  return second ? (number & 15U) | ((number & 16U) << 5U) : number << 4U;
}

unsigned pointer_field(const Instruction& i) {
  const unsigned which = i.pointer == x ? 12 : i.pointer == y ? 8 : 0;
  const auto step = static_cast<unsigned>(i.step);
  return which | step | (step != 0 || i.pointer == x ? 0x1000U : 0U);
}

unsigned value_field(Role role, const Instruction& i, std::int32_t address) {
  const auto k = static_cast<unsigned>(i.k);
  const unsigned distance = k - static_cast<unsigned>(address) - 1;
  switch (role) {
    case Role::byte: return (k & 0x0fU) | ((k & 0xf0U) << 4U);
    case Role::six_bits: return (k & 0x0fU) | ((k & 0x30U) << 2U);
    case Role::four_bits: return k << 4U;
    case Role::port: return (k & 0x0fU) | ((k & 0x30U) << 5U);
    case Role::low_port: return k << 3U;
    case Role::bit: return i.mnemonic == M::bset || i.mnemonic == M::bclr ? unsigned{i.bit} << 4U : i.bit;
    case Role::branch: return (distance & 0x7fU) << 3U;
    case Role::relative: return distance & 0xfffU;
    case Role::absolute: return ((k >> 16U) & 1U) | (((k >> 17U) & 31U) << 4U);
    case Role::pointer: return pointer_field(i);
    case Role::displaced: return pointer_field(i) | (k & 7U) | ((k & 0x18U) << 7U) | ((k & 0x20U) << 8U);
    default: return 0;
  }
}

/// The forms whose opcode is not the table's with the operands filled in.
std::optional<unsigned> irregular(const Instruction& i) {
  const unsigned step = i.step == Step::post_increment ? 1 : 0;
  const unsigned d = unsigned{i.d} << 4U;
  const auto k = static_cast<unsigned>(i.k);
  switch (i.mnemonic) {
    case M::lpm: return i.pointer == 0 ? info(M::lpm).opcode : 0x9004U | d | step;
    case M::elpm: return i.pointer == 0 ? info(M::elpm).opcode : 0x9006U | d | step;
    case M::spm: return info(M::spm).opcode | (step << 4U);
    case M::lds:
    case M::sts:
      if (i.words == 2) return std::nullopt;
      return (i.mnemonic == M::lds ? 0xa000U : 0xa800U) | (d & 0xf0U) | (k & 0x0fU) | ((k & 0x30U) << 5U) |
             ((k & 0x40U) << 2U);
    default: return std::nullopt;
  }
}

std::int32_t sign_extend(unsigned value, unsigned bits) {
  const unsigned sign = 1U << (bits - 1);
  return static_cast<std::int32_t>(((value & (2 * sign - 1)) ^ sign) - sign);
}

Register guess_register(Role role, unsigned word, bool second) {
  const unsigned field = second ? (word & 15U) | ((word >> 5U) & 16U) : (word >> 4U) & 31U;
  switch (role) {
    case Role::high_reg: return static_cast<Register>(16 + (field & 15U));
    case Role::mul_reg: return static_cast<Register>(16 + (field & 7U));
    case Role::pair: return static_cast<Register>(2 * (field & 15U));
    case Role::high_pair: return static_cast<Register>(24 + 2 * (field & 3U));
    default: return static_cast<Register>(field);
  }
}

void guess_value(Role role, std::array<std::uint16_t, 2> words, std::int32_t address, Instruction& i) {
  const unsigned w = words[0];
  unsigned k = 0;
  switch (role) {
    case Role::bit: i.bit = (i.mnemonic == M::bset || i.mnemonic == M::bclr ? w >> 4U : w) & 7U; return;
    case Role::branch: i.k = address + 1 + sign_extend(w >> 3U, 7); return;
    case Role::relative: i.k = address + 1 + sign_extend(w, 12); return;
    case Role::byte: k = (w & 0x0fU) | ((w >> 4U) & 0xf0U); break;
    case Role::six_bits: k = (w & 0x0fU) | ((w >> 2U) & 0x30U); break;
    case Role::four_bits: k = (w >> 4U) & 15U; break;
    case Role::port: k = (w & 0x0fU) | ((w >> 5U) & 0x30U); break;
    case Role::low_port: k = (w >> 3U) & 31U; break;
    case Role::absolute: k = words[1] | ((w & 1U) << 16U) | (((w >> 4U) & 31U) << 17U); break;
    case Role::data_address:
      k = i.words == 2 ? words[1] : (w & 0x0fU) | ((w >> 5U) & 0x30U) | ((w & 0x100U) != 0 ? 0x40U : 0x80U);
      break;
    case Role::pointer:
      i.pointer = (w & 12U) == 12 ? x : (w & 8U) != 0 ? y : z;
      i.step = static_cast<Step>((w & 3U) % 3);
      return;
    case Role::displaced:
      i.pointer = (w & 8U) != 0 ? y : z;
      k = (w & 7U) | ((w >> 7U) & 0x18U) | ((w >> 8U) & 0x20U);
      break;
    case Role::z_pointer:
      i.pointer = z;
      if (info(i.mnemonic).feature != Feature::rmw)
        i.step = static_cast<Step>((i.mnemonic == M::spm ? w >> 4U : w) & 1U);
      return;
    default: return;
  }
  i.k = static_cast<std::int32_t>(k);
}

std::string operand_text(Role role, const Instruction& i, bool second) {
  if (is_register(role)) return fmt::format("r{}", second ? i.r : i.d);
  if (role == Role::bit) return std::to_string(i.bit);
  if (!is_pointer(role)) return fmt::format("{:#x}", i.k);
  const char letter = static_cast<char>('X' + (i.pointer - x) / 2);
  if (role == Role::displaced) return fmt::format("{}+{}", letter, i.k);
  return fmt::format("{}{}{}", i.step == Step::pre_decrement ? "-" : "", letter,
                     i.step == Step::post_increment ? "+" : "");
}

}  // namespace

std::array<std::uint16_t, 2> encode(const Instruction& instruction, std::int32_t word_address) {
  std::optional<unsigned> word = irregular(instruction);
  if (!word) {
    const Instruction i = canonical(instruction);
    const InstructionInfo& row = info(i.mnemonic);
    word = row.opcode;
    for (unsigned n = 0; n < 2; ++n) {
      const bool second = n == 1 && is_register(row.roles[0]);
      *word |= is_register(row.roles[n]) ? register_field(row.roles[n], second ? i.r : i.d, second)
                                         : value_field(row.roles[n], i, word_address);
    }
  }
  return {static_cast<std::uint16_t>(*word), static_cast<std::uint16_t>(instruction.k)};
}

std::optional<Instruction> decode(std::array<std::uint16_t, 2> words, std::int32_t word_address,
                                  bool reduced_core) {
  for (const InstructionInfo& row : all_instructions()) {
    Instruction i{row.mnemonic};
    i.words = static_cast<std::uint8_t>(size_in_words(row.mnemonic, reduced_core));
    if (row.may_stand_alone() && row.opcode == words[0]) return i;
    const bool short_form = reduced_core && (row.mnemonic == M::lds || row.mnemonic == M::sts);
    for (unsigned n = 0; n < 2; ++n) {
      const bool second = n == 1 && is_register(row.roles[0]);
      if (is_register(row.roles[n])) {
        (second ? i.r : i.d) = guess_register(short_form ? Role::high_reg : row.roles[n], words[0], second);
      } else {
        guess_value(row.roles[n], words, word_address, i);
      }
    }
    if (encode(i, word_address)[0] == words[0]) return i;
  }
  return std::nullopt;
}

std::string to_string(const Instruction& instruction) {
  const InstructionInfo& row = info(instruction.mnemonic);
  std::string text(row.name);
  if (row.may_stand_alone() && instruction.pointer == 0) return text;
  for (unsigned n = 0; n < row.operand_count(); ++n) {
    text += n == 0 ? " " : ", ";
    text += operand_text(row.roles[n], instruction, n == 1 && is_register(row.roles[0]));
  }
  return text;
}

}  // namespace avrasm::avr
