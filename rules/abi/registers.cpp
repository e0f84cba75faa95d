#include "rules/abi/registers.hpp"

#include <array>
#include <string_view>

namespace avrasm::abi {

std::string name_of(Cell one) {
  constexpr std::array<std::string_view, cell::count - cell::c> names = {
      "C", "Z", "N", "V", "S", "H", "T", "I", "RAMPD", "RAMPX", "RAMPY", "RAMPZ", "EIND"};
  return one < cell::c ? "r" + std::to_string(one) : std::string(names[one - cell::c]);
}

std::string to_string(Cells cells) {
  std::string text;
  while (!cells.empty()) {
    const Cell first = *cells.begin();
    Cell last = first;
    while (last + 1 < cell::c && cells.has(last + 1U)) ++last;
    if (last == first + 1) last = first;
    if (!text.empty()) text += ", ";
    text += name_of(first);
    if (last != first) text += "-" + name_of(last);
    cells -= Cells::range(first, last);
  }
  return text;
}

}  // namespace avrasm::abi
