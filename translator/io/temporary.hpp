#pragma once

#include <string>

namespace avrasm {

/// A file name that no other thread has, and most likely no other process. Create it exclusively.
std::string unique_name();

/// A new, private folder among the system's temporary files. It goes with this object.
class TemporaryFolder {
 public:
  /// Throws `Failure`.
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  /// Absolute, with forward slashes.
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string path(std::string_view name) const { return path_ + '/' + std::string(name); }

 private:
  std::string path_;
};

}  // namespace avrasm
