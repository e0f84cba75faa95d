#include "translator/io/output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <set>

#include "translator/io/temporary.hpp"

namespace avrasm {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot_write(const fs::path& path, std::string_view reason) {
  throw Failure(fmt::format("cannot write '{}': {}", path.generic_string(), reason));
}

fs::path resolve(const fs::path& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path.empty() ? "." : path) / "", error);
  if (error) cannot_write(path, error.message());
  return resolved / "";
}

bool holds(const fs::path& path, std::string_view text) {
  std::error_code error;
  if (fs::file_size(path, error) != text.size()) return false;
  std::string present(text.size(), '\0');
  std::ifstream file(path, std::ios::binary);
  return file.read(present.data(), static_cast<std::streamsize>(present.size())) && present == text;
}

/// Decides where writing is allowed.
class Guard {
 public:
  Guard(fs::path folder, const std::vector<std::string>& inputs)
      : folder_(std::move(folder)), inputs_(inputs) {}

  void check_inside(const fs::path& relative) {
    const fs::path parent = relative.parent_path();
    if (parent.empty() || !checked_folders_.insert(parent).second) return;
    if (!resolve(folder_ / parent).native().starts_with(resolve(folder_).native())) {
      cannot_write(folder_ / relative, "it lies outside the output folder");
    }
  }

  void check_once(const fs::path& target) {
    if (!targets_.insert(target.lexically_normal().native()).second)
      cannot_write(target, "two outputs have this name");
  }

  void check_replaceable(const fs::path& target, fs::file_status status) {
    if (!fs::is_regular_file(status)) cannot_write(target, "it is not a regular file");
    std::error_code error;
    if (inputs_by_size_.empty()) {
      for (const std::string& input : inputs_) inputs_by_size_.emplace(fs::file_size(input, error), &input);
    }
    const auto [first, last] = inputs_by_size_.equal_range(fs::file_size(target, error));
    if (std::any_of(first, last,
                    [&](const auto& input) { return fs::equivalent(*input.second, target, error); })) {
      cannot_write(target, "it is one of the input files");
    }
  }

 private:
  fs::path folder_;
  const std::vector<std::string>& inputs_;
  std::multimap<std::uintmax_t, const std::string*> inputs_by_size_;
  std::set<fs::path> checked_folders_;
  std::set<fs::path::string_type> targets_;
};

/// Files that wait under temporary names. Unless they are committed, they go again, with the folders made for
/// them.
class Staging {
 public:
  Staging() = default;
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;

  ~Staging() {
    std::error_code ignored;
    for (const Staged& file : files_) fs::remove(file.temporary, ignored);
    std::for_each(folders_.rbegin(), folders_.rend(),
                  [&](const fs::path& folder) { fs::remove(folder, ignored); });
  }

  void add(const fs::path& target, std::string_view text) {
    create_folder(target.parent_path());
    fs::path temporary;
    std::FILE* file = nullptr;
    while (file == nullptr) {
      temporary = target.parent_path() / fmt::format(".{}.tmp", unique_name());
      file = std::fopen(temporary.string().c_str(), "wbx");
      if (file == nullptr && errno != EEXIST) cannot_write(target, std::generic_category().message(errno));
    }
    files_.push_back({temporary, target});
    const bool written = text.empty() || std::fwrite(text.data(), text.size(), 1, file) == 1;
    if (std::fclose(file) != 0 || !written) cannot_write(target, std::generic_category().message(errno));
  }

  void add_copy(const fs::path& target, const fs::path& from) {
    create_folder(target.parent_path());
    files_.push_back({target.parent_path() / fmt::format(".{}.tmp", unique_name()), target});
    std::error_code error;
    fs::copy_file(from, files_.back().temporary, error);
    if (error) cannot_write(target, fmt::format("copying '{}': {}", from.generic_string(), error.message()));
  }

  void commit() {
    for (; !files_.empty(); files_.pop_back()) {
      std::error_code error;
      fs::rename(files_.back().temporary, files_.back().target, error);
      if (error) cannot_write(files_.back().target, error.message());
    }
    folders_.clear();
  }

 private:
  struct Staged {
    fs::path temporary;
    fs::path target;
  };

  void create_folder(const fs::path& folder) {
    std::error_code error;
    if (!folder.has_relative_path() || fs::is_directory(folder, error)) return;
    create_folder(folder.parent_path());
    if (fs::create_directory(folder, error)) folders_.push_back(folder);
    if (error) {
      throw Failure(
          fmt::format("cannot create the folder '{}': {}", folder.generic_string(), error.message()));
    }
  }

  std::vector<Staged> files_;
  std::vector<fs::path> folders_;
};

}  // namespace

void Output::protect(const Sources& inputs) {
  for (FileId file = 0; file < inputs.size(); ++file) {
    if (inputs[file].on_disk) protect(inputs[file].path);
  }
}

void Output::write() const {
  Guard guard(folder_, inputs_);
  Staging staging;
  for (const File& file : files_) {
    const fs::path target = file.confined ? fs::path(folder_) / file.path : fs::path(file.path);
    if (file.confined) guard.check_inside(file.path);
    guard.check_once(target);
    std::error_code error;
    if (const fs::file_status status = fs::status(target, error); fs::exists(status)) {
      guard.check_replaceable(target, status);
      if (file.copy_of.empty() && holds(target, file.text)) continue;
    }
    file.copy_of.empty() ? staging.add(target, file.text) : staging.add_copy(target, file.copy_of);
  }
  staging.commit();
}

}  // namespace avrasm
