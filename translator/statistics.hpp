// The text of `translate --stats`.
#pragma once

#include <string>

#include "rules/rewrite/request.hpp"

namespace avrasm {

/// Each place that could not stay as written, with the reason, and then the shares that did.
std::string render(const rewrite::Statistics& statistics, const Sources& sources);

}  // namespace avrasm
