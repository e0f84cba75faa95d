#include "grammar/avr/intel_hex.hpp"

#include "grammar/source/sources.hpp"
#include "tests/fuzz/target.hpp"

void avrasm::test::fuzz(const std::string& input) try {
  avr::parse_intel_hex("fuzz.hex", input);
} catch (const Failure&) {
  // The verdict on a bad file.
}
