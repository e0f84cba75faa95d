#include "grammar/avr/device.hpp"

#include "grammar/source/text.hpp"

namespace avrasm::avr {

std::optional<Features> core_features(std::string_view core) {
  using F = Feature;
  constexpr Features v0 = bit(F::base);
  constexpr Features v0e = v0 | bit(F::lpm);
  constexpr Features v1 = v0e | bit(F::sram) | bit(F::displacement) | bit(F::adiw);
  constexpr Features v2 =
      v1 | bit(F::jmp) | bit(F::movw) | bit(F::break_) | bit(F::lpm_z) | bit(F::elpm) | bit(F::spm);
  constexpr Features v2e = v2 | bit(F::mul) | bit(F::lpm_z_plus) | bit(F::elpm_z);
  constexpr Features v3 = v2e | bit(F::eijmp);
  constexpr Features v3x = v3 | bit(F::des) | bit(F::spm_z);
  // AVRASM2 lets `ldd` pass on the reduced core, which has none.
  constexpr Features reduced = v0 | bit(F::sram) | bit(F::displacement) | bit(F::break_);
  constexpr std::pair<std::string_view, Features> cores[] = {
      {"V0", v0},          {"V0E", v0e}, {"V1", v1},   {"V2", v2},
      {"V2E", v2e},        {"V3", v3},   {"V3X", v3x}, {"V3XJ", v3x | bit(F::rmw)},
      {"AVR8L_0", reduced}};
  for (const auto& [name, features] : cores) {
    if (equal_ignoring_case(name, core)) return features;
  }
  return std::nullopt;
}

}  // namespace avrasm::avr
