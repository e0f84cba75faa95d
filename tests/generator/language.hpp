// The patterns of single AVRASM2 lines. Each is valid whatever values its symbols have.
#pragma once

#include <string_view>

#include "tests/generator/patterns.hpp"

namespace avrasm::test {

struct Target {
  std::string_view device_file;  ///< Empty for a program that names no device.
  std::size_t boot_address = 0;  ///< In words; where a program may start instead of 0.
  bool has_jmp = true;
  bool reduced_core = false;
};

/// The program's generator adds its names to these pools:
/// - `any`: what an operand may use; `above`: what `.equ` may use; `early`: what `.if` and `.org` may use;
/// - `label`, `ram`, `high` and `reg`: code labels, RAM labels, and registers from r16 and from r0.
Patterns make_language(Random& random, const Target& target);

}  // namespace avrasm::test
