#include "translator/assembler_options.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "grammar/source/sources.hpp"
#include "grammar/source/text.hpp"

namespace avrasm {
namespace {

using eval::ByteRange;
using eval::Preset;
using eval::Strictness;

[[noreturn]] void bad_value(std::string_view option, std::string_view value, std::string_view wanted) {
  throw Failure(fmt::format("option '{}' takes {}, not '{}'", option, wanted, value));
}

bool is_name(std::string_view text) {
  return !text.empty() && !is_digit(text.front()) && std::all_of(text.begin(), text.end(), is_name_character);
}

void define(AssemblerLine& line, const std::string& value) {
  if (!is_name(value.substr(0, value.find_first_of("=("))) || value.find_first_of("\r\n") != Span::npos) {
    bad_value("-D", value, "NAME or NAME=VALUE on one line");
  }
  line.options.presets.push_back({Preset::Kind::define, value});
}

void undefine(AssemblerLine& line, const std::string& value) {
  if (!is_name(value)) bad_value("-U", value, "a name");
  line.options.presets.push_back({Preset::Kind::undefine, value});
}

void set_overlap(AssemblerLine& line, const std::string& value) {
  if (value != "i" && value != "w" && value != "e") bad_value("-O", value, "i, w or e");
  line.options.overlap = value == "i"   ? Strictness::ignore
                         : value == "w" ? Strictness::warning
                                        : Strictness::error;
}

void set_warning(AssemblerLine& line, const std::string& value) {
  if (value == "-b") {
    line.options.byte_range = ByteRange::none;
  } else if (value == "+bo" || value == "+bi") {
    line.options.byte_range = value == "+bo" ? ByteRange::overflow : ByteRange::integer;
  } else if (value == "+ie" || value == "+iw") {
    line.options.unsupported = value == "+ie" ? Strictness::error : Strictness::warning;
  } else if (value == "+fw") {
    // It lets AVRASM2 accept labels that moved between passes. Such a program stays an error here.
    line.ignored.emplace_back("-W+fw");
  } else {
    bad_value("-W", value, "-b, +bo, +bi, +ie or +iw");
  }
}

void set_jump_check(AssemblerLine& line, const std::string& value) {
  if (value != "-" && value != "+") bad_value("-8", value, "- or +");
  line.options.jmp_on_small_flash = value == "-";
}

/// Ignoring `-FD` or `-FT` would change the bytes of `__DATE__` and `__TIME__` without a word.
void refuse_time_format(AssemblerLine& /*line*/, const std::string& value) {
  throw Failure(
      fmt::format("option '-F{}' is not supported: build the text from __YEAR__, __MONTH__, __DAY__, "
                  "__HOUR__ and __MINUTE__",
                  value));
}

using Line = AssemblerLine&;
using Value = const std::string&;

constexpr AssemblerOption table[] = {
    {"-I", "FOLDER", "Search FOLDER for includes",
     [](Line line, Value value) { line.options.include_folders.push_back(value); }},
    {"-D", "NAME[=VALUE]", "Define NAME for the preprocessor, by default as 1", define},
    {"-U", "NAME", "Undefine NAME", undefine},
    {"-i", "FILE", "Include FILE before the main file",
     [](Line line, Value value) {
       line.options.presets.push_back({Preset::Kind::include, value});
     }},
    {"-c", "", "Names are case sensitive", [](Line line, Value) { line.options.case_sensitive = true; }},
    {"-w", "", "Relative jumps wrap around when no flash size is declared",
     [](Line line, Value) { line.options.wrap = true; }},
    {"-1", "", "Turn on compatibility with version 1",
     [](Line line, Value) { line.options.version_one = true; }},
    {"-2", "", "Turn it off", [](Line line, Value) { line.options.version_one = false; }},
    {"-C", "CORE", "The core version, such as V2E",
     [](Line line, Value value) { line.options.core = value; }},
    {"-O", "i|w|e", "Overlap is ignored, a warning or an error", set_overlap},
    {"-W", "-b|+bo|+bi|+ie|+iw", "The range of byte operands; unsupported instructions as errors or warnings",
     set_warning},
    {"-8", "-|+", "Allow or refuse jmp and call on a flash of 8 KB or less", set_jump_check},
    {"-o", "FILE", "", [](Line line, Value value) { line.hex_file = value; }},
    {"-e", "FILE", "", [](Line line, Value value) { line.eeprom_file = value; }},
    {"-F", "FORMAT", "", refuse_time_format},
    {"-f", "FORMAT"},
    {"-l", "FILE"},
    {"-m", "FILE"},
    {"-d", "FILE"},
    {"-S", "FILE"},
    {"-v", "LEVEL"},
    {"-V"},
    {"-p0"},
};

const AssemblerOption* find_option(std::string_view word) {
  const auto* found = std::find_if(std::begin(table), std::end(table), [&](const AssemblerOption& option) {
    return option.value.empty() ? word == option.name : word.starts_with(option.name);
  });
  return found == std::end(table) ? nullptr : found;
}

}  // namespace

std::span<const AssemblerOption> all_assembler_options() { return table; }

std::size_t assembler_option_length(std::string_view word) {
  const AssemblerOption* option = find_option(word);
  if (option == nullptr) return 0;
  return !option->value.empty() && word == option->name ? 2 : 1;
}

AssemblerLine parse_assembler_line(std::span<const std::string> words) {
  AssemblerLine line;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (!word.starts_with('-')) {
      line.files.push_back(word);
      continue;
    }
    const AssemblerOption* option = find_option(word);
    if (option == nullptr) throw Failure(fmt::format("unknown option '{}'", word));
    const bool detached = assembler_option_length(word) == 2;
    if (detached && ++i == words.size()) {
      throw Failure(fmt::format("option '{}' needs a value: {}", word, option->value));
    }
    const std::string value = detached ? words[i] : word.substr(option->name.size());
    if (option->apply != nullptr) option->apply(line, value);
    if (option->help.empty()) line.ignored.push_back(detached ? fmt::format("{} {}", word, value) : word);
  }
  return line;
}

}  // namespace avrasm
