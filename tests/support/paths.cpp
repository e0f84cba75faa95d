#include "tests/support/paths.hpp"

namespace avrasm::test {

std::string program_path() { return AVRASM2GAS_PROGRAM; }

std::string repository_path(std::string_view relative) {
  return AVRASM2GAS_SOURCE_DIR "/" + std::string(relative);
}

}  // namespace avrasm::test
