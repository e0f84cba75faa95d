#include "grammar/eval/run.hpp"

#include "grammar/source/text.hpp"

namespace avrasm::eval {

const Symbol* Run::find_symbol(std::string_view name) const {
  const auto found = std::find_if(symbols.rbegin(), symbols.rend(), [&](const Symbol& symbol) {
    return !symbol.local &&
           (options.case_sensitive ? symbol.name == name : equal_ignoring_case(symbol.name, name));
  });
  return found == symbols.rend() ? nullptr : &*found;
}

void add_trace(Diagnostic& diagnostic, const std::vector<Frame>& frames, FrameId frame) {
  for (; frame != 0; frame = frames[frame].parent) {
    const Frame& entered = frames[frame];
    if (entered.kind == Frame::Kind::macro) {
      diagnostic.note(entered.entered_at, fmt::format("in expansion of macro '{}'", entered.name));
    } else if (!entered.entered_at.empty()) {
      diagnostic.note(entered.entered_at, "in the file included here");
    }
  }
}

}  // namespace avrasm::eval
