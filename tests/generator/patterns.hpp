// Random text from patterns. In `ldi {high}, {byte}` each name in braces stands for one of its alternatives.
#pragma once

#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <vector>

namespace avrasm::test {

/// One seed gives the same numbers with every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::size_t below(std::size_t end) { return static_cast<std::size_t>(engine_() % end); }
  std::size_t between(std::size_t least, std::size_t most) { return least + below(most - least + 1); }
  bool chance(std::size_t percent) { return below(100) < percent; }

  template <typename Items>
  const auto& pick(const Items& items) {
    return items[below(std::size(items))];
  }

  template <typename Items>
  void shuffle(Items& items) {
    for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
  }

 private:
  std::mt19937_64 engine_;
};

/// Besides names, braces may hold:
/// - `{3..7}`, a number in that range;
/// - `{~Name}`, that word, at times in another letter case;
/// - `{expr:early}`, an `expr` within which `{symbol}` means `{early}` and not `{any}`.
class Patterns {
 public:
  explicit Patterns(Random& random) : random_(&random) {}

  /// The first alternative must lead to an end: it is the one taken once a text has grown long.
  void define(const std::string& name, std::vector<std::string> alternatives) {
    rules_[name] = std::move(alternatives);
  }
  void add(const std::string& name, const std::string& alternative, std::size_t weight = 1);

  std::string expand(std::string_view pattern);

 private:
  void append(std::string& text, std::string_view pattern, std::string_view pool, unsigned depth);
  void append_item(std::string& text, std::string_view item, std::string_view pool, unsigned depth);

  Random* random_;
  std::map<std::string, std::vector<std::string>, std::less<>> rules_;
};

}  // namespace avrasm::test
