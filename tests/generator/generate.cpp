// Writes generated programs to disk, a hundred to a folder, so that AVRASM2 can be run on them.
#include <fmt/core.h>

#include "tests/generator/program.hpp"
#include "translator/io/output.hpp"

int main(int argc, char** argv) try {
  if (argc != 4) throw avrasm::Failure("usage: generate FOLDER FIRST_SEED COUNT");
  const std::uint64_t first = std::stoull(argv[2]);
  const std::uint64_t end = first + std::stoull(argv[3]);
  for (std::uint64_t seed = first; seed < end; ++seed) {
    avrasm::Output output(fmt::format("{}/{}", argv[1], seed / 100));
    for (auto& [name, text] : avrasm::test::generate_program(seed)) output.add(name, text);
    output.write();
  }
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "generate: {}\n", error.what());
  return 2;
}
