// Absolute paths of what the tests use.
#pragma once

#include <string>
#include <string_view>

namespace avrasm::test {

/// The avrasm2gas of this build.
std::string program_path();

/// A file or folder of the repository, such as `corpus/programs`.
std::string repository_path(std::string_view relative);

}  // namespace avrasm::test
