// Finds the options that a program needs and that no project file gives.
#pragma once

#include <span>
#include <vector>

#include "translator/migrate/migration.hpp"
#include "translator/migrate/repository.hpp"

namespace avrasm::migrate {

/// What the command line and the folder give to every step.
struct Context {
  const Repository& repository;
  eval::Options given;
};

struct Evaluated {
  Program program;
  bool has_content = false;  ///< Instructions, or data for a device that it names.
  bool looks_whole = false;  ///< Even if it has errors, it is meant as an AVR program and not as an include.
};

/// Evaluates each candidate, with more options if it must. A source that builds only when one of its switches
/// is defined gives several configurations, and one that nothing helps has `Verdict::source_errors`. A file
/// that several candidates read, such as the device file, is parsed once.
std::vector<Evaluated> infer(const Context& context, std::span<const Program> candidates);

/// The first error as one line, such as `main.asm:3:1: error: ...`.
std::string first_error(std::string_view messages);

}  // namespace avrasm::migrate
