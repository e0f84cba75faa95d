// What each name is called in the output. avr-as minds letter case, so each name gets one spelling: that of
// its definition. A name changes only where cpp or avr-as would take it for something else.
#pragma once

#include <map>
#include <string>
#include <utility>

#include "rules/facts/program.hpp"
#include "rules/gas/vocabulary.hpp"

namespace avrasm::rewrite {

class Spellings {
 public:
  explicit Spellings(facts::Program& program);

  [[nodiscard]] std::string_view symbol(const ast::Token& word) const {
    return symbol(program_.tree.names().name_of(word));
  }
  [[nodiscard]] std::string_view symbol(ast::NameId id) const {
    if (const auto found = renamed_symbols_.find(id); found != renamed_symbols_.end()) return found->second;
    const bool is_declared = id < program_.names.size() && program_.names[id].kinds != 0;
    return program_.tree.names()[is_declared ? program_.names[id].spelling : id].text;
  }
  [[nodiscard]] std::string_view define(const ast::Token& word) const;
  [[nodiscard]] std::string parameter(const facts::Signature& signature, std::size_t index) const;
  [[nodiscard]] std::string_view helper(gas::Helper which) const {
    return helpers_[static_cast<std::size_t>(which)];
  }

  void rename(const ast::Token& word, std::string text) {
    renamed_symbols_[program_.tree.names().name_of(word)] = std::move(text);
  }
  /// `wanted`, with as many underscores as it takes to differ from every word of the program.
  [[nodiscard]] std::string unused(std::string wanted) const;

  /// Whether `.def` becomes `#define`. Else it becomes `.set`, which follows `.if`, macros and rebinding.
  [[nodiscard]] bool aliases_are_defines() const { return aliases_are_defines_; }
  /// `XL` to `ZH` with their usual registers, which avr-as knows by itself.
  [[nodiscard]] bool is_standard_half(const ast::Token& word) const;
  /// The program's words that avr-gcc may predefine.
  [[nodiscard]] const std::vector<std::string_view>& predefined() const { return predefined_; }
  [[nodiscard]] std::vector<std::string> function_macros() const;

 private:
  [[nodiscard]] std::string substitute_for(std::string_view name) const;
  [[nodiscard]] bool has_macro_part(std::string_view name) const;
  void choose_alias_style();
  [[nodiscard]] bool can_be_define(const ast::Token& alias, const facts::Item& item) const;

  facts::Program& program_;
  std::map<ast::NameId, std::string> renamed_symbols_;
  std::map<ast::SpellingId, std::string> renamed_defines_;
  std::vector<std::string> helpers_;
  std::vector<std::string_view> predefined_;
  bool aliases_are_defines_ = true;
};

}  // namespace avrasm::rewrite
