#include "rules/rewrite/rows.hpp"

namespace avrasm::rewrite {

void Rows::append(Block& block, gas::Pieces pieces, std::string_view indent) {
  std::vector<Piece>& row = block.emplace_back(1, indent);
  row.insert(row.end(), pieces.begin(), pieces.end());
}

void Rows::undo(std::size_t kept) {
  own_.erase(own_.begin() + static_cast<std::ptrdiff_t>(kept), own_.end());
  above_.clear();
  below_.clear();
}

void Rows::write_lines(std::string_view code) {
  for (std::size_t end = code.find('\n'); end != std::string_view::npos; end = code.find('\n')) {
    write({code.substr(0, end)});
    code.remove_prefix(end + 1);
  }
}

[[gnu::flatten]] void Rows::flush(const ast::Line* source, bool ends) {
  for (const std::vector<Piece>& row : above_) sink_.write({row, source});
  if (!own_.empty()) sink_.write({own_, source, ends || !below_.empty()});
  for (const std::vector<Piece>& row : below_) sink_.write({row, source});
  undo(0);
}

}  // namespace avrasm::rewrite
