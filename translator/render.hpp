// Diagnostics as text: GCC's first line, which editors and CI parse, then the source line with a caret.
#pragma once

#include <string>

#include "grammar/source/diagnostics.hpp"

namespace avrasm {

enum class Colour : bool { off, on };

enum class Excerpts : bool { off, on };

/// With its notes and its remedy. Every line ends in a line feed.
std::string render(const Diagnostic& diagnostic, const Sources& sources, Colour colour = Colour::off,
                   Excerpts excerpts = Excerpts::on);
std::string render(const Diagnostics& diagnostics, const Sources& sources, Colour colour = Colour::off);

/// A message that has no place: `avrasm2gas: error: ...`.
std::string render(Severity severity, std::string_view message, Colour colour = Colour::off);

/// `file:line:column`, or the program's name for a span outside every file.
std::string render_place(Span span, const Sources& sources);

std::string_view to_string(Severity severity);

}  // namespace avrasm
