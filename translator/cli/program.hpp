// From a command line to the program that it names.
#pragma once

#include "grammar/eval/options.hpp"
#include "translator/cli/command.hpp"

namespace avrasm::cli {

/// AVRASM2's options as given, with the time and the device folders of this machine, and no main file.
eval::Options common_options(const Arguments& arguments);

/// The configuration that the operand and the options describe. Throws `Failure`.
eval::Options program_options(const Arguments& arguments);

}  // namespace avrasm::cli
