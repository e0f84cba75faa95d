// Users' text as one word of a command or of a Makefile, where it must stay text.
#pragma once

#include <string>
#include <string_view>

namespace avrasm {

/// For a POSIX shell, and for a file of options that GCC reads by `@FILE`. A plain word stays as it is.
std::string shell_word(std::string_view word);

/// A file's name in a rule, as both make and Ninja read it.
std::string rule_word(std::string_view path);

}  // namespace avrasm
