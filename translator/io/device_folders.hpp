// Where this machine keeps Atmel's device files, such as m328Pdef.inc.
#pragma once

#include <string>
#include <vector>

namespace avrasm {

/// In search order: the folders in AVRASM2GAS_DEVICE_PATH, installed device packs with the newest version
/// first, AVR Studio's own folder, and that of the avra package.
std::vector<std::string> find_device_folders();

}  // namespace avrasm
