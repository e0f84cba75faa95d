// Translates a module, links it with C or C++, and runs the result in simavr.
#pragma once

#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

#include "tests/support/sandbox.hpp"

namespace avrasm::test {

using Words = std::vector<std::string>;

struct Chip {
  std::string mcu;
  std::string device_file;
  std::uint16_t port_b = 0;  ///< Its data address.
};

inline std::ostream& operator<<(std::ostream& stream, const Chip& chip) { return stream << chip.mcu; }

inline const Chip atmega328p{"atmega328p", "m328Pdef.inc", 0x25};
inline const Chip atmega2560{"atmega2560", "m2560def.inc", 0x25};
inline const Chip atmega8{"atmega8", "m8def.inc", 0x38};
inline const std::vector<Chip> chips{atmega328p, atmega2560, atmega8};

struct Simulation {
  /// What `main` returned. Negative if the program crashed or was stopped.
  int status = -1;
  std::vector<std::uint8_t> port_b;  ///< Each value written.
};

/// A test's C gets this before its own text. `CHECK` makes `main` return the number of its line.
/// `START_TIMER` makes timer 0 overflow every 256 cycles.
extern const std::string_view c_prelude;

/// C and C++, each at -O0, at -Os with relaxation and garbage collection, and at -O2 with -flto.
/// The last word makes the files that follow it C or C++.
const std::vector<Words>& compilations();

class Bench : public Sandbox {
 public:
  explicit Bench(Chip chip) : chip_(std::move(chip)) {}

  /// Runs `translate --module` on legacy.asm. It writes legacy.S, legacy.h and the flags for C.
  [[nodiscard]] ToolResult translate(const Words& options) const;
  /// Writes legacy.asm first.
  [[nodiscard]] ToolResult translate(std::string_view source, const Words& options) const;
  /// Runs avr-gcc to make program.elf, with warnings as errors.
  [[nodiscard]] ToolResult link(const Words& arguments) const;
  /// Runs program.elf until it exits, or has written `writes` values to port B.
  [[nodiscard]] Simulation simulate(std::size_t writes = 10'000) const;

  /// Links the module with this text in each way, and expects `main` to return 0.
  void expect_success(std::string_view c_source, const Words& inputs = {"legacy.o"},
                      const std::vector<Words>& ways = compilations()) const;

  [[nodiscard]] const Chip& chip() const { return chip_; }

 private:
  Chip chip_;
};

Words operator+(Words first, const Words& second);

}  // namespace avrasm::test
