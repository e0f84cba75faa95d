// Tokens to statements. The same grammar reads source lines, macro bodies with their parameters, and the
// result of every substitution.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "grammar/source/arena.hpp"
#include "grammar/syntax/ast.hpp"

namespace avrasm::ast {

struct SyntaxError {
  Tokens place;               ///< One token, or none at the end of the line.
  std::string_view expected;  ///< Such as "an expression".
  bool past_limit = false;
};

/// The tokens given to a parser must outlive its results.
class Parser {
 public:
  explicit Parser(Arena& arena) : arena_(arena) {}

  /// Empty after a syntax error.
  std::optional<Statements> statements(Tokens tokens);
  /// An expression, string, register, pair or pointer form that takes all the tokens; else null.
  const Expr* operand(Tokens tokens);
  /// Why the last call failed.
  [[nodiscard]] const SyntaxError& error() const { return error_; }

 private:
  friend struct Builder;

  Arena& arena_;
  SyntaxError error_;
  std::vector<const Expr*> stack_;
  std::vector<Statement> statements_;
};

/// Splits at the commas outside parentheses. No tokens give no parts.
std::vector<Tokens> split_at_commas(Tokens tokens);

}  // namespace avrasm::ast
