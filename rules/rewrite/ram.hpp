// RAM, for whole firmware: a `.bss` section if that gives the same addresses. Else it is `.struct`, where
// labels are plain numbers.
#pragma once

#include "rules/rewrite/placement.hpp"

namespace avrasm::rewrite {

class Ram {
 public:
  Ram(const facts::Program& program, std::span<const gas::Mcu> mcus);

  void adapt(const facts::Units& units) { is_absolute_ |= units.becomes_number(Unit::ram); }
  [[nodiscard]] Unit unit() const { return is_absolute_ ? Unit::number : Unit::ram; }
  [[nodiscard]] std::string_view resume() const { return is_absolute_ ? ".struct .Lram" : ".section .bss"; }
  /// Whether `.Lram` must be updated on leaving the segment, as `.struct` does not remember its address.
  [[nodiscard]] bool must_remember() const;

  void pragma(Context& context) const;
  void write_start(Context& context, FileId main_file) const;

 private:
  void study_statements();
  void study_pragmas(const facts::File& file);

  const facts::Program& program_;
  bool is_absolute_ = false;
  bool start_is_late_ = false;  ///< The pragma that sets it cannot act where it stands.
  unsigned entries_ = 0;        ///< How often `.dseg` may be reached: 0, 1, or more.
};

}  // namespace avrasm::rewrite
