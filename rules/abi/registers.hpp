// Sets of the things that a calling convention speaks of, and the roles that avr-gcc gives them.
#pragma once

#include <bit>
#include <cstdint>
#include <string>

#include "grammar/avr/instruction.hpp"

namespace avrasm::abi {

/// 0 to 31 are r0 to r31, 32 to 39 the bits of SREG, and the rest the registers of extended addressing.
using Cell = std::uint8_t;

namespace cell {
constexpr Cell c = 32, z = 33, n = 34, v = 35, s = 36, h = 37, t = 38, i = 39;
constexpr Cell rampd = 40, rampx = 41, rampy = 42, rampz = 43, eind = 44;
constexpr Cell count = 45;
}  // namespace cell

/// A set of cells. A loop over it gives them in rising order.
struct Cells {
  std::uint64_t bits = 0;

  static constexpr Cells of(unsigned one) { return {std::uint64_t{1} << one}; }
  /// Both ends belong to it.
  static constexpr Cells range(unsigned first, unsigned last) {
    return {(std::uint64_t{2} << last) - (std::uint64_t{1} << first)};
  }
  /// From a bit per register and the bits of `avr::flag`.
  static constexpr Cells from(std::uint32_t registers, std::uint8_t flags = 0) {
    return {registers | std::uint64_t{flags} << cell::c};
  }

  [[nodiscard]] constexpr bool has(unsigned one) const { return (bits >> one & 1U) != 0; }
  [[nodiscard]] constexpr bool empty() const { return bits == 0; }
  /// A bit per register.
  [[nodiscard]] constexpr std::uint32_t registers() const { return static_cast<std::uint32_t>(bits); }
  /// The bits of `avr::flag`.
  [[nodiscard]] constexpr std::uint8_t flags() const { return static_cast<std::uint8_t>(bits >> cell::c); }

  friend constexpr Cells operator|(Cells a, Cells b) { return {a.bits | b.bits}; }
  friend constexpr Cells operator&(Cells a, Cells b) { return {a.bits & b.bits}; }
  friend constexpr Cells operator-(Cells a, Cells b) { return {a.bits & ~b.bits}; }
  constexpr Cells& operator|=(Cells other) { return *this = *this | other; }
  constexpr Cells& operator&=(Cells other) { return *this = *this & other; }
  constexpr Cells& operator-=(Cells other) { return *this = *this - other; }
  friend constexpr bool operator==(Cells, Cells) = default;

  struct Iterator {
    std::uint64_t rest;
    constexpr Cell operator*() const { return static_cast<Cell>(std::countr_zero(rest)); }
    constexpr void operator++() { rest &= rest - 1; }
    friend constexpr bool operator==(Iterator, Iterator) = default;
  };
  [[nodiscard]] constexpr Iterator begin() const { return {bits}; }
  [[nodiscard]] static constexpr Iterator end() { return {0}; }
};

constexpr Cells all_registers = Cells::range(0, 31);
/// Without I, which is outside every contract.
constexpr Cells all_flags = Cells::range(cell::c, cell::t);
constexpr Cells all_cells = Cells::range(0, cell::count - 1) - Cells::of(cell::i);

/// `r16`, `C` or `RAMPZ`.
std::string name_of(Cell one);
/// `r2-r5, r16, C`.
std::string to_string(Cells cells);

/// The roles of the registers in compiled code.
struct Convention {
  avr::Register scratch;
  avr::Register zero;
  Cells call_saved;
  Cells call_used;  ///< Without `scratch`.
  Cells arguments;
  Cells results;
};

constexpr Convention convention(bool reduced_core) {
  constexpr Cells y = Cells::range(28, 29);
  constexpr Cells z = Cells::range(30, 31);
  if (reduced_core) {
    return {16,
            17,
            Cells::range(18, 19) | y,
            Cells::range(20, 27) | z,
            Cells::range(20, 25),
            Cells::range(22, 25)};
  }
  return {0, 1, Cells::range(2, 17) | y, Cells::range(18, 27) | z, Cells::range(8, 25), Cells::range(18, 25)};
}

}  // namespace avrasm::abi
