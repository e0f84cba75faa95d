#include <fmt/core.h>

#include <algorithm>
#include <boost/nowide/utf/convert.hpp>

#include "translator/report/html.hpp"

namespace avrasm::report {
namespace {

using migrate::Mark;

/// Lines end in LF, CRLF or CR, as diagnostics count them.
std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const auto end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
    lines.emplace_back(text.begin(), end);
    text.remove_prefix(lines.back().size());
    text.remove_prefix(std::min<std::size_t>(text.size(), text.starts_with("\r\n") ? 2 : 1));
  }
  return lines;
}

std::string_view style_of(const Mark& mark) { return mark.kind == Mark::Kind::folded ? "folded" : "finding"; }

class Listing {
 public:
  Listing(std::string_view original, const migrate::TranslatedFile& file)
      : left_(lines_of(original)), marks_(file.marks), mark_(marks_.begin()) {}

  /// `source` is the line of the original that `text` comes from, or 0.
  void add(std::uint32_t source, std::string_view text) {
    while (shown_ + 1 < std::min<std::size_t>(source, left_.size() + 1)) add_next_original({});
    if (shown_ + 1 == source && shown_ < left_.size()) {
      add_next_original(text);
    } else {
      add_row("<tr><th>", {}, text);
    }
  }

  std::string finish() {
    while (shown_ < left_.size()) add_next_original({});
    return std::move(html_);
  }

 private:
  void add_row(std::string_view start, std::string_view left, std::string_view right) {
    html_.append(start).append("<td>").append(escape(left)).append("<td>").append(escape(right));
  }

  void add_next_original(std::string_view right) {
    const std::string_view left = left_[shown_++];
    const bool marked = mark_ != marks_.end() && mark_->line == shown_;
    add_row(
        (marked ? fmt::format("<tr class={}><th>", style_of(*mark_)) : "<tr><th>") + std::to_string(shown_),
        left, right);
    for (; mark_ != marks_.end() && mark_->line == shown_; ++mark_) {
      html_ +=
          fmt::format("<tr class=\"mark {}\"><th><td colspan=2>{}", style_of(*mark_), escape(mark_->text));
    }
  }

  std::vector<std::string_view> left_;
  const std::vector<Mark>& marks_;
  std::vector<Mark>::const_iterator mark_;
  std::size_t shown_ = 0;
  std::string html_;
};

}  // namespace

std::string escape(std::string_view text) {
  std::string html;
  html.reserve(text.size());
  bool ascii = true;
  for (const char c : text) {
    ascii &= static_cast<unsigned char>(c) < 0x80;
    switch (c) {
      case '&': html += "&amp;"; break;
      case '<': html += "&lt;"; break;
      case '>': html += "&gt;"; break;
      case '"': html += "&quot;"; break;
      case '\0': html += "&#xFFFD;"; break;
      default: html += c;
    }
  }
  return ascii ? html : boost::nowide::utf::convert_string<char>(html.data(), html.data() + html.size());
}

std::string side_by_side(std::string_view original, const migrate::TranslatedFile& file) {
  Listing listing(original, file);
  const std::vector<std::string_view> right = lines_of(file.text);
  for (std::size_t i = 0; i < right.size(); ++i)
    listing.add(i < file.source_lines.size() ? file.source_lines[i] : 0, right[i]);
  return listing.finish();
}

}  // namespace avrasm::report
