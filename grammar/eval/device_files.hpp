// What we know about Atmel's device files, which are ordinary includes in every other way.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace avrasm::eval {

/// Whether a path is named like `m328Pdef.inc`.
bool is_device_file(std::string_view path);

/// How to get a device file that was not found.
std::string device_file_advice(std::string_view path);

/// Atmel's later value for `symbol`, if `value` is the mistake that the avra package's copy of the file
/// holds. An empty `path` stands for any of its files.
std::optional<std::int32_t> corrected_value(std::string_view path, std::string_view symbol,
                                            std::int64_t value);

}  // namespace avrasm::eval
