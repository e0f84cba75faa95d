// A replaced routine keeps its label. A jump to the wrapper of the C function follows it, and the routine's
// own lines become comments.
#pragma once

#include "rules/link/interface.hpp"
#include "rules/link/listing.hpp"

namespace avrasm::link {

struct Replacement {
  const Function* function = nullptr;
  /// The steps from `first` up to `end` are whole lines. Only the labels outside macros are left of them.
  StepId first = 0;
  StepId end = 0;
  abi::Cells changed;  ///< What the legacy routine changed.
};

/// Reports each routine that cannot be replaced, and leaves it out.
std::vector<Replacement> plan_replacements(const Interface& interface, const Listing& listing,
                                           Diagnostics& diagnostics);

/// What a call into C must leave as it is.
abi::Cells live_across(const Function& function, const Listing& listing, const abi::Analysis& analysis);

}  // namespace avrasm::link
