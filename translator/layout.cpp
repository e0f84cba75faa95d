#include "translator/layout.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "grammar/source/text.hpp"

namespace avrasm {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view include_suffix = ".sinc";

fs::path full_path(const std::string& path) { return fs::absolute(path).lexically_normal(); }

}  // namespace

std::string includable(std::string path) {
  const auto is_unsafe = [](char c) {
    return static_cast<unsigned char>(c) < ' ' || std::string_view("\"\\?*<>|:\x7F").find(c) != Span::npos;
  };
  std::replace_if(path.begin(), path.end(), is_unsafe, '_');
  return path;
}

std::string IncludeNames::claim(const std::string& source_path) {
  const std::string whole = includable(source_path);
  std::string stem = fs::path(whole).replace_extension().generic_string();
  for (unsigned attempt = 1; !taken_.insert(to_lower(stem)).second; ++attempt) {
    // Counting on from the number of names taken keeps many files of one name from costing quadratic time.
    stem =
        attempt == 1 ? whole : fmt::format("{}-{}", whole, attempt < 10 ? attempt : taken_.size() + attempt);
  }
  return stem.append(include_suffix);
}

ProgramLayout::ProgramLayout(const Sources& sources, FileId main_file, std::string main_name)
    : sources_(&sources), main_file_(main_file), main_name_(std::move(main_name)) {}

std::string ProgramLayout::operator()(FileId file) {
  if (file == main_file_) return main_name_;
  const fs::path source = full_path((*sources_)[file].path);
  const fs::path below = source.lexically_relative(full_path((*sources_)[main_file_].path).parent_path());
  const bool outside = below.empty() || *below.begin() == "..";
  return fmt::format("{}-includes/{}", includable(fs::path(main_name_).stem().string()),
                     names_.claim((outside ? source.filename() : below).generic_string()));
}

}  // namespace avrasm
