// `#line` markers, which make assembler errors and a debugger's steps point at the original source.
#pragma once

#include "translator/translation.hpp"

namespace avrasm {

/// Lines that have no source, such as wrappers, point at `own_path`, the translation itself.
void add_line_markers(OutputFile& file, std::string_view source_path, std::string_view own_path);

}  // namespace avrasm
