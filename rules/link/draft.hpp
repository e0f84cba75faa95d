// The first draft of a module's settings, from what the analysis finds.
#pragma once

#include <string>

#include "grammar/eval/run.hpp"

namespace avrasm::link {

/// Commented TOML for the inside of a `[[program]]` table. What only the user can decide is commented out.
std::string draft_settings(const eval::Run& run);

}  // namespace avrasm::link
