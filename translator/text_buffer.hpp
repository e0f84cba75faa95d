// Output grows by a few bytes at a time, and `std::string::append` is a library call for each.
#pragma once

#include <cstring>
#include <string>
#include <string_view>

namespace avrasm {

class TextBuffer {
 public:
  void reserve(std::size_t size) { storage_.resize(std::max(size, storage_.size())); }

  void operator+=(char byte) { *extend(1) = byte; }
  void operator+=(std::string_view text) {
    if (!text.empty()) std::memcpy(extend(text.size()), text.data(), text.size());
  }

  [[nodiscard]] std::string_view view() const { return {storage_.data(), size_}; }
  [[nodiscard]] std::size_t size() const { return size_; }
  std::string take() && {
    storage_.resize(size_);
    return std::move(storage_);
  }

 private:
  char* extend(std::size_t count) {
    if (size_ + count > storage_.size()) storage_.resize(2 * (size_ + count));
    size_ += count;
    return storage_.data() + size_ - count;
  }

  std::string storage_;
  std::size_t size_ = 0;
};

}  // namespace avrasm
