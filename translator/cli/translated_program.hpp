// The steps that `translate` and `verify` share.
#pragma once

#include <memory>
#include <string>

#include "translator/cli/command.hpp"
#include "translator/translation.hpp"

namespace avrasm::link {
class Module;
struct Options;
}  // namespace avrasm::link

namespace avrasm::cli {

/// The program that a command line names, evaluated and translated in memory.
struct TranslatedProgram {
  /// `main_name` is the file name of the main file's translation. Throws `Failure`.
  TranslatedProgram(const Arguments& arguments, const std::string& main_name);

  /// If so, `translation` must not be used.
  [[nodiscard]] bool failed() const { return diagnostics.errors() > 0; }
  /// Prints the diagnostics.
  [[nodiscard]] ExitCode report();

  eval::Options options;
  eval::Workspace workspace;
  Diagnostics diagnostics;
  eval::Run run;
  Translation translation;
  std::shared_ptr<const link::Module> module;  ///< Null for whole firmware.

 private:
  void translate_module(const link::Options& declared, const rewrite::Request& request, bool annotates);
};

/// `blink.S` for `src/blink.asm`.
std::string default_output_name(const std::string& source_path);

}  // namespace avrasm::cli
