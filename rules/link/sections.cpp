#include "rules/link/sections.hpp"

#include <algorithm>

#include "rules/link/link_checks.hpp"

namespace avrasm::link {
namespace {

using avr::Segment;
using Opening = Part::Opening;

constexpr Section section_of[] = {Section::code, Section::ram, Section::eeprom};
/// By segment, the symbol that holds its current subsection.
constexpr std::string_view rank_symbol[] = {".Lcode_rank", ".Lram_rank", ".Leeprom_rank"};

constexpr std::size_t index(Section section) { return static_cast<std::size_t>(section); }

}  // namespace

std::string exit_label(const Function& function) {
  return fmt::format("__call_{}", function.declaration.name);
}

SectionNames choose_sections(const Options& options, const Placement& placement, const avr::Device& device) {
  const std::int64_t flash = device.flash_bytes.value_or(0);
  const bool holds_tables =
      std::ranges::find(placement.near_tables, Section::code, &Part::section) != placement.near_tables.end();
  const bool stays_low =
      (holds_tables && flash > 0x10000) || (placement.near_code != nullptr && flash > 0x20000);
  // Under legacy start-up, C's loop that clears `.bss` may run after legacy code has.
  SectionNames names = {stays_low ? ".progmem.gcc.code" : ".text", ".progmem.data",
                        options.legacy_startup ? ".noinit" : ".bss", ".eeprom"};
  const SectionNames chosen = {options.code_section, options.table_section, options.ram_section,
                               options.eeprom_section};
  for (std::size_t i = 0; i < section_count; ++i) {
    if (!chosen[i].empty()) names[i] = chosen[i];
  }
  return names;
}

SectionWriter::SectionWriter(const Listing& listing, const Placement& placement, SectionNames names,
                             rewrite::Module& module, Diagnostics& diagnostics)
    : listing_(listing),
      placement_(placement),
      names_(std::move(names)),
      module_(module),
      diagnostics_(diagnostics),
      uses_subsections_(placement.is_out_of_order()) {}

std::string SectionWriter::name_of(const eval::Symbol& symbol) const {
  const auto renamed = module_.names.find(symbol.name);
  return renamed == module_.names.end() ? std::string(symbol.name) : renamed->second;
}

std::string SectionWriter::address_of(Segment segment, std::uint32_t address) {
  for (const Part& part : placement_.parts.list) {
    if (part.segment == segment && part.bytes.begin <= address && address < part.bytes.end)
      return address_in(part, address);
  }
  for (const eval::Symbol& symbol : listing_.run.symbols) {
    if (symbol.kind == eval::SymbolKind::external && 2 * static_cast<std::uint32_t>(symbol.value) == address)
      return name_of(symbol);
  }
  return fmt::format("__flash_start + {:#x}", address);
}

std::string SectionWriter::address_in(const Part& part, std::uint32_t address) {
  std::optional<StepId> nearest;
  for (const StepId step : part.labels) {
    if (!listing_.label(step).local && listing_[step].bytes.begin <= address) nearest = step;
  }
  if (!nearest)
    anchors_.try_emplace(&part, fmt::format(".Lwas_at_{:#x}_{}", part.bytes.begin, index(part.section)));
  const std::string base = nearest ? name_of(listing_.label(*nearest)) : anchors_[&part];
  const std::uint32_t offset = address - (nearest ? listing_[*nearest].bytes.begin : part.bytes.begin);
  return offset == 0 ? base : fmt::format("{} + {}", base, offset);
}

std::string SectionWriter::directive(Section section) const {
  constexpr std::string_view flags[] = {"\"ax\", @progbits", "\"a\", @progbits", "\"aw\", @nobits",
                                        "\"aw\", @progbits"};
  const std::string& name = names_[index(section)];
  if (name == ".text") return name;
  const bool shares_code_section = section == Section::tables && name == names_[0];
  return fmt::format(".section {}, {}", name, flags[shares_code_section ? 0 : index(section)]);
}

Assembly SectionWriter::end_of_code() const {
  Assembly code;
  code.line("");
  code.add("{}", directive(Section::code));
  if (uses_subsections_) code.add(".subsection {}", placement_.parts.list.size());
  return code;
}

void SectionWriter::add_link_checks(Assembly& code) {
  const std::int64_t flash = listing_.run.device.flash_bytes.value_or(0x400000);
  const auto require_below = [&](const Part& part, std::uint32_t limit, std::string_view why,
                                 std::string_view reason) {
    if (flash <= limit || part.bytes.end > limit) return;
    code.comment(fmt::format("The link fails if {} above {} KiB.", why, limit / 1024));
    require_at_most(code, address_in(part, part.replacement != nullptr ? part.bytes.begin : part.bytes.end),
                    limit, reason);
  };
  for (const Part* part : placement_.near_tables) {
    require_below(*part, 0x10000, "a table lies", "legacy_flash_tables_must_lie_below_64_KiB");
  }
  if (placement_.near_code != nullptr) {
    require_below(*placement_.near_code, 0x20000, "the target of a computed jump lies",
                  "legacy_computed_jumps_must_lie_below_128_KiB");
  }
  if (placement_.stays[index(Segment::eeprom)]) {
    code.comment("The link fails unless this module's EEPROM comes first.");
    require_at_most(code, ".Leeprom", eeprom_base, "legacy_EEPROM_must_come_first__link_its_object_before_C");
  }
}

Assembly SectionWriter::opening(const Part& part, bool switches) const {
  Assembly text;
  if (switches) text.add("{}", directive(part.section));
  if (uses_subsections_) {
    text.add(".set {}, {}", rank_symbol[index(part.segment)], part.rank + 1);
    text.add(".subsection {}", rank_symbol[index(part.segment)]);
  }
  if (part.align > 1) text.add(".balign {}", part.align);
  if (part.skip > 0) text.add(".skip {}{}", part.skip, part.segment == Segment::eeprom ? ", 0xff" : "");
  if (const auto anchor = anchors_.find(&part); anchor != anchors_.end()) text.label(anchor->second);
  return text;
}

void SectionWriter::put(const Part& part, const Assembly& text) {
  if (part.opening == Opening::top_of_file) {
    if (!text.empty()) module_.prologue += module_.segments[index(part.segment)] + text.text();
  } else if (part.opening != Opening::at_origin) {
    (part.opening == Opening::before_line ? module_.before
                                          : module_.after)[listing_.outer_line(part.opened_at)->id] +=
        text.text();
  } else {
    const eval::Step& step = listing_[part.opened_at];
    const auto [earlier, added] = module_.origins.try_emplace({step.line->id, step.statement}, text.text());
    if (added || earlier->second == text.text()) return;
    listing_
        .report(diagnostics_, Check::cannot_move, part.opened_at,
                "the uses of this '.org' need different places in a module")
        .help("write the '.org' out at each place");
  }
}

/// The jump goes after the labels of the routine's first line, which is otherwise a comment.
void SectionWriter::write_replacement(const Part& part) {
  const Replacement& replacement = *part.replacement;
  for (StepId step = replacement.first; step < replacement.end; ++step)
    module_.removed.insert(listing_.outer_line(step)->id);
  Assembly jump;
  jump.add("{} {}", placement_.jump_bytes == 2 ? "rjmp" : "jmp", exit_label(*replacement.function));
  module_.after[listing_.outer_line(replacement.first)->id] += jump.text();
}

void SectionWriter::write() {
  Assembly start;
  for (const Segment segment : {Segment::code, Segment::data, Segment::eeprom}) {
    if (segment == Segment::data && placement_.stays[index(segment)]) continue;
    Assembly text;
    text.add("{}", directive(section_of[index(segment)]));
    if (uses_subsections_) {
      start.add(".set {}, 0", rank_symbol[index(segment)]);
      text.add(".subsection {}", rank_symbol[index(segment)]);
    }
    module_.segments[index(segment)] = text.text();
  }
  // Unaligned, a table could follow a C string of odd length.
  for (const Section section : {Section::tables, Section::code}) {
    if (placement_.sizes[index(section)] == 0 || names_[index(section)] == ".text") continue;
    start.add("{}", directive(section));
    start.add(".balign 2");
  }
  if (placement_.stays[index(Segment::eeprom)]) {
    start.add("{}", directive(Section::eeprom));
    start.label(".Leeprom");
  }
  if (placement_.restarts) {
    start.add("{}", directive(Section::code));
    start.label(".Lflash");
    start.jump("__flash_start");
    start.add(".org .Lflash + {}", restart_bytes);
  } else if (std::ranges::any_of(listing_.run.instructions, is_numbered_branch)) {
    start.add(".set .Lflash, __flash_start");
  }
  module_.prologue += start.text();

  Section current = Section::code;
  for (const Part& part : placement_.parts.list) {
    if (module_.segments[index(part.segment)].empty() || part.is_void()) continue;
    const bool is_flash = part.segment == Segment::code;
    const bool switches = is_flash && (part.section == Section::tables || current == Section::tables);
    if (is_flash) current = part.section;
    put(part, opening(part, switches));
    if (part.replacement != nullptr) write_replacement(part);
  }
  module_.prologue += module_.segments[0];
}

}  // namespace avrasm::link
