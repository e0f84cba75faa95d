// Results go to standard output; diagnostics and other messages go to standard error.
#pragma once

#include <cstdio>
#include <string_view>

#include "translator/render.hpp"

namespace avrasm {

bool is_terminal(std::FILE* stream);

/// On for a terminal, unless NO_COLOR is set or TERM is `dumb`.
Colour colour_for(std::FILE* stream);

void print_diagnostics(const Diagnostics& diagnostics, const Sources& sources);
void print_message(Severity severity, std::string_view message);

void print_result(std::string_view text);
/// Throws `Failure` if any result was lost, as on a full disk.
void flush_results();

}  // namespace avrasm
