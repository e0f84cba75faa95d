// A HEX file that differs is called older only on evidence that owes nothing to our reading of the source.
// Without any, it may show a fault of ours, and a person must look.
#include "translator/migrate/old_images.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "grammar/source/text.hpp"
#include "translator/migrate/git.hpp"
#include "translator/project/words.hpp"
#include "translator/verification.hpp"

namespace avrasm::migrate {
namespace {

using Names = std::vector<std::string_view>;

constexpr std::size_t max_unnamed_images = 12;  ///< Tried for one program, although not called after it.
constexpr std::chrono::seconds clock_slack{2};  ///< Copying a folder gives its files different times.

/// The entry file's folder and the project's.
std::vector<std::string> homes_of(const Repository& repository, const Program& program) {
  std::vector<std::string> homes{std::string(folder_of(program.entry))};
  if (const auto project = repository.name(program.recipe.project_file))
    project::add_once(homes, std::string(folder_of(*project)));
  return homes;
}

/// In one of the program's folders, or just below in a folder for output, such as `Debug`.
bool lies_at_home(const Repository& repository, std::string_view name, const Program& program) {
  const std::vector<std::string> homes = homes_of(repository, program);
  const std::string_view folder = folder_of(name);
  if (project::holds(homes, folder)) return true;
  return project::holds(homes, folder_of(folder.substr(0, folder.size() - 1))) &&
         std::ranges::none_of(repository.in_folder(folder),
                              [](std::string_view file) { return suffix_of(file) == ".asm"; });
}

/// Where the project writes the file, else files of that name at home.
Names files_called(const Repository& repository, const Program& program, const std::string& path) {
  if (const auto exact = repository.find(repository.name(path).value_or(""))) return {*exact};
  Names found = repository.ending_in(file_of(path));
  std::erase_if(found, [&](std::string_view name) { return !lies_at_home(repository, name, program); });
  return found;
}

/// The HEX files that belong to a program by their names.
Names own_images(const Repository& repository, const Program& program) {
  Names found = files_called(repository, program, program.recipe.hex_file);
  if (!found.empty() || !program.recipe.configuration.empty()) return found;
  return files_called(repository, program, fmt::format("{}.hex", stem_of(program.entry)));
}

/// Those that belong to it only if they are equal.
Names other_images(const Repository& repository, const Program& program) {
  Names found = repository.nearest(fmt::format("{}.hex", stem_of(program.entry)), program.entry);
  for (const std::string& home : homes_of(repository, program)) {
    for (const char* below : {"", "Debug/", "Release/"}) {
      for (const std::string_view name : repository.in_folder(home + below)) {
        if (suffix_of(name) == ".hex") project::add_once(found, name);
      }
    }
  }
  found.resize(std::min(found.size(), max_unnamed_images));
  return found;
}

/// The file with another suffix, if there is one.
std::optional<std::string_view> companion(const Repository& repository, std::string_view name,
                                          std::string_view suffix) {
  return repository.find(fmt::format("{}{}{}", folder_of(name), stem_of(name), suffix));
}

std::optional<std::string_view> eeprom_image(const Repository& repository, const Program& program,
                                             std::string_view hex) {
  if (program.eeprom.empty()) return std::nullopt;
  for (const std::string_view suffix : {".eep", ".eep.hex"}) {
    if (const auto found = companion(repository, hex, suffix)) return found;
  }
  const Names named = files_called(repository, program, program.recipe.eeprom_file);
  return named.empty() ? std::nullopt : std::optional(named.front());
}

/// The bytes in which a file differs from one of the program's memories. Empty if it is no Intel HEX file.
std::optional<std::size_t> differing_bytes(const std::string& path, const Program& program,
                                           avr::Segment memory) {
  eval::Run images;
  images.flash = program.flash;
  images.eeprom = program.eeprom;
  try {
    const bool is_flash = memory == avr::Segment::code;
    Diagnostics places;
    const avrasm::Verdict verdict =
        verify({program.flash, program.eeprom},
               is_flash ? read_references(path, "") : read_references("", path), images, places);
    return (is_flash ? verdict.flash : verdict.eeprom).differing;
  } catch (const Failure&) {
    return std::nullopt;
  }
}

/// The source text that a line of AVRASM2's map or listing quotes: `CSEG reset 00000013`, `000013 e50f  ldi
/// r16,1`.
std::string_view quoted_source(std::string_view line) {
  if (line.starts_with("CSEG ") && line.find('@') == Span::npos)
    return trim(line.substr(5, line.rfind(' ') - 5));
  constexpr std::size_t text_column = 17;
  const bool lists_code = line.size() > text_column &&
                          line.substr(0, 11).find_first_not_of("0123456789abcdef") == 6 &&
                          line.substr(7, 4).find(' ') == Span::npos && line[text_column - 1] == ' ';
  const std::string_view text = lists_code ? trim(line.substr(text_column)) : "";
  return text.starts_with('+') ? "" : text;
}

/// AVRASM2 wrote its map and its listing together with the HEX file, so they show the source of that time.
std::optional<std::string> lost_source(const Repository& repository, const Program& program,
                                       std::string_view image) {
  std::string sources;
  for (const std::string& name : program.sources) sources += to_lower(read_file(repository.path(name)));
  for (const std::string_view suffix : {".map", ".lst", ".lss"}) {
    const std::optional<std::string_view> record = companion(repository, image, suffix);
    const std::string text = record ? read_file(repository.path(*record)) : "";
    if (!trim(text).starts_with("AVRASM")) continue;
    std::size_t position = 0;
    for (const std::string_view line : project::split(text, "\r\n")) {
      const std::string quote = to_lower(quoted_source(line));
      position = sources.find(quote, position);
      if (position == std::string::npos) position = sources.find(quote);
      if (position == std::string::npos) return fmt::format("{} shows other source", file_of(*record));
    }
  }
  return std::nullopt;
}

std::optional<std::string> why_older(const Repository& repository, const Program& program,
                                     std::string_view image) {
  const auto changed = [](std::string_view name) {
    return fmt::format("{} has changed since", file_of(name));
  };
  if (const std::optional<std::string> commit = last_commit(repository.root(), image)) {
    if (const auto name = changed_since(repository.root(), *commit, program.sources)) return changed(*name);
  } else {
    const auto time = [&](std::string_view name) {
      return std::filesystem::last_write_time(repository.path(name));
    };
    for (const std::string& name : program.sources) {
      if (time(name) > time(image) + clock_slack) return changed(name);
    }
  }
  return lost_source(repository, program, image);
}

/// True if the file is a readable image that differs.
bool judge_difference(const Repository& repository, Program& program, std::string_view image,
                      avr::Segment memory) {
  const std::size_t bytes = differing_bytes(repository.path(image), program, memory).value_or(0);
  if (bytes == 0) return false;
  const std::optional<std::string> reason = why_older(repository, program, image);
  program.verdict = reason ? Verdict::hex_older : Verdict::hex_differs;
  program.detail = reason ? fmt::format("{} is older than its source: {}", image, *reason)
                          : fmt::format("{} differs in {} byte{}, and nothing shows that it is older", image,
                                        bytes, bytes == 1 ? "" : "s");
  return true;
}

}  // namespace

std::optional<std::string> equal_old_image(const Repository& repository, const Program& program) {
  for (const auto images : {own_images, other_images}) {
    for (const std::string_view name : images(repository, program)) {
      if (differing_bytes(repository.path(name), program, avr::Segment::code) == 0) return std::string(name);
    }
  }
  return std::nullopt;
}

void compare_with_old_images(const Repository& repository, std::span<Program> programs,
                             const Workers& workers) {
  std::vector<std::optional<std::string>> equal(programs.size());
  workers.run("Reading HEX files", programs.size(), [&](std::size_t i) {
    if (programs[i].verdict != Verdict::source_errors) equal[i] = equal_old_image(repository, programs[i]);
  });
  const std::set accounted_for(equal.begin(), equal.end());

  workers.run("Dating HEX files", programs.size(), [&](std::size_t i) {
    Program& program = programs[i];
    if (!program.translated()) return;
    if (const std::optional<std::string>& hex = equal[i]) {
      const std::optional<std::string_view> eeprom = eeprom_image(repository, program, *hex);
      program.verdict = Verdict::same_as_hex;
      program.detail = *hex;
      program.doubt.clear();
      if (eeprom) judge_difference(repository, program, *eeprom, avr::Segment::eeprom);
      return;
    }
    for (const std::string_view hex : own_images(repository, program)) {
      if (!accounted_for.contains(std::string(hex)) &&
          judge_difference(repository, program, hex, avr::Segment::code))
        return;
    }
  });
}

}  // namespace avrasm::migrate
