// Every kind of project file comes down to AVRASM2 command lines. Their paths are still as the project
// spells them: those of another machine, in any letter case. Nothing here touches the disk.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace avrasm::project {

struct Invocation {
  std::vector<std::string> arguments;
  std::string working_folder;  ///< After any `cd`, from the project file's folder.
  std::string old_folder;      ///< Where the project file lay when it was saved, if it says.
  std::string configuration;   ///< Such as `Debug`, if the project names it.
  std::string device;          ///< Such as `ATmega8`, if the project names it.
  friend bool operator==(const Invocation&, const Invocation&) = default;
};

/// Splits as a Windows program does: double quotes group, and a backslash is an ordinary character.
std::vector<std::string> split_arguments(std::string_view line);

/// An AVR Studio 4 project. Empty for a C project. Throws `Failure` for damaged XML.
std::vector<Invocation> read_aps(std::string_view text);

/// An Atmel or Microchip Studio project called `name`, once per configuration. Throws `Failure`.
std::vector<Invocation> read_asmproj(std::string_view text, std::string_view name);

/// Each distinct call of AVRASM2 that a batch file would make. Throws `Failure` past a limit.
std::vector<Invocation> read_batch(std::string_view text);

}  // namespace avrasm::project
