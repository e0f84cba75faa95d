// A project file in place of FILE.asm.
#pragma once

#include "translator/cli/command.hpp"
#include "translator/project/project_file.hpp"

namespace avrasm::cli {

/// If the operand is a project file, puts its entry file there and returns the configuration that `--program`
/// and `--configuration` choose. Else the recipe is empty. Throws `Failure`.
project::Recipe take_project(Arguments& arguments);

/// Puts the project's options before the others.
void apply_project(const project::Recipe& recipe, Arguments& arguments);

}  // namespace avrasm::cli
