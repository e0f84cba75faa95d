// Registers by the names that the author gave them.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "grammar/eval/run.hpp"
#include "rules/abi/boundary.hpp"

namespace avrasm::abi {

/// Whether a name stands in a text as a whole word, in any letter case.
bool mentions(std::string_view text, std::string_view name);

class Aliases {
 public:
  explicit Aliases(const eval::Run& run);

  /// The alias in force at an instruction, preferring one that it spells out. Empty without one.
  [[nodiscard]] std::string_view of(Cell one, InstructionId at) const;
  /// `r16 (temp)`, or `r16`.
  [[nodiscard]] std::string describe(Cell one, InstructionId at) const;

 private:
  const eval::Run& run_;
  std::array<std::vector<const eval::AliasBinding*>, cell::c> by_register_;  ///< In order of definition.
};

}  // namespace avrasm::abi
