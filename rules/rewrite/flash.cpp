#include "rules/rewrite/flash.hpp"

#include <algorithm>

#include "rules/rewrite/early.hpp"
#include "rules/rewrite/rules.hpp"

namespace avrasm::rewrite {
namespace {

using ast::Op;
using avr::Segment;

constexpr std::uint32_t nobody = UINT32_MAX;

/// For each word, the last block that places it.
std::vector<std::uint32_t> find_owners(const eval::Run& run) {
  std::vector<std::uint32_t> owners(run.flash.end() / 2 + 1, nobody);
  for (std::uint32_t i = 0; i < run.blocks.size(); ++i) {
    const avr::Range bytes = run.blocks[i].bytes;
    if (run.blocks[i].segment == Segment::code && bytes.begin != bytes.end)
      std::fill(owners.begin() + bytes.begin / 2, owners.begin() + bytes.end / 2, i);
  }
  return owners;
}

bool has_origin(const ast::Line& line) {
  return std::any_of(line.statements().begin(), line.statements().end(),
                     [](const ast::Statement& s) { return s.directive() == ast::Directive::org; });
}

}  // namespace

Flash::Flash(facts::Program& program) : program_(program) {
  for (std::size_t run = 0; run < program.runs.size(); ++run) study(run);
  for (const Item* item : program.placements) {
    if (!has_origin(*item->line) ||
        facts::segment_after(program, item->line->statements().front(), item->segment()) != Segment::code)
      continue;
    // Another configuration may take it backwards.
    uses_blocks_ |= !item->seen;
  }
}

void Flash::study(std::size_t index) {
  const eval::Run& run = program_.runs[index];
  std::uint32_t start = run.flash.end();
  for (const eval::Block& block : run.blocks) {
    if (block.segment == Segment::code && block.bytes.begin != block.bytes.end)
      start = std::min(start, block.bytes.begin);
  }
  starts_.push_back(start);
  has_offset_ |= start != 0;

  const std::vector<std::uint32_t> owners = find_owners(run);
  std::uint32_t reached = 0;
  for (std::uint32_t i = 0; i < run.blocks.size(); ++i) {
    const eval::Block& block = run.blocks[i];
    if (block.segment != Segment::code) continue;
    const std::uint32_t at = block.bytes.begin;
    const std::uint32_t owner = at <= run.flash.end() ? owners[at / 2] : nobody;
    const bool is_outside = at < start || at > run.flash.end();
    const bool is_shadowed = owner != nobody && owner != i &&
                             (owner < i || run.blocks[owner].bytes.begin < at || at != block.bytes.end);
    const bool is_empty = is_outside || is_shadowed;
    const ast::LineId line = run.trace->block_lines[i];
    const bool has_origin = !block.origin.span.empty();
    if (has_origin) {
      is_empty_[line].add(is_empty);
      emptiness_at_[line][at].add(is_empty);
    }
    if (has_origin && at == start && owner == i) starting_lines_.insert(line);
    if (has_origin && owner == i && program_.seen.anywhere(Event::overwrites)) {
      const auto is_earlier = [&](const eval::Block& other) {
        return other.segment == Segment::code && other.bytes.begin < block.bytes.end &&
               at < other.bytes.end && other.bytes.begin != other.bytes.end;
      };
      if (std::any_of(run.blocks.begin(), run.blocks.begin() + i, is_earlier))
        overwriting_lines_.insert(line);
    }
    has_empty_ |= is_empty;
    has_inner_origin_ |= has_origin && (at != start || owner != i);
    uses_blocks_ |= at < reached || (is_empty && has_origin);
    reached = std::max(reached, block.bytes.end);
  }
  for (const eval::Observation& seen : run.trace->observations) {
    const bool before_start = seen.event == Event::in_empty_block &&
                              run.blocks[static_cast<std::size_t>(seen.value)].bytes.begin < start;
    uses_blocks_ |= before_start;
  }
  if (program_.seen.anywhere(Event::overwritten)) study_overwritten(run, owners);
}

void Flash::study_overwritten(const eval::Run& run, const std::vector<std::uint32_t>& owners) {
  has_empty_ = true;
  for (std::size_t word = 1; word < owners.size(); ++word) {
    const std::uint32_t owner = owners[word];
    if (owner != nobody && owners[word - 1] != owner && run.blocks[owner].bytes.begin < 2 * word)
      continued_.insert(static_cast<std::int64_t>(2 * word));
  }
  std::set<std::int64_t> replaced;
  for (const eval::Observation& seen : run.trace->observations) {
    if (seen.event == Event::overwritten) replaced.insert(seen.value);
  }
  for (const eval::Symbol& symbol : run.symbols) {
    const auto near = replaced.lower_bound(std::int64_t{2} * symbol.value - 4);
    if (symbol.kind == eval::SymbolKind::label && near != replaced.end() &&
        *near <= std::int64_t{2} * symbol.value)
      displaced_labels_.insert(symbol.origin.span.data());
  }
}

void Flash::adapt() { uses_blocks_ |= program_.measures_flash && has_inner_origin_; }

bool Flash::is_computed(const Context& context, const ast::Token& name) const {
  if (!uses_blocks_) return false;
  const bool is_local = program_.local(name, *context.scope) != nullptr;
  const bool is_measured =
      name.is_word() && std::as_const(program_).name(name).measured && (!is_local || has_empty_);
  return is_measured || (has_empty_ && context.saw(Event::in_empty_block)) ||
         displaced_labels_.contains(name.data);
}

void Flash::origin(Context& context, const ast::Statement& statement) const {
  gas::Nodes& nodes = context.nodes;
  const ast::Expr& operand = *statement.operands[0];
  const ast::LineId line = context.item->line->id;
  const GasExpr address = number(context, operand);
  const GasExpr start = has_offset_ ? nodes.word(".Lflash_start") : nodes.number(0);
  const bool is_first = starting_lines_.contains(line) && !program_.seen.repeated(*context.item->line);
  if (is_first && (has_offset_ || operand.kind != ast::ExprKind::integer)) {
    context.guard_above(
        nodes.binary(nodes.times(2, address), Op::not_equal, start),
        "the program's first address has changed; set .Lflash_start and the -Ttext option to match");
  }
  if (overwriting_lines_.contains(line) && !program_.seen.repeated(*context.item->line) &&
      operand.kind != ast::ExprKind::integer) {
    facts::Agreed<std::int64_t> was;
    for (const eval::Run& run : program_.runs) {
      for (std::size_t i = 0; i < run.blocks.size(); ++i) {
        if (run.trace->block_lines[i] == line) was.add(run.blocks[i].bytes.begin / 2);
      }
    }
    if (!was.conflicts())
      context.guard_above(nodes.binary(address, Op::not_equal, nodes.hex(was.first_or(0))),
                          "this block replaces code that was left out at its old address; restore that code, "
                          "and leave out what it replaces now");
  }
  if (uses_blocks_) {
    const auto found = is_empty_.find(line);
    const facts::Agreed<bool> empty = found != is_empty_.end() ? found->second : facts::Agreed<bool>();
    const GasExpr argument = as_argument(context, address, ast::Precedence::any, ast::Precedence::any);
    context.write(statement, ".origin", {argument});
    if (empty.conflicts()) return choose_emptiness(context, line, address);
    if (empty.first_or(false)) context.rows.add(", empty=1");
    return;
  }
  // A first `.org` moves nothing, and avr-as could not measure across it.
  if (is_first && program_.measures_flash) return context.write_as_comment(statement.tokens());
  const bool is_zero = operand.kind == ast::ExprKind::integer && operand.integer == 0;
  const GasExpr bytes = is_zero ? address : nodes.times(2, address);
  context.write(statement, ".org", {has_offset_ ? nodes.binary(bytes, Op::subtract, start) : bytes});
  if (!is_zero) context.rows.add(", 0xff");
}

/// For a line that places something at some addresses and nothing at others.
void Flash::choose_emptiness(Context& context, ast::LineId line, GasExpr address) const {
  gas::Nodes& nodes = context.nodes;
  GasExpr test = nullptr;
  for (const auto& [at, empty] : emptiness_at_.at(line)) {
    if (empty.conflicts())
      context.refuse({}, "this .org starts an empty block and a full one at the same address",
                     "give each its own line");
    if (!empty.first_or(false)) continue;
    const GasExpr same = nodes.binary(address, Op::equal, nodes.hex(at / 2));
    test = test == nullptr ? same : nodes.binary(test, Op::logical_or, same);
  }
  context.rows.add({", empty=", nodes.group(test != nullptr ? test : nodes.number(0))});
}

/// Leaves out `size` bytes where the line stands at one of `addresses`; elsewhere it writes them.
void Flash::skip(Context& context, std::span<const std::int64_t> addresses, unsigned size,
                 const std::function<void()>& otherwise) const {
  gas::Nodes& nodes = context.nodes;
  const GasExpr here = context.helper(gas::Helper::word_address, {context.helper(gas::Helper::here)});
  const auto move_on = [&](std::int64_t at) { return continued_.contains(at + size) ? "" : ", empty=1"; };
  const GasExpr next = nodes.binary(here, Op::add, nodes.number(size / 2));
  const ast::Line& line = *context.item->line;
  if (!program_.seen.repeated(line) && program_.runs.size() == 1) {
    context.rows.add({".origin ", next, move_on(addresses[0]), " ",
                      remark(context.text("replaced later: {}", line.code()))});
    return;
  }
  for (const std::int64_t& at : addresses) {
    context.rows.above({&at == addresses.data() ? ".if " : ".elseif ",
                        nodes.binary(here, Op::equal, nodes.hex(at / 2)), " ", remark("replaced later")});
    context.rows.above({".origin ", next, move_on(at)});
  }
  context.rows.above({".else"});
  otherwise();
  context.rows.below({".endif"});
}

void Flash::replace_overwritten(Context& context, const ast::Statement& statement,
                                const std::function<void(const ast::Statement&)>& write) const {
  const ast::Line& line = *context.item->line;
  const bool places =
      statement.kind == ast::StatementKind::instruction || ast::is_data(statement.directive());
  if (!places) return write(statement);
  const auto others =
      std::count_if(line.statements().begin(), line.statements().end(), [](const ast::Statement& s) {
        return s.kind == ast::StatementKind::instruction || ast::is_data(s.directive());
      });
  const bool is_list = ast::is_data(statement.directive()) && statement.directive() != ast::Directive::db;
  if (context.saw(Event::partly_overwritten) || context.segment != Segment::code ||
      (others > 1 && line.original != nullptr)) {
    context.refuse(
        statement.tokens(),
        "later bytes replace part of this, or EEPROM data, and avr-as cannot write over what it has placed",
        "remove what is replaced from the source");
    return;
  }
  context.compromise(Compromise::Kind::disabled, "later bytes replace it");
  const auto index = static_cast<std::uint16_t>(&statement - line.first_statement);
  for (std::uint32_t item = 0; item < (is_list ? statement.operands.size() : 1); ++item) {
    ast::Statement part = statement;
    if (is_list) part.operands = statement.operands.subspan(item, 1);
    std::vector<std::int64_t> addresses;
    for (const facts::Observation& seen : program_.seen.on(line, Event::overwritten)) {
      if (seen.operand == item && seen.statement == index) addresses.push_back(seen.value);
    }
    if (item > 0) {
      context.rows.flush(&line);
      context.rows.add(context.rows.indent());
    }
    const unsigned size =
        is_list ? ast::item_size(statement.directive())
        : statement.kind == ast::StatementKind::instruction
            ? 2 * avr::size_in_words(statement.mnemonic(), program_.runs[0].device.reduced_core())
        : addresses.empty() ? 0
                            : size_at(addresses[0]);
    addresses.empty() ? write(part) : skip(context, addresses, size, [&] { write(part); });
  }
}

/// The size of the first `.db` line at this address.
unsigned Flash::size_at(std::int64_t address) const {
  for (const eval::Run& run : program_.runs) {
    for (const eval::PlacedData& data : run.data) {
      if (data.segment == Segment::code && data.bytes.begin == address)
        return data.bytes.end - data.bytes.begin;
    }
  }
  return 0;
}

void Flash::write_start(Context& context, FileId main_file) const {
  Rows& rows = context.rows;
  if (has_offset_)
    write_constant(
        context, main_file, ".Lflash_start", [&](std::size_t run) { return starts_[run]; },
        "must match -Ttext");
  if (has_offset_ || uses_blocks_ || context.needs.flash_anchor)
    rows.write({".Lflash = .", has_offset_ ? " - .Lflash_start " : " ", remark("flash address 0")});
  if (has_offset_) {
    rows.write({".section .check, \"\""});
    rows.write({".byte .Lflash ", remark("fails to link without that -Ttext")});
    rows.write({".text"});
  }
  if (!uses_blocks_) return;
  rows.write({""});
  rows.write(
      {remark("Goes to a word address, forwards or backwards. Each block is a subsection, which avr-as puts "
              "in order.")});
  if (has_empty_)
    rows.write(
        {remark("An empty block holds only labels; it may lie inside another or outside the program.")});
  rows.write({".macro .origin address", has_empty_ ? ", empty=0" : ""});
  if (has_empty_) {
    rows.write({"\t.if .Lempty && . - .Lblock != 2*.Lat"});
    rows.write(
        {"\t.error \"something was placed in a block that is marked as empty; remove the empty=1 from its "
         ".origin\""});
    rows.write({"\t.endif"});
    rows.write({"\t.Lempty = \\empty"});
  }
  rows.write({"\t.Lat = \\address"});
  if (has_empty_) rows.write({"\t.if !.Lempty"});
  rows.write({"\t.Lsubsection = .Lat"});
  rows.write({"\t.text .Lsubsection"});
  rows.write({"\t.org 2*.Lat", has_offset_ ? " - .Lflash_start" : "", ", 0xff"});
  if (has_empty_) rows.write({"\t.endif"});
  rows.write({"\t.Lblock = . - 2*.Lat"});
  rows.write({".endm"});
  rows.write({".Lsubsection = 0"});
  rows.write({".Lblock = ."});
  if (has_empty_) rows.write({".Lat = 0"});
  if (has_empty_) rows.write({has_offset_ ? ".Lempty = .Lflash_start != 0" : ".Lempty = 0"});
}

void Flash::write_end(Context& context) const {
  if (!uses_blocks_ || !has_empty_) return;
  context.rows.write({resume()});
  context.rows.write({".origin 0, empty=1 ", remark("checks the last block")});
}

}  // namespace avrasm::rewrite
