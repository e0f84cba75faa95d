// Where a program's device is named when neither its includes nor a project name it.
#pragma once

#include <string>
#include <vector>

#include "translator/migrate/migration.hpp"
#include "translator/migrate/repository.hpp"

namespace avrasm::migrate {

struct DeviceHint {
  std::string device_file;  ///< In lower case.
  std::string grounds;      ///< Such as `the device in Makefile`.
  bool certain = false;
};

/// The likeliest first.
std::vector<DeviceHint> device_hints(const Repository& repository, const Program& program);

}  // namespace avrasm::migrate
