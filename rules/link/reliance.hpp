// The distances and alignments that a program relies on, as marks on its parts.
#pragma once

#include "rules/link/placement.hpp"

namespace avrasm::link {

/// By step, what refers to each label.
struct References {
  std::vector<bool> is_named;   ///< Anything.
  std::vector<bool> is_taken;   ///< Something other than a jump.
  std::vector<StepId> entries;  ///< Those that C calls.
};

References find_references(const Listing& listing, const Interface& interface);

/// What must stay in the first page of flash, because the code takes its high byte for 0.
struct FirstPage {
  std::vector<Limit> limits;
  StepId use = 0;  ///< The first step that does.
};

/// Sets `Part::joined` and `Part::alignment`.
FirstPage mark_reliance(const PlacementInput& input, const Assumptions& assumptions,
                        const References& references, Parts& parts);

}  // namespace avrasm::link
