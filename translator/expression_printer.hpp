// Expressions as text, with the parentheses that avr-as needs.
#pragma once

#include "rules/gas/expr.hpp"
#include "translator/text_buffer.hpp"

namespace avrasm {

void print(const gas::Expr& expr, TextBuffer& out);

}  // namespace avrasm
