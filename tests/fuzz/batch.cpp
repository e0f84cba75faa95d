#include "grammar/source/sources.hpp"
#include "tests/fuzz/target.hpp"
#include "translator/project/invocation.hpp"

void avrasm::test::fuzz(const std::string& input) try {
  project::read_batch("rem avrasm2\n" + input);
} catch (const Failure&) {
  // The verdict on a bad file.
}
