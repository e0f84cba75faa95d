// Finds a repository's programs: those that its projects name, then the files that nothing includes.
#pragma once

#include <span>

#include "translator/migrate/inference.hpp"
#include "translator/migrate/parallel.hpp"

namespace avrasm::migrate {

/// Each program is evaluated and named. Recipes in `configured` take the place of all others for their files.
Migration discover(const Context& context, std::span<const project::Recipe> configured,
                   const Workers& workers);

}  // namespace avrasm::migrate
