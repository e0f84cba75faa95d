// Hands each directive to its rule. Those that avr-as has no use for stay as comments.
#include "rules/rewrite/placement.hpp"
#include "rules/rewrite/rules.hpp"

namespace avrasm::rewrite {

using ast::Directive;

void directive(Context& context, const ast::Statement& statement) {
  const Directive which = statement.directive();
  if (ast::is_data(which)) return data(context, statement);
  switch (which) {
    case Directive::equ:
    case Directive::set: return assignment(context, statement);
    case Directive::def: return alias(context, statement);
    case Directive::undef: return remove_alias(context, statement);
    case Directive::macro: return macro_header(context, statement);
    case Directive::endm: return context.rows.add(".endm");
    case Directive::include: return include(context);
    case Directive::org:
      require_one_segment(context, statement);
      return context.placement.origin(context, statement);
    case Directive::byte:
      require_one_segment(context, statement);
      context.is_measured = true;
      return context.placement.reserve(context, statement, number(context, *statement.operands[0]));
    case Directive::cseg:
    case Directive::dseg:
    case Directive::eseg:
      return context.placement.switch_to(context, statement,
                                         facts::segment_after(context.program, statement, context.segment));
    case Directive::list: return context.rows.add(".list");
    case Directive::nolist: return context.rows.add(".nolist");
    case Directive::message:
    case Directive::warning:
    case Directive::error:
      return context.write(statement,
                           which == Directive::message   ? ".print"
                           : which == Directive::warning ? ".warning"
                                                         : ".error",
                           {string_operand(context, *statement.operands[0])});
    case Directive::device: context.write_as_comment(statement.tokens()); return implied_defines(context);
    default: return context.write_as_comment(statement.tokens());
  }
}

}  // namespace avrasm::rewrite
