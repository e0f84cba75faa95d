// What `translate` also writes when a build tool runs it: the dependencies, and the options for avr-gcc.
#pragma once

#include "translator/cli/translated_program.hpp"
#include "translator/io/output.hpp"

namespace avrasm::cli {

inline constexpr Option depfile_option{
    "depfile", "FILE.d", "Write a rule for Make or Ninja that names every file read", Takes::file};
inline constexpr Option depfile_target_option{"depfile-target", "NAME",
                                              "The target of that rule; by default OUT.S"};
inline constexpr Option flags_file_option{
    "flags-file", "FILE", "Write the options for avr-gcc, to be given to it as @FILE", Takes::file};

/// Adds the files that those options ask for, and protects every input. `target` is the main output. Throws
/// `Failure`.
void add_build_step_files(const Arguments& arguments, TranslatedProgram& program, const std::string& target,
                          Output& output);

}  // namespace avrasm::cli
