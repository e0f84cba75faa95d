// What ties a memory to its addresses, apart from the expressions that avr-as cannot relocate. RAM and EEPROM
// can then stay where they are, with a check at link time. So can flash that is clear of C's.
#pragma once

#include "rules/link/placement.hpp"

namespace avrasm::link {

/// Returns the address from which flash must stay, if that is in its upper half. Reports any other tie, but
/// for one to the first page. `is_named` tells, by step, whether anything refers to a label.
std::optional<std::uint32_t> find_flash_anchors(const PlacementInput& input, const Assumptions& assumptions,
                                                const Parts& parts, const std::vector<bool>& is_named,
                                                Diagnostics& diagnostics);

/// For one of `Assumptions::fixed_page`: the high byte is 0, which holds while the module comes first in
/// flash.
bool is_in_first_page(const AddressUse& use, const Listing& listing);

std::optional<Anchoring> why_ram_stays(const PlacementInput& input, const Assumptions& assumptions);
std::optional<Anchoring> why_eeprom_stays(const PlacementInput& input, const Assumptions& assumptions);

}  // namespace avrasm::link
