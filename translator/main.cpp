#include <csignal>
#include <string>
#include <vector>

#include "translator/cli/commands.hpp"
#include "translator/io/heap.hpp"

int main(int argc, char** argv) {
  avrasm::prepare_heap();
#ifdef SIGXFSZ
  // A write past the file size limit then fails like one to a full disk, and is cleaned up and reported.
  std::signal(SIGXFSZ, SIG_IGN);
#endif
  return static_cast<int>(avrasm::cli::run(std::vector<std::string>(argv + 1, argv + argc)));
}
