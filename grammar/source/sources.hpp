// Source files as bytes. Strings in AVRASM2 source are data in any 8-bit encoding, so nothing is decoded.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace avrasm {

/// A piece of a file that `Sources` owns. Its address is its position; `Sources::locate` decodes it.
using Span = std::string_view;

using FileId = std::uint32_t;

/// Failed I/O, bad usage or a missing tool. Faults in the user's source are diagnostics instead.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct SourceFile {
  std::string path;  ///< As diagnostics show it, with forward slashes. It opens from the working folder.
  std::string text;
  bool on_disk = true;  ///< False for text from the command line.
};

struct Location {
  FileId file = 0;
  std::uint32_t line = 1;
  std::uint32_t column = 1;  ///< In bytes.
  Span line_text;            ///< Without its line end.
};

/// The bytes of a regular file. Throws `Failure`, also above `limits::file_bytes`.
std::string read_file(const std::string& path);

class Sources {
 public:
  /// Reads a file once; a second call with the same path gives the same id. Throws `Failure`.
  FileId load(const std::string& path);
  FileId add(std::string name, std::string text, bool on_disk = false);

  [[nodiscard]] const SourceFile& operator[](FileId file) const { return files_[file]; }
  [[nodiscard]] FileId size() const { return static_cast<FileId>(files_.size()); }

  /// Empty for text that no file holds, such as a pasted name.
  [[nodiscard]] std::optional<FileId> file_of(Span span) const;
  [[nodiscard]] std::optional<Location> locate(Span span) const;

 private:
  std::deque<SourceFile> files_;
  std::map<std::string, FileId, std::less<>> by_path_;
  std::map<const char*, FileId, std::less<>> by_address_;
  mutable std::map<FileId, std::vector<std::uint32_t>> line_starts_;
};

/// The text from the start of `first` to the end of `last`, both in one file.
inline Span join(Span first, Span last) {
  return {first.data(), static_cast<std::size_t>(last.data() + last.size() - first.data())};
}

inline bool contains(Span outer, Span inner) {
  const std::less<> before;
  return !before(inner.data(), outer.data()) &&
         !before(outer.data() + outer.size(), inner.data() + inner.size());
}

}  // namespace avrasm
