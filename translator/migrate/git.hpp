// What a migration asks of git. Names are relative to `folder`, which need not be the top of the checkout.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace avrasm::migrate {

/// Throws `Failure` with git's own words.
std::string git(const std::string& folder, std::vector<std::string> arguments);

/// The last commit that changed a file. Empty if git does not track it, or is not installed.
std::optional<std::string> last_commit(const std::string& folder, std::string_view name);

/// One of the files that has changed after a commit, in a later one or in the work tree.
std::optional<std::string> changed_since(const std::string& folder, const std::string& commit,
                                         std::span<const std::string> names);

}  // namespace avrasm::migrate
