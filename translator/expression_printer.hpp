// Expressions as text, with the parentheses that avr-as needs.
#pragma once

#include <string>

#include "rules/gas/expr.hpp"

namespace avrasm {

void print(const gas::Expr& expr, std::string& out);

}  // namespace avrasm
