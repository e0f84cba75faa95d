// One HTML page on a migration. It has no script and loads nothing.
#pragma once

#include <string>

#include "translator/migrate/migration.hpp"
#include "translator/migrate/repository.hpp"

namespace avrasm::report {

/// Reads the originals again, so it is called before they move.
std::string html_report(const migrate::Repository& repository, const migrate::Migration& migration);

}  // namespace avrasm::report
