// What the user declares about a module. Each span is one option's value, in text that `Sources` owns.
#pragma once

#include <string>
#include <vector>

#include "grammar/source/sources.hpp"

namespace avrasm::link {

struct Options {
  std::vector<Span> exports;
  std::vector<Span> imports;
  std::vector<Span> replacements;
  std::vector<Span> reserved;   ///< Registers that C is compiled to leave alone.
  std::vector<Span> lasting;    ///< Registers that are kept in RAM while C runs.
  std::vector<Span> constants;  ///< `r2 = 0`
  std::vector<Span> fixed_ram;  ///< `0x100-0x806` or `buffer:64`
  std::vector<Span> c_vectors;  ///< Interrupts that C handles.
  bool legacy_startup = false;
  std::string code_section;  ///< Each is empty for the usual one.
  std::string table_section;
  std::string ram_section;
  std::string eeprom_section;
};

}  // namespace avrasm::link
