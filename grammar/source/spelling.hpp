// "Did you mean": the candidate with the fewest edits, letter case aside.
#pragma once

#include <string_view>

namespace avrasm {

class NearestName {
 public:
  explicit NearestName(std::string_view wanted) : wanted_(wanted), edits_(wanted.size() / 4 + 2) {}

  void consider(std::string_view candidate);
  /// Empty if no candidate is near enough.
  [[nodiscard]] std::string_view best() const { return best_; }

 private:
  std::string_view wanted_;
  std::size_t edits_;
  std::string_view best_;
};

}  // namespace avrasm
