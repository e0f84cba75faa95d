#include "translator/render.hpp"

#include <algorithm>

namespace avrasm {
namespace {

constexpr std::string_view program_name = "avrasm2gas";
constexpr std::size_t shown_line_bytes = 160;
constexpr std::size_t shown_message_bytes = 2000;

namespace style {
constexpr std::string_view bold = "1";
constexpr std::string_view green = "1;32";

constexpr std::string_view of(Severity severity) {
  return severity == Severity::error ? "1;31" : severity == Severity::warning ? "1;35" : "1;36";
}
}  // namespace style

std::string paint(std::string_view text, std::string_view code, Colour colour) {
  return colour == Colour::on ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
}

/// Source text must not steer the terminal.
std::string printable(std::string_view text) {
  std::string shown(text.substr(0, shown_message_bytes));
  const auto is_control = [](unsigned char c) { return (c < ' ' && c != '\t' && c != '\n') || c == 0x7F; };
  std::replace_if(shown.begin(), shown.end(), is_control, '?');
  return text.size() > shown.size() ? shown + "..." : shown;
}

constexpr bool continues_utf8(char c) { return (static_cast<unsigned char>(c) & 0xC0U) == 0x80U; }

/// As wide as `text` on a terminal, whatever its tab stops.
std::string blank_out(std::string_view text, char fill) {
  std::string blank;
  for (const char c : text) {
    if (!continues_utf8(c)) blank += c == '\t' ? '\t' : fill;
  }
  return blank;
}

std::string excerpt(const Location& location, std::size_t length, Colour colour) {
  const Span line = location.line_text;
  const std::size_t column = std::min<std::size_t>(location.column - 1, line.size());
  const std::size_t lead = shown_line_bytes / 2;
  const std::size_t from = line.size() > shown_line_bytes && column > lead ? column - lead : 0;
  const Span window = line.substr(from, shown_line_bytes);
  const std::string_view before = from > 0 ? "..." : "";
  const std::string_view after = from + window.size() < line.size() ? "..." : "";

  const std::string indent = blank_out(before, ' ') + blank_out(window.substr(0, column - from), ' ');
  const std::string underline = blank_out(window.substr(column - from, length), '~');
  const std::string caret = '^' + underline.substr(std::min<std::size_t>(1, underline.size()));
  const std::string number = fmt::format("{:5}", location.line);
  return fmt::format("{} | {}{}{}\n{:{}} | {}{}\n", number, before, printable(window), after, "",
                     number.size(), indent, paint(caret, style::green, colour));
}

std::string headline(std::string_view place, Severity severity, std::string_view message, Colour colour) {
  return fmt::format("{} {} {}", paint(printable(place) + ':', style::bold, colour),
                     paint(fmt::format("{}:", to_string(severity)), style::of(severity), colour),
                     printable(message));
}

std::string located(Span span, Severity severity, std::string_view message, std::string_view tag,
                    const Sources& sources, Colour colour, Excerpts excerpts) {
  std::string text =
      fmt::format("{}{}\n", headline(render_place(span, sources), severity, message, colour), tag);
  if (const std::optional<Location> location = sources.locate(span); location && excerpts == Excerpts::on)
    text += excerpt(*location, span.size(), colour);
  return text;
}

}  // namespace

std::string_view to_string(Severity severity) {
  return severity == Severity::error ? "error" : severity == Severity::warning ? "warning" : "note";
}

std::string render_place(Span span, const Sources& sources) {
  const std::optional<Location> location = sources.locate(span);
  if (!location) return std::string(program_name);
  return fmt::format("{}:{}:{}", sources[location->file].path, location->line, location->column);
}

std::string render(const Diagnostic& diagnostic, const Sources& sources, Colour colour, Excerpts excerpts) {
  const std::string tag = fmt::format(" [{}]", info(diagnostic.check).name);
  std::string text =
      located(diagnostic.span, diagnostic.severity, diagnostic.message, tag, sources, colour, excerpts);
  for (const Note& note : diagnostic.notes) {
    text += located(note.span, Severity::note, note.message, "", sources, colour, excerpts);
  }
  if (!diagnostic.remedy.empty()) {
    text += fmt::format("{} {}\n", paint("help:", style::green, colour), printable(diagnostic.remedy));
  }
  return text;
}

std::string render(const Diagnostics& diagnostics, const Sources& sources, Colour colour) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics.all()) text += render(diagnostic, sources, colour);
  return text;
}

std::string render(Severity severity, std::string_view message, Colour colour) {
  return headline(program_name, severity, message, colour) + '\n';
}

}  // namespace avrasm
