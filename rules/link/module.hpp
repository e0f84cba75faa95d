// A whole module: its declarations, its placement, and all the text that the translation gets besides.
#pragma once

#include <memory>

#include "rules/link/sections.hpp"

namespace avrasm::link {

/// It points into the run, which was made by `run_with_imports` with `Options::record_steps`.
class Module {
 public:
  /// After an error in `diagnostics`, nothing else may be called. For `unmovable`, see `PlacementInput`.
  Module(const Options& options, const eval::Run& run, ast::Tree& tree, avr::Segments unmovable,
         Diagnostics& diagnostics);

  [[nodiscard]] std::string header(std::string_view file_name) const;
  /// `Options::relocation` for the sections at these byte addresses, each in its own memory.
  [[nodiscard]] std::vector<std::int32_t> relocation(
      const std::array<std::uint32_t, section_count>& bases) const;

  [[nodiscard]] const Interface& interface() const { return interface_; }
  [[nodiscard]] const abi::Analysis& analysis() const { return *analysis_; }
  [[nodiscard]] const Placement& placement() const { return placement_; }
  [[nodiscard]] const SectionNames& sections() const { return sections_; }
  [[nodiscard]] const rewrite::Module& text() const { return text_; }
  /// For compiling and linking the C around it.
  [[nodiscard]] const std::vector<std::string>& flags() const { return flags_; }

 private:
  Interface interface_;
  std::unique_ptr<abi::Analysis> analysis_;
  std::unique_ptr<Listing> listing_;
  std::vector<Replacement> replacements_;
  Placement placement_;
  SectionNames sections_;
  rewrite::Module text_;
  std::vector<std::string> flags_;
};

}  // namespace avrasm::link
