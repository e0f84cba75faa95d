// AVRASM2's functions inside a larger expression. avr-as's `lo8` and its kin must be a whole operand, so here
// they are masks; addresses.cpp writes the modifiers where it can.
#include "grammar/syntax/literals.hpp"
#include "rules/rewrite/rules.hpp"

namespace avrasm::rewrite {
namespace {

using ast::Function;
using ast::Op;

GasExpr bits(Context& context, const ast::Expr& argument, int shift, std::int64_t mask) {
  gas::Nodes& nodes = context.nodes;
  GasExpr value = number(context, argument, shift < 16 ? Need::low_bits : Need::exact);
  if (value->kind == gas::Expr::Kind::binary) value = nodes.group(value);
  return nodes.masked(
      shift == 0 ? value : nodes.group(nodes.binary(value, Op::shift_right, nodes.number(shift))), mask);
}

/// The string comes from a parameter or a `#define`, so avr-as must count its bytes.
GasExpr measured_length(Context& context, const ast::Expr& text) {
  if (text.kind != ast::ExprKind::parameter && !context.program.is_string(text, *context.scope)) {
    return context.refuse(text.tokens(), "strlen takes a string", "");
  }
  context.needs.string_length = true;
  // The prefix keeps cpp from expanding a #define name in it.
  const std::string_view length =
      context.text(".Llength_{}", text.first->text().substr(text.kind == ast::ExprKind::parameter ? 1 : 0));
  context.rows.above({".strlen ", length, ", ", string_operand(context, text)});
  return context.nodes.word(length);
}

}  // namespace

GasExpr function(Context& context, const ast::Expr& call, Need need) {
  gas::Nodes& nodes = context.nodes;
  const ast::Expr& argument = ast::ungrouped(*call.left);
  switch (call.function()) {
    case Function::low:
    case Function::byte1: return bits(context, argument, 0, 0xff);
    case Function::high:
    case Function::byte2: return bits(context, argument, 8, 0xff);
    case Function::byte3: return bits(context, argument, 16, 0xff);
    case Function::byte4: return bits(context, argument, 24, 0xff);
    case Function::lwrd: return bits(context, argument, 0, 0xffff);
    case Function::hwrd: return bits(context, argument, 16, 0xffff);
    case Function::page: return bits(context, argument, 16, 0x3f);
    case Function::exp2: {
      const GasExpr count = number(context, argument);
      return nodes.binary(nodes.number(1), Op::shift_left,
                          context.saw(Event::count_wrapped) ? nodes.masked(count, 31) : count);
    }
    case Function::log2: return context.helper(gas::Helper::log2, {number(context, argument)});
    case Function::abs: return context.helper(gas::Helper::abs, {number(context, argument)});
    case Function::int_: {
      const GasExpr value = number(context, argument, need == Need::truth ? Need::exact : need);
      return value->kind == gas::Expr::Kind::word ? value : nodes.group(value);
    }
    case Function::defined: return is_defined(context, argument);
    case Function::strlen:
      if (argument.kind != ast::ExprKind::string) return measured_length(context, argument);
      context.compromise(Compromise::Kind::folded, "avr-as has no strlen");
      context.folded = true;
      return nodes.number(static_cast<std::int64_t>(ast::string_length(argument.tokens())));
    default: return truncated(context, call);
  }
}

}  // namespace avrasm::rewrite
