// The header through which C, C++ and other assembly files see a module.
#pragma once

#include <span>
#include <string>

#include "rules/link/interface.hpp"

namespace avrasm::link {

/// `file_name` is the header's own, and `flags` are those that C must be compiled and linked with.
std::string header_text(const Interface& interface, const abi::Analysis& analysis, std::string_view file_name,
                        std::span<const std::string> flags);

}  // namespace avrasm::link
