// A declaration is C with the legacy registers added: `uint16_t square(uint8_t n @ r17) @ r3:r4`.
// Parsing needs no program. signature.hpp then gives each byte its place on both sides of a call.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "grammar/source/diagnostics.hpp"

namespace avrasm::link {

/// A parameter, a result or a variable.
struct Value {
  Span text;                     ///< The C part: `const char *s`. A result's has no name in it.
  Span name;                     ///< May be empty.
  std::optional<unsigned> size;  ///< In bytes; 0 for `void`; empty for a structure or an unknown typedef.
  bool constant = false;         ///< The value itself is `const`, not what it points to.
  std::vector<Span> registers;   ///< As written after `@`, high byte first.
};

struct Declaration {
  enum class Form : std::uint8_t { name, routine, variable };
  Form form = Form::name;
  Span text;
  Span name;    ///< What C calls it.
  Span label;   ///< What the source calls it: `name`, unless the declaration ends in `= label`.
  Value value;  ///< A routine's result, or the variable. For an array, `size` is that of one element.
  std::vector<Value> parameters;
  bool variadic = false;
  bool array = false;
  std::optional<std::uint32_t> elements = 1;  ///< Empty for `[]`.
};

/// The result points into `text`. Give it text that `Sources` owns, and errors have a place.
std::optional<Declaration> parse_declaration(Span text, Diagnostics& diagnostics);

/// A routine's or a variable's declaration as C reads it, without the semicolon.
std::string c_text(const Declaration& declaration);

}  // namespace avrasm::link
