// RAM that legacy code uses by number. The linker knows nothing of it, and would put C's data there.
#pragma once

#include "rules/link/assembly.hpp"
#include "rules/link/interface.hpp"

namespace avrasm::link {

struct FixedRam {
  std::vector<avr::Range> ranges;  ///< In order, and apart.
  std::vector<std::string> flags;  ///< They put C's data, and its stack if need be, into the largest gap.
};

/// `labels_stay` adds all that `.dseg` places. What the options do not cover is reported.
FixedRam find_fixed_ram(const Options& options, const Interface& interface, const abi::Analysis& analysis,
                        const eval::Run& run, bool labels_stay, Diagnostics& diagnostics);

/// A loop that stores from the start of RAM, and names its end or its size, is not using a buffer.
bool clears_all_ram(const abi::FixedAccess& access, const eval::Run& run);

/// Makes the link fail if C's data, or the start of its stack, lands on any of it.
void add_ram_checks(Assembly& code, const FixedRam& ram, bool legacy_startup);

/// `0x100-0x806`, as the option takes it.
std::string to_string(avr::Range range);

}  // namespace avrasm::link
