// Whole firmware at the original addresses, with no linker script.
//
// RAM is a `.bss` section if that gives the same addresses. Else it is `.struct`, where labels are plain
// numbers. EEPROM is one section if it has no gaps. Else each block is a section that the command line
// places, because a gap must stay out of the HEX file.
#include <algorithm>

#include "grammar/eval/settings.hpp"
#include "rules/rewrite/early.hpp"
#include "rules/rewrite/flash.hpp"
#include "rules/rewrite/rules.hpp"

namespace avrasm::rewrite {
namespace {

using ast::Directive;
using ast::Op;
using avr::Segment;
using gas::Helper;

constexpr std::int64_t eeprom_offset = 0x810000;
constexpr std::int64_t default_ram_start = 0x60;

class Firmware final : public Placement {
 public:
  explicit Firmware(facts::Program& program) : program_(program), flash_(program) {
    for (const eval::Run& run : program.runs) {
      mcus_.push_back(mcu_of(run));
      study_ram(run, mcus_.back());
      study_eeprom(run);
      has_stubs_ |= mcus_.back().architecture->has_stubs;
      flash_bytes_ =
          std::max({flash_bytes_, run.device.flash_bytes.value_or(0), std::int64_t{run.flash.end()} + 1});
    }
    for (const Item* item : program.placements) study(*item);
    for (const auto& [id, file] : program.files) study_pragmas(file);
  }

  [[nodiscard]] facts::UnitPolicy policy() const override {
    return {ram_is_absolute_ ? Unit::number : Unit::ram,
            eeprom_is_absolute_ || eeprom_has_gaps_ ? Unit::number : Unit::eeprom};
  }

  void adapt(const facts::Units& units) override {
    flash_.adapt();
    ram_is_absolute_ |= units.becomes_number(Unit::ram);
    eeprom_is_absolute_ |= units.becomes_number(Unit::eeprom);
  }

  GasExpr pc(Context& context, std::int64_t bytes) override {
    if (context.segment == Segment::code && !(flash_.uses_blocks() && context.is_measured))
      return Placement::pc(context, bytes);
    GasExpr here = nullptr;
    if (context.segment == Segment::code) {
      here = context.helper(Helper::here);
    } else {
      // AVRASM2 gives the place where the code segment stands.
      context.rows.above({directive_for(Segment::code)});
      context.rows.above(
          {".set .Lcode, ", flash_.uses_blocks() ? context.helper(Helper::here) : context.nodes.word(".")});
      context.rows.above({directive_for(context.segment)});
      here = context.nodes.word(".Lcode");
      context.pc_offset = 0;
    }
    const std::int64_t offset = bytes - context.pc_offset;
    return offset == 0 ? here
                       : context.nodes.binary(here, offset < 0 ? Op::subtract : Op::add,
                                              context.nodes.number(std::abs(offset)));
  }

  GasExpr to_number(Context& context, GasExpr address, Unit unit, const ast::Expr& source) override {
    switch (unit) {
      case Unit::code: return context.helper(Helper::word_address, {address});
      case Unit::flash: return context.helper(Helper::byte_address, {address});
      case Unit::ram: return context.helper(Helper::ram_address, {address});
      case Unit::eeprom: return context.helper(Helper::eeprom_address, {address});
      default:
        return context.refuse(source.tokens(), "this is an address in one call and a number in another",
                              "write two macros");
    }
  }

  GasExpr from_number(Context& context, GasExpr value, Unit unit) override {
    if (unit == Unit::ram || unit == Unit::eeprom)
      context.needs.helpers.set(
          static_cast<std::size_t>(unit == Unit::ram ? Helper::ram_address : Helper::eeprom_address));
    context.needs.flash_anchor |= unit == Unit::code || unit == Unit::flash;
    const GasExpr base = context.nodes.word(unit == Unit::ram      ? ".Lram_base"
                                            : unit == Unit::eeprom ? ".Leeprom"
                                                                   : ".Lflash");
    if (value->kind == gas::Expr::Kind::word &&
        value->text.find_first_not_of("0x") == std::string_view::npos && value->text[0] == '0')
      return base;
    return context.nodes.binary(base, Op::add, context.nodes.times(unit == Unit::code ? 2 : 1, value));
  }

  [[nodiscard]] bool fits_word(Unit unit, bool is_data) const override {
    // On the largest devices, `pm` makes the linker put a stub at address 0, which shifts everything.
    if (unit == Unit::code) return is_data && !has_stubs_ && flash_bytes_ <= 0x20000;
    return unit == Unit::ram || unit == Unit::eeprom || flash_bytes_ <= 0x10000;
  }

  [[nodiscard]] bool is_plain_label(const Context& context, const ast::Token& name) const override {
    if (context.segment == Segment::code) return !flash_.is_computed(context, name);
    return context.segment == Segment::data || policy().eeprom == Unit::eeprom;
  }

  void label(Context& context, const ast::Token& name, std::string_view text) override {
    if (is_plain_label(context, name)) return Placement::label(context, name, text);
    context.rows.add(
        {text, " = ", context.helper(context.segment == Segment::code ? Helper::here : Helper::eeprom_here)});
  }

  void switch_to(Context& context, const ast::Statement& /*statement*/, Segment segment) override {
    context.rows.add(directive_for(segment));
  }

  void origin(Context& context, const ast::Statement& statement) override {
    context.is_measured = true;
    if (context.segment == Segment::code) return flash_.origin(context, statement);
    const GasExpr address = number(context, *statement.operands[0]);
    if (context.segment == Segment::data) return context.write(statement, ".struct", {address});
    context.write(statement, eeprom_has_gaps_ ? ".ee_origin" : ".org",
                  {as_argument(context, address, ast::Precedence::any, ast::Precedence::any)});
  }

  void reserve(Context& context, const ast::Statement& statement, GasExpr size) override {
    if (context.segment == Segment::code)
      context.refuse(statement.tokens(), ".byte cannot stand in .cseg", "");
    if (context.segment != Segment::eeprom) return Placement::reserve(context, statement, size);
    context.write(statement, ".ee_origin",
                  {context.nodes.binary(context.helper(Helper::eeprom_here), Op::add, size)});
  }

  void pad(Context& context) override {
    // avr-as cannot measure across `.balign`.
    if (!program_.measures_flash && !flash_.uses_blocks()) return Placement::pad(context);
    context.needs.flash_anchor = true;
    context.rows.below({".fill (. - ", flash_.uses_blocks() ? ".Lblock" : ".Lflash", ") & 1"});
  }

  void pragma(Context& context) override {
    const std::optional<std::int64_t> start = eval::ram_start_of(*context.item->line);
    if (start && !ram_start_is_late_) context.rows.add({".set .Lram, ", context.nodes.hex(*start), " "});
    context.write_as_comment(context.item->line->tokens());
  }

  void replace_overwritten(Context& context, const ast::Statement& statement,
                           const std::function<void(const ast::Statement&)>& write) override {
    flash_.replace_overwritten(context, statement, write);
  }

  void write_start(Context& context, FileId main_file) override {
    flash_.write_start(context, main_file);
    write_ram_start(context, main_file);
    write_eeprom_start(context);
    if (!uses_segment_macros()) return;
    context.rows.write({""});
    context.rows.write(
        {remark("RAM labels are plain numbers. These switch segments, and remember where RAM stood.")});
    context.rows.write({".Lin_ram = 0"});
    for (const Segment segment : {Segment::code, Segment::data, Segment::eeprom}) {
      if (segment == Segment::eeprom && !has_eeprom_) continue;
      context.rows.write({".macro ", directive_for(segment)});
      context.rows.write({"\t.if .Lin_ram"});
      context.rows.write({"\t.Lram = ."});
      context.rows.write({"\t.endif"});
      context.rows.write({"\t.Lin_ram = ", segment == Segment::data ? "1" : "0"});
      context.rows.write({"\t", native_directive(segment)});
      context.rows.write({".endm"});
    }
  }

  void write_end(Context& context, FileId /*main_file*/) override {
    flash_.write_end(context);
    if (!eeprom_has_gaps_) return;
    context.rows.write({".section .ee.unplaced"});
    context.rows.write({".if . != .Lee_unplaced"});
    context.rows.write(
        {".error \"EEPROM data starts at a new address; add it to .ee_resume, and a --section-start option "
         "for it\""});
    context.rows.write({".endif"});
  }

  [[nodiscard]] Build build(std::size_t index) const override {
    const eval::Run& run = program_.runs[index];
    const gas::Mcu& mcu = mcus_[index];
    Build build{{}, mcu.name, instruction_flags(run, mcu)};
    build.flags.insert(build.flags.end(), {"-nostdlib", "-Wa,-mno-link-relax"});
    if (flash_.start(index) != 0) build.flags.push_back(fmt::format("-Wl,-Ttext={:#x}", flash_.start(index)));
    const auto wraps = [](const eval::Observation& seen) { return seen.event == Event::distance_wrapped; };
    if (!mcu.architecture->wraps &&
        std::any_of(run.trace->observations.begin(), run.trace->observations.end(), wraps)) {
      build.flags.emplace_back("-Wl,--pmem-wrap-around=8k");
    }
    if (run.flash.end() > mcu.architecture->flash_bytes)
      build.flags.push_back(fmt::format("-Wl,--defsym=__TEXT_REGION_LENGTH__={:#x}", run.flash.end()));
    for (const std::uint32_t start : eeprom_starts_) {
      if (eeprom_has_gaps_)
        build.flags.push_back(
            fmt::format("-Wl,--section-start=.ee.{:#x}={:#x}", start, eeprom_offset + start));
    }
    return build;
  }

  [[nodiscard]] std::string_view product() const override { return ".elf"; }

 private:
  void study_ram(const eval::Run& run, const gas::Mcu& mcu) {
    ram_start_is_late_ |= run.trace->late_ram_start;
    ram_is_absolute_ |= run.device.ram_start != mcu.ram_start;
    for (const eval::Block& block : run.blocks)
      ram_is_absolute_ |=
          block.segment == Segment::data && block.bytes.end > (run.device.reduced_core() ? 0x140 : 0xff00);
  }

  void study_eeprom(const eval::Run& run) {
    std::set<std::uint32_t> restarts;
    bool has_data = false;
    for (const eval::Block& block : run.blocks) {
      if (block.segment != Segment::eeprom) continue;
      restarts.insert(block.bytes.begin);
      eeprom_has_gaps_ |= block.bytes.begin != 0 || has_data;
      has_data |= block.bytes.end != block.bytes.begin;
    }
    eeprom_has_gaps_ |= has_data && run.device.reduced_core();
    for (const eval::PlacedData& data : run.data) {
      if (data.segment != Segment::eeprom) continue;
      if (data.item_size == 0) restarts.insert(data.bytes.end);
      if (data.item_size != 0 && data.bytes.begin != data.bytes.end && restarts.contains(data.bytes.begin))
        eeprom_starts_.insert(data.bytes.begin);
    }
  }

  void study(const Item& item) {
    Segment segment = item.segment();
    for (const ast::Statement& statement : item.line->statements()) {
      segment = facts::segment_after(program_, statement, segment);
      const Directive which = statement.directive();
      if (which == Directive::dseg)
        ram_entries_ +=
            program_.seen.repeated(*item.line) || item.scope->signature != nullptr || !item.seen ? 2 : 1;
      has_eeprom_ |= which == Directive::eseg;
      ram_is_absolute_ |= segment == Segment::data &&
                          (which == Directive::org || program_.seen.has(*item.line, Event::reserves_nothing));
      const bool is_zero = which == Directive::org && statement.operands[0]->kind == ast::ExprKind::integer &&
                           statement.operands[0]->integer == 0;
      eeprom_has_gaps_ |=
          segment == Segment::eeprom && (which == Directive::byte || (which == Directive::org && !is_zero));
    }
  }

  void study_pragmas(const facts::File& file) {
    for (const Item& item : file.items) {
      const std::optional<std::int64_t> start =
          item.line->directive == Directive::pp_pragma ? eval::ram_start_of(*item.line) : std::nullopt;
      if (!start) continue;
      // Under `.if`, AVRASM2 obeys the pragma either way, and avr-as would not.
      ram_start_is_late_ |=
          item.seen && (item.segment() == Segment::data || (item.under_if && !file.is_device_file));
      ram_is_absolute_ |= !item.seen && *start != program_.runs[0].device.ram_start;
    }
  }

  [[nodiscard]] bool uses_segment_macros() const {
    return ram_is_absolute_ &&
           (ram_entries_ > 1 || (ram_entries_ == 1 && program_.seen.anywhere(Event::pc_outside_code)));
  }

  [[nodiscard]] std::string_view native_directive(Segment segment) const {
    if (segment == Segment::code) return flash_.resume();
    if (segment == Segment::data) return ram_is_absolute_ ? ".struct .Lram" : ".section .bss";
    return eeprom_has_gaps_ ? ".ee_resume" : ".section .eeprom, \"aw\", @progbits";
  }

  [[nodiscard]] std::string_view directive_for(Segment segment) const {
    constexpr std::string_view macros[] = {".cseg", ".dseg", ".eseg"};
    return uses_segment_macros() ? macros[avr::index(segment)] : native_directive(segment);
  }

  static bool needs(const Context& context, Helper helper) {
    return context.needs.helpers.test(static_cast<std::size_t>(helper));
  }

  void write_ram_start(Context& context, FileId main_file) const {
    const auto start = [&](std::size_t run) { return program_.runs[run].device.ram_start; };
    if (ram_is_absolute_ && ram_entries_ != 0) {
      write_constant(
          context, main_file, ".Lram",
          [&](std::size_t run) { return ram_start_is_late_ ? start(run) : default_ram_start; },
          ram_start_is_late_ ? "where RAM starts" : "where RAM starts, unless a device file says otherwise");
    }
    if (!needs(context, Helper::ram_address)) return;
    write_constant(context, main_file, ".Lram", start, "where the linker starts RAM");
    context.rows.write({".section .bss"});
    context.rows.write({".Lram_base = . - .Lram"});
    context.rows.write({".text"});
  }

  void write_eeprom_start(Context& context) const {
    Rows& rows = context.rows;
    if (!eeprom_has_gaps_) {
      if (!needs(context, Helper::eeprom_address) && !needs(context, Helper::eeprom_here)) return;
      rows.write({native_directive(Segment::eeprom)});
      rows.write({needs(context, Helper::eeprom_here) ? ".Lee_base = ." : ".Leeprom = ."});
      return rows.write({".text"});
    }
    rows.write({""});
    rows.write(
        {remark("Each block of EEPROM data is a section that the build line places, so that gaps stay "
                "unprogrammed.")});
    rows.write({".macro .ee_resume"});
    rows.write({"\t.section .ee.unplaced"});
    for (const std::uint32_t start : eeprom_starts_) {
      rows.write({context.text("\t.if .Lee_at == {:#x}", start)});
      rows.write({context.text("\t.section .ee.{:#x}, \"aw\", @progbits", start)});
      rows.write({"\t.endif"});
    }
    rows.write({".endm"});
    rows.write({".macro .ee_origin address"});
    rows.write({"\t.Lee_at = \\address"});
    rows.write({"\t.ee_resume"});
    rows.write({"\t.Lee_base = . - .Lee_at"});
    rows.write({".endm"});
    rows.write({".section .ee.unplaced"});
    rows.write({".Lee_unplaced = ."});
    rows.write({".ee_origin 0"});
    rows.write({".text"});
  }

  facts::Program& program_;
  Flash flash_;
  std::vector<gas::Mcu> mcus_;
  bool has_stubs_ = false;
  std::int64_t flash_bytes_ = 0;

  bool ram_is_absolute_ = false;
  bool ram_start_is_late_ = false;
  unsigned ram_entries_ = 0;  ///< How often `.dseg` may be reached: 0, 1, or more.

  bool has_eeprom_ = false;
  bool eeprom_is_absolute_ = false;
  bool eeprom_has_gaps_ = false;
  std::set<std::uint32_t> eeprom_starts_;
};

}  // namespace

std::unique_ptr<Placement> firmware_placement(facts::Program& program) {
  return std::make_unique<Firmware>(program);
}

}  // namespace avrasm::rewrite
