// Atmel names a device's include file after the device: ATmega328P has m328Pdef.inc.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace avrasm::project {

/// In lower case, such as `m328pdef.inc`. Empty for a word that is no device's name.
std::string device_file(std::string_view device);

/// The device files that a text speaks of, in order: as `ATmega8`, as `m8def.inc`, or as avrdude's `-p m8`.
std::vector<std::string> mentioned_device_files(std::string_view text);

}  // namespace avrasm::project
