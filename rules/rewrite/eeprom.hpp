// EEPROM, for whole firmware: one section if it has no gaps. Else each block is a section that the command
// line places, because a gap must stay out of the HEX file.
#pragma once

#include <set>

#include "rules/rewrite/placement.hpp"

namespace avrasm::rewrite {

class Eeprom {
 public:
  explicit Eeprom(const facts::Program& program);

  void adapt(const facts::Units& units) { is_absolute_ |= units.becomes_number(Unit::eeprom); }
  [[nodiscard]] bool is_used() const { return is_used_; }
  [[nodiscard]] Unit unit() const { return is_absolute_ || has_gaps_ ? Unit::number : Unit::eeprom; }
  [[nodiscard]] std::string_view resume() const {
    return has_gaps_ ? ".ee_resume" : R"(.section .eeprom, "aw", @progbits)";
  }
  [[nodiscard]] std::string_view origin() const { return has_gaps_ ? ".ee_origin" : ".org"; }

  void write_start(Context& context) const;
  void write_end(Context& context) const;
  void add_flags(std::vector<std::string>& flags) const;

 private:
  void study(const eval::Run& run);

  bool is_used_ = false;
  bool is_absolute_ = false;
  bool has_gaps_ = false;
  std::set<std::uint32_t> starts_;
};

}  // namespace avrasm::rewrite
