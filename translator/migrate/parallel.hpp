// Work spread over the cores, with a progress line on a terminal.
#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

namespace avrasm::migrate {

class Workers {
 public:
  /// 0 means one thread per core.
  explicit Workers(unsigned threads);

  /// Calls `work` for 0 up to `count`, in any order. After an exception no more calls start, and it is
  /// rethrown.
  void run(std::string_view activity, std::size_t count, const std::function<void(std::size_t)>& work) const;

 private:
  unsigned threads_;
};

}  // namespace avrasm::migrate
