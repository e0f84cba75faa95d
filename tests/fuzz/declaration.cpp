#include "rules/link/declaration.hpp"

#include "tests/fuzz/target.hpp"
#include "translator/render.hpp"

void avrasm::test::fuzz(const std::string& input) {
  Sources sources;
  Diagnostics diagnostics;
  const auto declaration = link::parse_declaration(sources[sources.add("--export", input)].text, diagnostics);
  if (declaration && declaration->form != link::Declaration::Form::name) link::c_text(*declaration);
  render(diagnostics, sources);
}
