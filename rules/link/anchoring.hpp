// What ties a memory to its addresses, apart from the expressions that avr-as cannot relocate. RAM and EEPROM
// can then stay where they are, with a check at link time. Flash cannot, so there it is an error.
#pragma once

#include "rules/link/placement.hpp"

namespace avrasm::link {

/// `is_named` tells, by step, whether anything refers to a label.
void report_flash_anchors(const PlacementInput& input, const Assumptions& assumptions, const Parts& parts,
                          const std::vector<bool>& is_named, Diagnostics& diagnostics);

std::optional<Anchoring> why_ram_stays(const PlacementInput& input, const Assumptions& assumptions);
std::optional<Anchoring> why_eeprom_stays(const PlacementInput& input, const Assumptions& assumptions);

}  // namespace avrasm::link
