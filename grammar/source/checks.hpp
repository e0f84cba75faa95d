// Every check that the tool can report. checks.cpp holds the one table that describes them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace avrasm {

enum class Severity : std::uint8_t { note, warning, error };

enum class Check : std::uint8_t {
  // Reading the source as AVRASM2 does.
  syntax,
  encoding,
  unterminated,
  unbalanced,
  undefined_name,
  forward_reference,
  redefinition,
  reserved_name,
  bad_operand,
  out_of_range,
  arithmetic,
  unsupported_instruction,
  wrong_segment,
  overlap,
  memory_exceeded,
  macro_argument,
  include_not_found,
  outdated_device_file,
  user_message,
  unknown_pragma,
  avrasm2_defect,
  limit,
  // Translating it.
  untranslatable,
  // The avr-gcc ABI.
  r1_not_zero,
  call_saved_clobbered,
  stack_imbalance,
  isr_register_clobbered,
  isr_sreg_clobbered,
  isr_assumes_r1_zero,
  isr_wrong_return,
  r1_not_zero_at_call,
  clobbered_by_call,
  eind_changed,
  cannot_tell,
  // Linking with C.
  bad_declaration,
  cannot_move,
  cannot_replace,
  lasting_register,
  fixed_ram,
  // Projects and verification.
  bad_project,
  mismatch,
};

struct CheckInfo {
  Check check;
  std::string_view name;
  Severity severity;  ///< The usual one; an AVRASM2 option can lower it.
  std::string_view summary;
  std::string_view explanation;
};

std::span<const CheckInfo> all_checks();
const CheckInfo& info(Check check);
std::optional<Check> find_check(std::string_view name);

constexpr bool is_abi_rule(Check check) { return check >= Check::r1_not_zero && check <= Check::cannot_tell; }

}  // namespace avrasm
