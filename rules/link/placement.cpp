#include "rules/link/placement.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "grammar/source/limits.hpp"
#include "rules/link/anchoring.hpp"

namespace avrasm::link {
namespace {

using avr::Mnemonic;
using avr::Segment;
using Kind = Listing::Kind;

constexpr std::uint32_t page = 256;
/// A page of word addresses, and the largest flash page.
constexpr std::uint32_t word_page = 512;

class Placer {
 public:
  Placer(const PlacementInput& input, Diagnostics& diagnostics)
      : input_(input),
        listing_(input.listing),
        diagnostics_(diagnostics),
        assumptions_(find_assumptions(listing_)),
        is_named_(listing_.size()),
        is_taken_(listing_.size()) {}

  Placement run() {
    note_uses();
    result_.parts = cut_into_parts(listing_, input_.replacements, entries_);
    rank_parts();
    result_.pinned_from = find_flash_anchors(input_, assumptions_, parts(), is_named_, diagnostics_);
    result_.stays = {std::nullopt, why_ram_stays(input_, assumptions_),
                     why_eeprom_stays(input_, assumptions_)};

    for (const Distance& distance : listing_.distances) tie(distance.from, distance.to);
    for (const AddressUse& use : listing_.uses) tie_offset(use);
    for (const std::vector<Part*>& sorted : by_address_) tie_neighbours(sorted);
    for (Part& part : parts().list) part.alignment = natural_alignment(part);
    unify_repeated_origins();
    for (const AddressUse& use : assumptions_.fixed_page) keep_in_first_page(use);
    for (const AddressUse& use : assumptions_.keep_offset) keep_offset(use);
    for (const AddressUse& use : assumptions_.share_page) share_page(use);

    const std::int64_t flash = listing_.run.device.flash_bytes.value_or(0);
    constexpr std::uint32_t relative_reach = 0xc00;
    result_.jump_bytes = (flash == 0 || flash > 0x2000) && listing_.run.flash.end() > relative_reach ? 4 : 2;

    if (result_.limits.empty())
      std::ranges::for_each(assumptions_.asserted, [&](const AddressUse& use) { keep_offset(use); });
    result_.restarts = branches_to_zero();
    do {
      result_.sizes = {result_.restarts ? restart_bytes : 0};
      for (const std::vector<Part*>& sorted : by_address_) lay_out(sorted);
    } while (tie_branches_out_of_reach());
    check_that_ram_fits();
    for (const Distance& distance : listing_.distances) check_measurable(distance);
    check_first_page();
    find_near_parts();
    return std::move(result_);
  }

 private:
  Parts& parts() { return result_.parts; }

  [[nodiscard]] bool branches_to_zero() const {
    bool found = false;
    for (const eval::PlacedInstruction& placed : listing_.run.instructions) {
      if (!is_numbered_branch(placed)) continue;
      if (placed.instruction.k != 0) return false;
      found = true;
    }
    return found;
  }

  void note_uses() {
    for (const AddressUse& use : listing_.uses) {
      is_named_[use.anchor] = true;
      if (!listing_.is_branch(use) && !listing_.is_condition(use.step)) is_taken_[use.anchor] = true;
    }
    for (const Function& function : input_.interface.exports) {
      if (const auto step = listing_.step_of(*function.symbol))
        is_named_[entries_.emplace_back(*step)] = true;
    }
    for (const Object& object : input_.interface.objects) {
      const auto step = object.symbol != nullptr ? listing_.step_of(*object.symbol) : std::nullopt;
      if (step) is_named_[*step] = is_taken_[*step] = true;
    }
  }

  void rank_parts() {
    for (Part& part : parts().list) by_address_[index(part.segment)].push_back(&part);
    for (std::vector<Part*>& sorted : by_address_) {
      std::erase_if(sorted, [](const Part* part) { return part->is_void() && !part->has_code; });
      std::ranges::stable_sort(
          sorted, {}, [](const Part* part) { return std::pair(part->bytes.begin, part->bytes.end); });
      for (std::uint32_t rank = 0; rank < sorted.size(); ++rank) sorted[rank]->rank = rank;
    }
    std::array<const Part*, 3> previous{};
    for (Part& part : parts().list) {
      if (part.is_void()) continue;
      const Part* before = std::exchange(previous[index(part.segment)], &part);
      part.run = before != nullptr && before->rank + 1 == part.rank ? before->run : part.rank;
    }
  }

  void tie_parts(const Part& one, const Part& other) {
    if (one.segment != other.segment || one.is_void() || other.is_void()) return;
    const auto [low, high] = std::minmax(one.rank, other.rank);
    for (std::uint32_t rank = low + 1; rank <= high; ++rank)
      by_address_[index(one.segment)][rank]->joined = true;
  }

  void tie(StepId one, StepId other) { tie_parts(parts().of(one), parts().of(other)); }

  /// `rjmp PC+9` and `buffer+80` may lead out of their part. `table*2-32` is only a bias for an index.
  void tie_offset(const AddressUse& use) {
    const Part& part = parts().of(use.anchor);
    const std::int64_t reach = listing_.reach(use);
    const bool is_branch = listing_.is_branch(use);
    const bool leaves = reach < part.bytes.begin || reach > part.bytes.end ||
                        (reach == part.bytes.end && (is_branch || !part.is_table) &&
                         reach != listing_[use.anchor].bytes.begin);
    if (!leaves || use.part == AddressUse::Part::other || (!is_branch && reach < part.bytes.begin)) return;
    const std::vector<Part*>& sorted = by_address_[index(part.segment)];
    const auto after = std::ranges::upper_bound(
        sorted, reach, {}, [](const Part* other) { return std::int64_t{other->bytes.begin}; });
    if (after != sorted.begin() && reach < after[-1]->bytes.end) tie_parts(part, *after[-1]);
  }

  [[nodiscard]] bool starts_with(const Part& part, const std::vector<bool>& wanted) const {
    return std::ranges::any_of(part.labels, [&](StepId step) {
      return wanted[step] && listing_[step].bytes.begin == part.bytes.begin;
    });
  }

  [[nodiscard]] bool is_vector(const Part& part) const {
    return std::ranges::any_of(input_.analysis.vector_table().vectors, [&](const abi::Vector& vector) {
      return 2 * static_cast<std::uint32_t>(vector.slot) == part.bytes.begin;
    });
  }

  void tie_neighbours(const std::vector<Part*>& sorted) {
    bool is_base = false;
    for (std::size_t rank = 1; rank < sorted.size(); ++rank) {
      const Part& below = *sorted[rank - 1];
      Part& part = *sorted[rank];
      const std::uint32_t gap = part.bytes.begin - std::min(part.bytes.begin, below.bytes.end);
      is_base = (is_base && below.joined) ||
                std::ranges::any_of(below.labels, [&](StepId step) { return is_taken_[step]; });
      // What nothing names is reached from a label below it, at a fixed stride.
      const bool in_rows = is_base && part.opening == Part::Opening::at_origin && gap <= word_page &&
                           !starts_with(part, is_named_) && !is_vector(part);
      const bool data_goes_on = gap == 0 && !below.has_code && !part.has_code;
      // In RAM, a label with no `.byte` owns the gap after it.
      const bool owns_gap = part.segment == Segment::data && !below.labels.empty() &&
                            listing_[below.labels.back()].bytes.begin == below.bytes.end;
      part.joined = part.joined || in_rows || data_goes_on || owns_gap || part.segment == Segment::eeprom;
    }
  }

  /// An `.org` at a round address, or one computed from `PC`, is there to align something.
  [[nodiscard]] std::uint32_t natural_alignment(const Part& part) const {
    if (part.opening == Part::Opening::top_of_file || part.segment == Segment::eeprom) return 1;
    const auto origin = std::ranges::find_if(result_.parts.list, [&](const Part& other) {
      return other.opening == Part::Opening::at_origin && other.segment == part.segment &&
             other.bytes.begin == part.bytes.begin;
    });
    if (origin == result_.parts.list.end() || part.bytes.begin == 0) return 1;
    const bool is_computed =
        std::ranges::binary_search(listing_.uses, origin->opened_at, {}, &AddressUse::step);
    if (!is_computed && !starts_with(part, is_taken_)) return 1;

    const std::uint32_t natural = 1U << static_cast<unsigned>(std::countr_zero(part.bytes.begin));
    const std::uint32_t size = std::bit_ceil(part.bytes.end - part.bytes.begin);
    if (part.segment == Segment::code)
      return std::min(natural, !part.is_table ? word_page : masks_pages_ ? std::max(page, size) : page);
    if (part.bytes.begin == listing_.run.device.ram_start && !is_computed) return 1;
    return std::min({natural, page, size});
  }

  /// An `.org` in a macro has one translation. It aligns to no more than its least aligned use.
  void unify_repeated_origins() {
    std::map<std::pair<ast::LineId, std::uint32_t>, std::vector<Part*>> by_statement;
    for (Part& part : parts().list) {
      const eval::Step& step = listing_[part.opened_at];
      if (part.opening == Part::Opening::at_origin && !part.is_void())
        by_statement[{step.line->id, step.statement}].push_back(&part);
    }
    for (const auto& [statement, same] : by_statement) {
      std::uint32_t alignment = 1;
      std::uint32_t addresses = 0;
      for (const Part* part : same) {
        alignment = std::max(alignment, part->alignment);
        addresses |= part->bytes.begin;
      }
      for (Part* part : same)
        part->alignment = 1U << static_cast<unsigned>(std::countr_zero(alignment | addresses));
    }
  }

  [[nodiscard]] std::uint32_t page_of(const AddressUse& use) const {
    const eval::Run& run = listing_.run;
    if (listing_[use.anchor].segment == Segment::code) return std::abs(use.scale) == 1 ? word_page : page;
    const bool is_one_page = run.device.ram_start + run.device.ram_bytes.value_or(page) <= page;
    return listing_[use.anchor].segment == Segment::data && !is_one_page ? page : 1;
  }

  void keep_offset(const AddressUse& use) {
    // What is held inside the first page crosses no page.
    if (first_page_use_ && is_in_first_page(use, listing_)) return keep_in_first_page(use);
    Part& part = parts().of(use.anchor);
    part.alignment = std::max(part.alignment, page_of(use));
  }

  void share_page(const AddressUse& use) {
    keep_offset(use);
    const std::uint32_t size = page_of(use);
    const std::uint32_t begin = listing_[use.anchor].bytes.begin / size * size;
    for (const Part* other : by_address_[index(listing_[use.anchor].segment)]) {
      if (size > 1 && other->bytes.begin < begin + size && other->bytes.end > begin)
        tie_parts(parts().of(use.anchor), *other);
    }
  }

  /// A table must end inside the page, and a routine start there.
  void keep_in_first_page(const AddressUse& use) {
    if (!is_in_first_page(use, listing_)) return;
    Part& part = parts().of(use.anchor);
    part.is_table = false;
    first_page_use_ = first_page_use_.value_or(use.step);
    const std::uint32_t most = page_of(use);
    std::uint32_t end = listing_[use.anchor].bytes.begin;
    for (StepId step = use.anchor; step < listing_.size() && &parts().of(step) == &part; ++step) {
      if (listing_.kind(step) == Kind::instruction) break;
      end = listing_[step].bytes.end;
    }
    const bool is_routine = end == listing_[use.anchor].bytes.begin;
    add_limit({&part, std::min(end + (is_routine ? 2 : 0), most), most, is_routine ? "routines" : "tables"});
  }

  /// The last place stands for all before it in its section.
  void add_limit(const Limit& limit) {
    const auto same = std::ranges::find_if(result_.limits, [&](const Limit& other) {
      return other.most == limit.most && other.part->section == limit.part->section;
    });
    if (same == result_.limits.end()) {
      result_.limits.push_back(limit);
    } else if (same->address < limit.address) {
      *same = limit;
    }
  }

  [[nodiscard]] bool is_pinned(const Part& part) const {
    return part.segment == Segment::code && result_.pinned_from && part.bytes.begin >= *result_.pinned_from;
  }

  void lay_out(std::span<Part* const> sorted) {
    while (!sorted.empty()) {
      const auto end = std::find_if(sorted.begin() + 1, sorted.end(), [&](const Part* part) {
        return is_pinned(*part) ? !is_pinned(*sorted.front()) : !part->joined;
      });
      lay_out_group({sorted.begin(), end});
      sorted = {end, sorted.end()};
    }
  }

  /// The parts of a group keep their distances, so the first one's place aligns them all.
  void lay_out_group(std::span<Part* const> group) {
    Part& first = *group.front();
    for (Part* part : group) part->align = 1;
    const bool is_table = std::ranges::all_of(group, &Part::is_table);
    constexpr Section by_segment[] = {Section::code, Section::ram, Section::eeprom};
    const Section section = is_pinned(first) ? Section::pinned
                            : is_table       ? Section::tables
                                             : by_segment[index(first.segment)];
    for (const Part* part : group) first.align = std::max(first.align, part->alignment);
    if (is_pinned(first) || (first.segment == Segment::code && first.align <= 2)) first.align = 1;
    first.skip = first.segment == Segment::eeprom ? first.bytes.begin : first.bytes.begin % first.align;

    if (is_pinned(first)) first.skip = first.bytes.begin - result_.pinned_from.value_or(0);

    const std::size_t which = index(section);
    result_.alignments[which] = std::max(result_.alignments[which], first.align);
    std::uint32_t& next = result_.sizes[which];
    next = (next + first.align - 1) / first.align * first.align;
    for (Part* part : group) {
      part->section = section;
      if (part != &first) {
        const std::uint32_t wanted = first.offset + (part->bytes.begin - first.bytes.begin);
        if (wanted < next) report_no_room(*part);
        part->skip = wanted - std::min(wanted, next);
      }
      part->offset = next + part->skip;
      next = part->offset +
             (part->replacement != nullptr ? result_.jump_bytes : part->bytes.end - part->bytes.begin);
    }
  }

  void report_no_room(const Part& part) {
    const Part& below = *by_address_[index(part.segment)][part.rank - 1];
    if (below.replacement == nullptr) return;
    listing_
        .report(diagnostics_, Check::cannot_replace, below.opened_at,
                "this routine is shorter than a jump, and the code around it relies on its size")
        .help("add a 'nop' to it");
  }

  /// Alignment may come between a branch and its target, where the original had none.
  bool tie_branches_out_of_reach() {
    const auto count_joined = [&] { return std::ranges::count_if(parts().list, &Part::joined); };
    const auto joined = count_joined();
    for (const AddressUse& use : listing_.uses) {
      const avr::Instruction* instruction = listing_.instruction(use.step);
      const std::optional<std::uint32_t> from = result_.offset_of(use.step, listing_);
      if (!listing_.is_branch(use) || instruction->words == 2 || !from ||
          parts().of(use.step).section != parts().of(use.anchor).section)
        continue;
      const bool is_conditional = avr::info(instruction->mnemonic).flow == avr::Flow::branch;
      if (!is_conditional && listing_.run.device.flash_bytes.value_or(0x4000) <= 0x2000) continue;
      const std::int64_t to = result_.offset_of(use.anchor, listing_).value_or(0) + listing_.reach(use) -
                              listing_[use.anchor].bytes.begin;
      const std::int64_t reach = is_conditional ? 128 : 4096;
      if (to - *from - 2 < -reach || to - *from - 2 >= reach) tie(use.step, use.anchor);
    }
    return count_joined() != joined;
  }

  /// avr-as computes a condition as it reads it, when it knows only distances in one stretch of one section.
  void check_measurable(const Distance& distance) {
    const Part& one = parts().of(distance.from);
    const Part& other = parts().of(distance.to);
    if (!listing_.is_condition(distance.step) || &one == &other || result_.stays[index(one.segment)]) return;
    if (one.section == other.section && (one.run == other.run || !result_.is_out_of_order())) return;
    listing_
        .report(diagnostics_, Check::cannot_move, distance.step,
                "this condition measures across an '.org' that goes backwards")
        .help("write the blocks in the order of their addresses");
  }

  /// C's vector table comes first.
  void check_first_page() {
    const eval::Symbol* size = listing_.run.find_symbol("INT_VECTORS_SIZE");
    const std::uint32_t alignment = result_.alignments[index(Section::code)];
    const std::uint32_t base =
        (2 * static_cast<std::uint32_t>(size != nullptr ? size->value : 1) + alignment - 1) / alignment *
        alignment;
    const auto is_too_high = [&](const Limit& limit) {
      return base + limit.part->offset + limit.address - limit.part->bytes.begin > limit.most;
    };
    if (!first_page_use_ || std::ranges::none_of(result_.limits, is_too_high)) return;
    listing_
        .report(
            diagnostics_, Check::cannot_move, *first_page_use_,
            "this takes only the low byte of a flash address, and the first page has no room for it beside C")
        .help("load the high byte from the same label, with 'high()'");
  }

  /// Alignment can cost more RAM than moving gains.
  void check_that_ram_fits() {
    const std::size_t which = index(Section::ram);
    const std::uint32_t alignment = result_.alignments[which];
    const std::uint32_t worst = (result_.sizes[which] + alignment - 1) / alignment * alignment + alignment;
    std::optional<Anchoring>& stays = result_.stays[index(Segment::data)];
    if (!stays && alignment > 2 && worst > listing_.run.device.ram_bytes.value_or(0x10000) * 3 / 4) {
      const Part& first = *by_address_[index(Segment::data)].front();
      stays = Anchoring{first.labels.empty() ? first.opened_at : first.labels.front(),
                        "its alignment would not fit elsewhere"};
    }
  }

  /// `lpm` reaches 64 KiB. A table whose third address byte is taken is read with `elpm`.
  void find_near_parts() {
    const auto reads_flash = [](const eval::PlacedInstruction& placed) {
      return placed.instruction.mnemonic == Mnemonic::lpm || placed.instruction.mnemonic == Mnemonic::elpm;
    };
    const bool reads = std::ranges::any_of(listing_.run.instructions, reads_flash);
    std::vector<bool> holds_data(parts().list.size());
    for (StepId step = 0; step < listing_.size(); ++step) {
      const bool is_flash_data = listing_.kind(step) == Kind::data && listing_[step].segment == Segment::code;
      if (is_flash_data && (reads || parts().of(step).is_table)) holds_data[parts().of_step[step]] = true;
    }
    for (const AddressUse& use : listing_.uses) {
      if (std::abs(use.scale) == 2 && use.part == AddressUse::Part::third)
        holds_data[parts().of_step[use.anchor]] = false;
    }
    for (const Part* part : by_address_[index(Segment::code)]) {
      if (part->section == Section::pinned) continue;
      const std::uint32_t end = part->replacement != nullptr ? part->bytes.begin : part->bytes.end;
      if (holds_data[static_cast<std::size_t>(part - parts().list.data())] && end <= 0x10000)
        add_limit({part, end, 0x10000, "tables"});
      if (assumptions_.computes_code_addresses && part->section == Section::code && end <= 0x20000)
        add_limit({part, end, 0x20000, "computed_jumps"});
    }
    const std::int64_t flash = listing_.run.device.flash_bytes.value_or(limits::flash_bytes);
    std::erase_if(result_.limits, [&](const Limit& limit) { return flash <= limit.most; });
  }

  const PlacementInput& input_;
  const Listing& listing_;
  Diagnostics& diagnostics_;
  Assumptions assumptions_;
  std::vector<bool> is_named_;  ///< By step: something refers to it.
  std::vector<bool> is_taken_;  ///< Other than by a jump.
  /// The program sets or clears bits of ZH, as it would to index a table that is aligned to its size.
  bool masks_pages_ =
      std::ranges::any_of(listing_.run.instructions, [](const eval::PlacedInstruction& placed) {
        const avr::Instruction instruction = avr::canonical(placed.instruction);
        return instruction.d == avr::z + 1 &&
               (instruction.mnemonic == Mnemonic::or_ || instruction.mnemonic == Mnemonic::ori ||
                instruction.mnemonic == Mnemonic::andi);
      });
  std::optional<StepId> first_page_use_;
  std::vector<StepId> entries_;
  std::array<std::vector<Part*>, 3> by_address_;
  Placement result_;
};

}  // namespace

bool is_numbered_branch(const eval::PlacedInstruction& placed) {
  const auto is_relative = [](avr::Role role) {
    return role == avr::Role::branch || role == avr::Role::relative;
  };
  return placed.labels_used == 0 &&
         std::ranges::any_of(avr::info(placed.instruction.mnemonic).roles, is_relative);
}

std::string pinning_flag(std::uint32_t address) {
  return fmt::format("-Wl,--section-start={}={:#x}", pinned_section, address);
}

std::uint32_t Placement::code_limit() const {
  std::uint32_t least = avrasm::limits::flash_bytes;
  for (const Limit& limit : limits) {
    if (limit.part->section == Section::code) least = std::min(least, limit.most);
  }
  return least;
}

bool Placement::is_out_of_order() const {
  std::array<std::uint32_t, 3> last{};
  return std::ranges::any_of(parts.list, [&](const Part& part) {
    const bool is_laid_out =
        !part.is_void() && !(part.segment == Segment::data && stays[index(part.segment)]);
    return is_laid_out && part.rank < std::exchange(last[index(part.segment)], part.rank);
  });
}

std::optional<std::uint32_t> Placement::offset_of(StepId step, const Listing& listing) const {
  const Part& part = parts.of(step);
  const std::uint32_t inside =
      listing.kind(step) == Kind::origin ? 0 : listing[step].bytes.begin - part.bytes.begin;
  if (part.replacement == nullptr) return part.offset + inside;
  if (listing.kind(step) == Kind::instruction) return std::nullopt;
  return part.offset + (inside == 0 ? 0 : jump_bytes);
}

Placement place(const PlacementInput& input, Diagnostics& diagnostics) {
  return Placer(input, diagnostics).run();
}

}  // namespace avrasm::link
