#include "translator/cli/program.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cstdlib>

#include "grammar/source/sources.hpp"
#include "translator/io/device_folders.hpp"

namespace avrasm::cli {
namespace {

/// SOURCE_DATE_EPOCH fixes `__DATE__` and its kin for reproducible builds, as it does in GCC.
std::time_t assembly_time() {
  const char* variable = std::getenv("SOURCE_DATE_EPOCH");
  if (variable == nullptr || *variable == '\0') return std::time(nullptr);
  const std::string_view text = variable;
  constexpr std::int64_t end_of_year_9999 = 253'402'300'799;
  std::int64_t seconds = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seconds);
  if (error != std::errc() || *end != '\0' || seconds < 0 || seconds > end_of_year_9999) {
    throw Failure(fmt::format("SOURCE_DATE_EPOCH must be a number of seconds since 1970, not '{}'", text));
  }
  return static_cast<std::time_t>(seconds);
}

}  // namespace

eval::Options common_options(const Arguments& arguments) {
  eval::Options options = arguments.assembler.options;
  options.time = assembly_time();
  options.device_folders = find_device_folders();
  return options;
}

eval::Options program_options(const Arguments& arguments) {
  eval::Options options = common_options(arguments);
  options.file = arguments.operand;
  return options;
}

}  // namespace avrasm::cli
