#include <fmt/core.h>

#include <algorithm>

#include "translator/report/html.hpp"

namespace avrasm::report {
namespace {

constexpr double bar_left = 70;
constexpr double bar_width = 820;
constexpr int row_height = 52;

struct Memory {
  std::string_view name;
  std::int64_t start = 0;
  std::optional<std::int64_t> size;
  std::vector<avr::Range> blocks;
  std::string_view use = "used";
};

/// The bar spans the device's memory, and any block outside it.
std::string bar(const Memory& memory, int top) {
  std::int64_t begin = memory.start;
  std::int64_t end = memory.start + std::max<std::int64_t>(memory.size.value_or(0), 1);
  std::int64_t used = 0;
  for (const avr::Range& block : memory.blocks) {
    begin = std::min<std::int64_t>(begin, block.begin);
    end = std::max<std::int64_t>(end, block.end);
    used += block.end - block.begin;
  }
  const double scale = bar_width / static_cast<double>(end - begin);
  std::string svg = fmt::format(
      R"svg(<g transform="translate({} {})"><text x="-10" y="17" text-anchor="end">{}</text><rect class="free" width="{}" height="24"/>)svg",
      bar_left, top, memory.name, bar_width);
  for (const avr::Range& block : memory.blocks) {
    svg += fmt::format(
        R"(<rect class="used" x="{:.1f}" width="{:.1f}" height="24"><title>{:#06x} to {:#06x}</title></rect>)",
        static_cast<double>(block.begin - begin) * scale, std::max(1.0, (block.end - block.begin) * scale),
        block.begin, block.end - 1);
  }
  return svg +
         fmt::format(
             R"(<text y="40">{:#06x}</text><text x="{}" y="40" text-anchor="middle">{}{} bytes {}</text><text x="{}" y="40" text-anchor="end">{:#06x}</text></g>)",
             begin, bar_width / 2, used, memory.size ? fmt::format(" of {}", *memory.size) : "", memory.use,
             bar_width, end - 1);
}

std::string_view cell(const migrate::RoutineFacts& routine, unsigned reg) {
  if (routine.reads.has(reg)) return routine.clobbers.has(reg) ? "<td class=rw>B" : "<td class=r>R";
  return routine.clobbers.has(reg) ? "<td class=w>W" : "<td>";
}

}  // namespace

std::string memory_map(const migrate::Program& program) {
  const avr::Device& device = program.device;
  const Memory memories[] = {
      {"Flash", 0, device.flash_bytes, program.flash.blocks()},
      {"EEPROM", 0, device.eeprom_bytes, program.eeprom.blocks()},
      {"RAM", device.ram_start, device.ram_bytes, program.ram, "reserved in .dseg"},
      {"RAM", device.ram_start, program.translation.fixed_ram.empty() ? std::nullopt : device.ram_bytes,
       program.translation.fixed_ram, "named by fixed addresses"}};
  std::string bars;
  int height = 0;
  for (const Memory& memory : memories) {
    if (memory.blocks.empty() && memory.size.value_or(0) == 0) continue;
    bars += bar(memory, height);
    height += row_height;
  }
  return fmt::format(R"(<svg viewBox="0 0 900 {}" role="img" aria-label="Memory map">{}</svg>)", height,
                     bars);
}

std::string register_grid(const migrate::Program& program) {
  constexpr unsigned registers = 32;
  const unsigned first = program.device.reduced_core() ? 16 : 0;
  const abi::Convention roles = abi::convention(program.device.reduced_core());
  std::string html =
      "<p>R: reads the value that it is given. W: leaves it changed. B: both. Compiled C relies on the "
      "underlined registers."
      "<table class=grid><thead><tr><th>Routine";
  for (unsigned reg = first; reg < registers; ++reg) {
    html +=
        fmt::format("<th{}>r{}", roles.call_saved.has(reg) || reg == roles.zero ? " class=saved" : "", reg);
  }
  html += "<th>Stack<tbody>";
  for (const migrate::RoutineFacts& routine : program.translation.routines) {
    html += fmt::format("<tr><th>{}{}", escape(routine.name), routine.handler ? " <i>interrupt</i>" : "");
    for (unsigned reg = first; routine.decided && reg < registers; ++reg) html += cell(routine, reg);
    if (!routine.decided) html += fmt::format("<td colspan={}>cannot tell", registers - first);
    html += routine.stack_bytes ? fmt::format("<td>{}", *routine.stack_bytes) : "<td>?";
  }
  return html + "</table>";
}

}  // namespace avrasm::report
