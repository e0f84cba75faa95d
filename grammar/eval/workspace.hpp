// The entry to the evaluator.
#pragma once

#include <memory>

#include "grammar/eval/run.hpp"

namespace avrasm::ast {
class Tree;
}

namespace avrasm::eval {

class IncludeFinder;

/// The files that some runs share, each read and parsed once. One thread uses it at a time.
class Workspace {
 public:
  /// Every run in one workspace has the same `Options::case_sensitive`.
  explicit Workspace(bool case_sensitive = false);
  ~Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  /// Runs a program as AVRASM2 would. After an error in `diagnostics` the result is incomplete.
  /// Throws `Failure` when the main file cannot be read. A file added to `sources()` is found by its name.
  Run run(const Options& options, Diagnostics& diagnostics);

  Sources& sources() { return sources_; }
  ast::Tree& tree() { return *tree_; }
  IncludeFinder& includes() { return *includes_; }

 private:
  Sources sources_;
  std::unique_ptr<ast::Tree> tree_;
  std::unique_ptr<IncludeFinder> includes_;
};

}  // namespace avrasm::eval
