// What AVRASM2 knows of the target. `.device` gives only the name; `#pragma AVRPART` lines give the rest.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "grammar/avr/instruction.hpp"

namespace avrasm::avr {

enum class Segment : std::uint8_t { code, data, eeprom };

constexpr std::size_t index(Segment segment) { return static_cast<std::size_t>(segment); }

/// A bit per `Segment`.
using Segments = std::uint8_t;
constexpr Segments bit(Segment segment) { return static_cast<Segments>(1U << index(segment)); }

/// A bit per `Feature`.
using Features = std::uint32_t;
constexpr Features bit(Feature feature) { return 1U << static_cast<unsigned>(feature); }

struct Device {
  std::string name;  ///< Empty when the program names none.
  std::string core;  ///< Such as `V2E`; empty when the program names none.
  std::optional<std::int64_t> flash_bytes;
  std::optional<std::int64_t> eeprom_bytes;
  std::optional<std::int64_t> ram_bytes;
  std::int64_t ram_start = 0x60;

  /// ATtiny4 to ATtiny40: registers r16 to r31 only, and one-word `lds`.
  [[nodiscard]] bool reduced_core() const { return core.starts_with("AVR8L"); }
};

/// Empty for a core that AVRASM2 does not know, where it checks nothing.
std::optional<Features> core_features(std::string_view core);

}  // namespace avrasm::avr
