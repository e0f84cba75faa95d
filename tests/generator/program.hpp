// Seeded random programs that AVRASM2 accepts and that mix all of its features.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace avrasm::test {

struct GeneratedFile {
  std::string name;
  std::string text;
};

/// The main file comes first. As in the corpus, a first line `; args:` holds its options.
using GeneratedProgram = std::vector<GeneratedFile>;

GeneratedProgram generate_program(std::uint64_t seed);

}  // namespace avrasm::test
