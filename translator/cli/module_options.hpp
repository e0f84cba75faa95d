// The options that make a module, which `translate` and `verify` share.
#pragma once

#include "rules/link/options.hpp"
#include "translator/cli/command.hpp"

namespace avrasm::cli {

/// `options`, followed by those of a module.
std::vector<Option> with_module_options(std::vector<Option> options);

/// Empty for whole firmware. Throws `Failure`.
std::optional<link::Options> read_module_options(const Arguments& arguments, Sources& sources);

}  // namespace avrasm::cli
