#include "tests/generator/patterns.hpp"

#include <cctype>
#include <stdexcept>

#include "grammar/source/text.hpp"

namespace avrasm::test {
namespace {

constexpr std::size_t long_text = 70;
constexpr unsigned deep = 30;

std::string to_upper(std::string_view word) {
  std::string upper(word);
  for (char& c : upper) c = static_cast<char>(std::toupper(c));
  return upper;
}

}  // namespace

void Patterns::add(const std::string& name, const std::string& alternative, std::size_t weight) {
  std::vector<std::string>& alternatives = rules_[name];
  alternatives.insert(alternatives.end(), weight, alternative);
}

std::string Patterns::expand(std::string_view pattern) {
  std::string text;
  append(text, pattern, "any", 0);
  return text;
}

void Patterns::append(std::string& text, std::string_view pattern, std::string_view pool, unsigned depth) {
  for (std::size_t open = 0; (open = pattern.find('{')) != std::string_view::npos;) {
    const std::size_t close = pattern.find('}', open);
    text += pattern.substr(0, open);
    append_item(text, pattern.substr(open + 1, close - open - 1), pool, depth);
    pattern.remove_prefix(close + 1);
  }
  text += pattern;
}

void Patterns::append_item(std::string& text, std::string_view item, std::string_view pool, unsigned depth) {
  if (item.starts_with('~')) {
    const std::string_view word = item.substr(1);
    text += random_->chance(85) ? std::string(word) : random_->chance(50) ? to_upper(word) : to_lower(word);
  } else if (const std::size_t dots = item.find(".."); dots != std::string_view::npos) {
    text += std::to_string(
        random_->between(std::stoul(std::string(item)), std::stoul(std::string(item.substr(dots + 2)))));
  } else if (const std::size_t colon = item.find(':'); colon != std::string_view::npos) {
    append_item(text, item.substr(0, colon), item.substr(colon + 1), depth);
  } else {
    const auto rule = rules_.find(item == "symbol" ? pool : item);
    if (rule == rules_.end()) throw std::logic_error("no pattern is named " + std::string(item));
    const bool wind_up = text.size() > long_text || depth > deep;
    append(text, wind_up ? rule->second.front() : random_->pick(rule->second), pool, depth + 1);
  }
}

}  // namespace avrasm::test
