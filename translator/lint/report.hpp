// The outcome of `lint`, and the formats in which it is written.
#pragma once

#include <string>
#include <vector>

#include "rules/abi/findings.hpp"
#include "translator/render.hpp"

namespace avrasm::lint {

struct Report {
  const abi::Analysis& analysis;
  const Sources& sources;
  std::vector<abi::Finding> findings;
  std::size_t allowed = 0;  ///< By comments.
  std::size_t in_baseline = 0;
};

/// Every finding as a diagnostic, and then the counts. Without exports, a long list is given briefly.
std::string to_text(const Report& report, Colour colour);
/// What each routine reads, returns and clobbers, and its deepest stack use.
std::string routines_as_text(const abi::Analysis& analysis);

std::string to_json(const Report& report, bool with_routines);
/// SARIF 2.1.0.
std::string to_sarif(const Report& report);

}  // namespace avrasm::lint
