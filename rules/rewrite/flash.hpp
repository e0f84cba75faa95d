// Flash, for whole firmware. If every `.org` goes forwards and nothing measures across one, it is avr-as's
// own. Else each `.org` starts a subsection numbered by its address: avr-as sorts those, and rejects an
// overlap.
#pragma once

#include <set>
#include <vector>

#include "rules/rewrite/placement.hpp"

namespace avrasm::rewrite {

class Flash {
 public:
  explicit Flash(facts::Program& program);

  void adapt();
  [[nodiscard]] bool uses_blocks() const { return uses_blocks_; }
  /// The byte address of the run's first byte.
  [[nodiscard]] std::uint32_t start(std::size_t run) const { return starts_[run]; }
  [[nodiscard]] std::string_view resume() const { return uses_blocks_ ? ".text .Lsubsection" : ".text"; }

  /// Whether the label cannot simply be written where it stands.
  [[nodiscard]] bool is_computed(const Context& context, const ast::Token& name) const;
  void origin(Context& context, const ast::Statement& statement) const;
  void replace_overwritten(Context& context, const ast::Statement& statement,
                           const std::function<void(const ast::Statement&)>& write) const;
  void write_start(Context& context, FileId main_file) const;
  void write_end(Context& context) const;

 private:
  void study(std::size_t index);
  void study_overwritten(const eval::Run& run, const std::vector<std::uint32_t>& owners);
  void choose_emptiness(Context& context, ast::LineId line, GasExpr address) const;
  [[nodiscard]] unsigned size_at(std::int64_t address) const;
  void skip(Context& context, std::span<const std::int64_t> addresses, unsigned size,
            const std::function<void()>& otherwise) const;

  facts::Program& program_;
  std::vector<std::uint32_t> starts_;
  bool uses_blocks_ = false;
  bool has_offset_ = false;  ///< Some run does not start at 0.
  bool has_empty_ = false;
  bool has_inner_origin_ = false;
  std::map<ast::LineId, facts::Agreed<bool>>
      is_empty_;  ///< By `.org` line: it places nothing, where avr-as cannot go.
  std::map<ast::LineId, std::map<std::uint32_t, facts::Agreed<bool>>>
      emptiness_at_;                      ///< The same, by address.
  std::set<ast::LineId> starting_lines_;  ///< The `.org` of a run's first byte.
  std::set<ast::LineId> overwriting_lines_;
  std::set<std::int64_t> continued_;  ///< Addresses at which a block goes on after overwritten bytes.
  std::set<const char*> displaced_labels_;
};

}  // namespace avrasm::rewrite
