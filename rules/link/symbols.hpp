// The global symbols of a module, and the wrappers behind them. All other names of the source stay local.
#pragma once

#include "rules/link/sections.hpp"
#include "rules/link/wrappers.hpp"

namespace avrasm::link {

struct Symbols {
  const Interface& interface;
  const abi::Analysis& analysis;
  const Listing& listing;
  const Wrappers& wrappers;
  avr::Segments movable;

  /// A source name gives way where C has it for something else, such as the routine's wrapper.
  [[nodiscard]] decltype(rewrite::Module::names) new_names() const;

  void add_exports(Assembly& code, SectionWriter& writer, Diagnostics& diagnostics) const;
  void add_calls_into_c(Assembly& code, std::span<const Replacement> replacements,
                        Diagnostics& diagnostics) const;
};

}  // namespace avrasm::link
