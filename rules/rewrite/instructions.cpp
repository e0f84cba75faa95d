// Instructions. The mnemonics are the same; the operands differ by their role.
#include "rules/rewrite/placement.hpp"
#include "rules/rewrite/rules.hpp"

namespace avrasm::rewrite {
namespace {

using ast::Expr;
using ast::ExprKind;
using avr::Mnemonic;
using avr::Role;

int register_number(const Context& context, const Expr& operand) {
  if (operand.kind == ExprKind::reg) return operand.first->code;
  return operand.kind == ExprKind::name ? std::as_const(context.program).name(*operand.first).reg : -1;
}

GasExpr immediate(Context& context, const Expr& operand) {
  const GasExpr value = byte_operand(context, operand, false);
  const bool may_overflow = context.saw(Event::byte_masked) && value->kind != gas::Expr::Kind::modifier;
  return may_overflow ? context.nodes.wrap(gas::Expr::Kind::modifier, gas::ungrouped(value), "lo8") : value;
}

GasExpr operand_of(Context& context, const Expr& operand, Role role, std::uint32_t index) {
  context.is_measured = role == Role::bit || role == Role::four_bits;
  if (operand.kind == ExprKind::pair) return low_register(context, operand, index);
  if (avr::is_register(role))
    return operand.left == nullptr && operand.first->kind != ast::TokenKind::integer
               ? context.nodes.word(word_text(context, *operand.first))
               : number(context, operand);
  if (avr::is_pointer(role) && operand.kind == ExprKind::unary) return decremented(context, operand);
  if (role == Role::byte) return immediate(context, operand);
  if (avr::is_target(role)) return target_operand(context, operand, role);
  // AVRASM2 assembles `lpm r0, Z+1` as `lpm r0, Z+`.
  if (role == Role::z_pointer && operand.kind == ExprKind::displaced)
    return context.nodes.wrap(gas::Expr::Kind::increment, number(context, *operand.left));
  if (context.saw(Event::value_narrowed) && !avr::is_pointer(role))
    return context.helper(gas::Helper::signed32, {number(context, operand)});
  return role == Role::data_address ? word_operand(context, operand, false) : number(context, operand);
}

/// avr-as wants the mask of `cbr` at once, and from 0 to 255. `andi` with its complement takes anything.
void clear_bits(Context& context, const ast::Statement& statement) {
  const GasExpr mask =
      context.nodes.unary(ast::Op::complement, number(context, *statement.operands[1], Need::low_bits));
  context.write(statement, "andi",
                {operand_of(context, *statement.operands[0], Role::high_reg, 0),
                 context.nodes.wrap(gas::Expr::Kind::modifier, mask, "lo8")});
}

}  // namespace

GasExpr decremented(Context& context, const Expr& pointer) {
  return context.nodes.unary(pointer.op, context.nodes.word(word_text(context, pointer.tokens().back())));
}

GasExpr low_register(Context& context, const Expr& pair, std::optional<std::uint32_t> operand) {
  const int left = register_number(context, *pair.left);
  const int right = register_number(context, *pair.right);
  facts::Agreed<std::int64_t> low_first;
  if (operand && !context.item->copy && context.item->line->statement_count <= 2)
    low_first = context.program.seen.value(*context.item->line, Event::pair_order, *operand);
  if (low_first.conflicts() && (left < 0 || right < 0)) {
    return context.refuse(pair.tokens(),
                          "this pair is written high first in one use and low first in another",
                          "write each pair with its high register first");
  }
  const bool first = low_first.value().value_or(left >= 0 && left < right ? 1 : 0) != 0;
  return number(context, first ? *pair.left : *pair.right);
}

void instruction(Context& context, const ast::Statement& statement) {
  const avr::InstructionInfo& row = avr::info(statement.mnemonic());
  const bool reduced = context.program.runs[0].device.reduced_core();
  context.pc_offset = 2 * static_cast<int>(avr::size_in_words(row.mnemonic, reduced));
  const std::span<const Expr* const> operands = statement.operands;
  const bool complete = operands.size() == row.operand_count();
  if (operands.size() > 2 || context.segment != avr::Segment::code) {
    context.refuse(statement.tokens(), "it is not a valid instruction here", "");
    return;
  }
  if (reduced && row.feature == avr::Feature::displacement) {
    context.refuse(statement.tokens(),
                   "the reduced core has no such instruction; AVRASM2 assembles it by mistake",
                   "use ld or st", Check::avrasm2_defect);
  }
  if (row.mnemonic == Mnemonic::cbr && complete) {
    const bool is_plain = !context.saw(Event::byte_masked);
    if (!is_plain || context.units.mentions_address(*operands[1], *context.item, *context.scope))
      return clear_bits(context, statement);
    return context.write(statement, word_text(context, *statement.first),
                         {operand_of(context, *operands[0], Role::high_reg, 0),
                          number(context, *operands[1], Need::low_bits)});
  }
  std::array<GasExpr, 2> translated{};
  for (std::uint32_t i = 0; i < operands.size(); ++i)
    translated[i] = operand_of(context, *operands[i], complete ? row.roles[i] : Role::none, i);
  // `spm Z` is plain `spm`, which is the only way that avr-as spells it.
  const bool is_plain_spm =
      row.mnemonic == Mnemonic::spm && !operands.empty() && operands[0]->kind == ExprKind::pointer;
  context.write(statement, word_text(context, *statement.first),
                std::span(translated).first(is_plain_spm ? 0 : operands.size()));
}

}  // namespace avrasm::rewrite
