#include "translator/version.hpp"

namespace avrasm {

std::string_view version() { return AVRASM2GAS_VERSION; }

}  // namespace avrasm
