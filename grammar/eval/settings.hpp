// What options and `#pragma` lines set: the device, its instructions, and how strict the checks are.
#pragma once

#include <map>

#include "grammar/eval/context.hpp"

namespace avrasm::eval {

class Settings {
 public:
  explicit Settings(Context& context);

  /// `#pragma AVRPART` describes the device for the whole program, so it acts only while the text is read.
  /// The others act again in the last pass, which starts with what the reading left.
  void apply_pragma(const ast::Line& line, bool reading);

  [[nodiscard]] bool supports(const avr::Instruction& instruction) const;

  ByteRange byte_range;
  Strictness unsupported;
  Strictness overlap;

 private:
  bool apply_part(ast::Tokens words);
  bool apply_check(ast::Tokens words);
  void set_core(std::string_view core);
  void set_support(ast::Tokens list, bool supported);

  Context& context_;
  std::optional<avr::Features> features_;
  std::map<std::pair<avr::Mnemonic, avr::Feature>, bool> exceptions_;
};

/// The value of `#pragma AVRPART MEMORY INT_SRAM START_ADDR n`, if `line` is that.
std::optional<std::int64_t> ram_start_of(const ast::Line& line);

}  // namespace avrasm::eval
