// A fuzz target includes this file and defines `fuzz`. Whatever escapes from it is a finding.
#pragma once

#include <cstdint>
#include <string>

namespace avrasm::test {

void fuzz(const std::string& input);

}  // namespace avrasm::test

// NOLINTNEXTLINE(misc-definitions-in-headers)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  avrasm::test::fuzz({data, data + size});
  return 0;
}
