#include "translator/statistics.hpp"

#include "translator/render.hpp"

namespace avrasm {
namespace {

std::string_view to_string(rewrite::Compromise::Kind kind) {
  using enum rewrite::Compromise::Kind;
  return kind == expanded ? "expanded" : kind == folded ? "folded" : "disabled";
}

/// Rounded down, so that 100.0% means all.
std::string share(std::string_view what, std::size_t kept, std::size_t all) {
  const std::size_t per_mille = all == 0 ? 1000 : kept * 1000 / all;
  return fmt::format("{}: {} of {} ({}.{}%)\n", what, kept, all, per_mille / 10, per_mille % 10);
}

}  // namespace

std::string render(const rewrite::Statistics& statistics, const Sources& sources) {
  std::string text;
  for (const rewrite::Compromise& compromise : statistics.compromises) {
    text += fmt::format("{}: {}: {}\n", render_place(compromise.place, sources), to_string(compromise.kind),
                        compromise.reason);
  }
  return text + share("comments kept", statistics.comments_kept, statistics.comments) +
         share("macro calls kept", statistics.macro_calls_kept, statistics.macro_calls) +
         share("statements symbolic and on one line", statistics.statements_kept, statistics.statements);
}

}  // namespace avrasm
