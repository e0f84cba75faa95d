#include "translator/io/console.hpp"

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace avrasm {
namespace {

void write(std::FILE* stream, std::string_view text) {
  if (!text.empty()) std::fwrite(text.data(), 1, text.size(), stream);
}

}  // namespace

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

Colour colour_for(std::FILE* stream) {
  const char* declined = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  // The Windows console sets no TERM and shows escape codes as text. Windows Terminal understands them.
  const bool capable =
      terminal == nullptr ? std::getenv("WT_SESSION") != nullptr : std::string_view(terminal) != "dumb";
  return capable && (declined == nullptr || *declined == '\0') && is_terminal(stream) ? Colour::on
                                                                                      : Colour::off;
}

void print_diagnostics(const Diagnostics& diagnostics, const Sources& sources) {
  write(stderr, render(diagnostics, sources, colour_for(stderr)));
}

void print_message(Severity severity, std::string_view message) {
  write(stderr, render(severity, message, colour_for(stderr)));
}

void print_result(std::string_view text) { write(stdout, text); }

void flush_results() {
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    throw Failure("cannot write to standard output: " + std::generic_category().message(errno));
  }
}

}  // namespace avrasm
