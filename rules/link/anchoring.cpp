#include "rules/link/anchoring.hpp"

#include <algorithm>

#include "rules/link/fixed_ram.hpp"

namespace avrasm::link {
namespace {

using avr::Range;
using avr::Segment;
using Kind = Listing::Kind;

bool meet(Range a, Range b) { return a.begin < b.end && b.begin < a.end; }

class FlashAnchors {
 public:
  FlashAnchors(const PlacementInput& input, const Parts& parts, Diagnostics& diagnostics)
      : input_(input),
        listing_(input.listing),
        run_(listing_.run),
        parts_(parts),
        diagnostics_(diagnostics) {}

  /// A jump to 0 is a restart, and one out of the program goes to a boot loader. Both stay as they are.
  void numbered_jumps() {
    const abi::Routine* first = input_.analysis.routine_at(0);
    const bool zero_is_a_routine = first != nullptr && first->exported && first->returns;
    for (std::uint32_t index = 0; index < run_.instructions.size(); ++index) {
      const eval::PlacedInstruction& placed = run_.instructions[index];
      const std::int32_t target = placed.instruction.k;
      const bool jumps = has_target(placed.instruction);
      if (!jumps || placed.labels_used != 0 || (target == 0 && !zero_is_a_routine)) continue;
      if (run_.flash.at(2 * static_cast<std::uint32_t>(target))) {
        pin(2 * static_cast<std::uint32_t>(target), listing_.instruction_step(index),
            fmt::format("this jumps to the number {:#x}, which is in the module's own code", target),
            "put a label there, and jump to that");
      }
    }
  }

  void numbered_pages(const Assumptions& assumptions) {
    std::vector<std::uint32_t> known;
    for (const AddressUse& use : assumptions.fixed_page) {
      if (listing_[use.anchor].segment != Segment::code) continue;
      known.push_back(listing_[use.anchor].bytes.begin);
      if (is_in_first_page(use, listing_)) continue;
      pin(known.back(), use.step,
          "this takes only the low byte of a flash address, so its page cannot change",
          "load the high byte from the same label, with 'high()'");
    }
    for (const NumberedPage& page : find_numbered_pages(listing_)) {
      if (std::ranges::any_of(known, [&](std::uint32_t address) {
            return meet({address, address + 1}, page.bytes);
          }))
        continue;
      const auto is_there = [&](const eval::PlacedData& data) {
        return data.segment == Segment::code && meet(data.bytes, page.bytes);
      };
      const auto runs_there = [&](const Part& part) { return part.has_code && meet(part.bytes, page.bytes); };
      if (page.is_read ? std::ranges::any_of(run_.data, is_there)
                       : std::ranges::any_of(parts_.list, runs_there)) {
        pin(page.bytes.begin, page.step, "this gives the page of the module's own flash as a number",
            "load it from a label, with 'high()'");
      }
    }
  }

  /// `.org TABLE` with `ldi ZH, high(TABLE*2)`: the constant stays behind when the table moves.
  void numbered_origins(const std::vector<bool>& is_named) {
    const std::vector<eval::Reading>& readings = run_.trace->readings;
    for (const Part& part : parts_.list) {
      if (part.opening != Part::Opening::at_origin || part.segment != Segment::code || part.bytes.begin == 0)
        continue;
      if (std::ranges::any_of(part.labels, [&](StepId step) { return is_named[step]; }) ||
          !places_something(part))
        continue;
      for (const eval::Reading& origin :
           std::ranges::equal_range(readings, part.opened_at, {}, &eval::Reading::step)) {
        const auto use = std::ranges::find_if(readings, [&](const eval::Reading& other) {
          const avr::Instruction* user = listing_.instruction(other.step);
          return other.value == origin.value && other.name->first->id == origin.name->first->id &&
                 user != nullptr && user->d == avr::z + 1 &&
                 run_.instructions[listing_.instruction_index(other.step)].labels_used == 0;
        });
        if (use == readings.end() || origin.value < 0x80) continue;
        pin(part.bytes.begin, use->step,
            fmt::format("'{}' is the address of the module's own flash, as a number",
                        origin.name->first->text()),
            "put a label after its '.org', and use that");
      }
    }
  }

  void labels_of_nothing(const std::vector<bool>& is_named) {
    for (const Part& part : parts_.list) {
      if (part.segment != Segment::code || part.opening != Part::Opening::at_origin || places_something(part))
        continue;
      const bool ends_something = part.bytes.begin > 0 && run_.flash.at(part.bytes.begin - 1);
      const auto used = std::ranges::find_if(part.labels, [&](StepId step) { return is_named[step]; });
      if (used == part.labels.end() || ends_something) continue;
      pin(part.bytes.begin, *used, "this label names a fixed address, where the module has nothing",
          "define it with '.equ'");
    }
  }

  void far_tables() {
    std::vector<bool> third_is_taken(listing_.size());
    for (const AddressUse& use : listing_.uses) {
      if (use.part == AddressUse::Part::third) third_is_taken[use.anchor] = true;
    }
    for (const AddressUse& use : listing_.uses) {
      const eval::Step& anchor = listing_[use.anchor];
      if (anchor.segment != Segment::code || use.part != AddressUse::Part::high ||
          std::abs(use.value) < 0x10000)
        continue;
      if (std::abs(use.scale) == 2 && !third_is_taken[use.anchor]) {
        pin(anchor.bytes.begin, use.step, "this takes only two bytes of an address above 64 KiB",
            "load RAMPZ from the same label, with 'byte3()'");
      }
    }
  }

  std::optional<std::uint32_t> pinned_from;

 private:
  [[nodiscard]] bool places_something(const Part& part) const {
    return run_.flash.at(part.bytes.begin).has_value();
  }

  /// Keeps the block that holds `address`, and all above it, in place. Lower down, C needs the room.
  void pin(std::uint32_t address, StepId step, std::string message, std::string remedy) {
    for (const eval::Block& block : run_.blocks) {
      if (block.segment == Segment::code && meet(block.bytes, {address, address + 1}))
        address = block.bytes.begin;
    }
    while (address > 0 && run_.flash.at(address - 1)) --address;
    if (!run_.device.flash_bytes || address < *run_.device.flash_bytes / 2) {
      listing_.report(diagnostics_, Check::cannot_move, step, std::move(message)).help(std::move(remedy));
    } else if (address < pinned_from.value_or(address + 1)) {
      pinned_from = address;
      listing_
          .report(diagnostics_, Check::cannot_move, step,
                  fmt::format("flash from byte {:#x} on stays in place: {}", address, message),
                  Severity::warning)
          .help(fmt::format("link with {}, or {}", pinning_flag(address), remedy));
    }
  }

  const PlacementInput& input_;
  const Listing& listing_;
  const eval::Run& run_;
  const Parts& parts_;
  Diagnostics& diagnostics_;
};

std::optional<Anchoring> unmovable_use(const PlacementInput& input, Segment segment) {
  if ((input.unmovable & bit(segment)) == 0) return std::nullopt;
  const Listing& listing = input.listing;
  std::optional<Anchoring> found;
  for (const AddressUse& use : listing.uses) {
    if (listing[use.anchor].segment == segment && use.part == AddressUse::Part::other)
      return Anchoring{use.step, "the linker cannot compute this"};
  }
  for (StepId step = 0; step < listing.size() && !found; ++step) {
    if (listing.kind(step) == Kind::label && listing[step].segment == segment)
      found = {step, "the linker cannot compute some use of its labels"};
  }
  return found.value_or(Anchoring{0, "the linker cannot compute some use of its labels"});
}

std::optional<Anchoring> fixed_page(const Listing& listing, const Assumptions& assumptions, Segment segment) {
  for (const AddressUse& use : assumptions.fixed_page) {
    if (listing[use.anchor].segment == segment)
      return Anchoring{use.step, "this takes only the low byte of an address"};
  }
  return std::nullopt;
}

/// A label after the last `.byte` starts a buffer that takes whatever follows.
std::optional<Anchoring> open_ended_buffer(const Listing& listing, std::uint32_t end) {
  for (const AddressUse& use : listing.uses) {
    const avr::Instruction* user = listing.instruction(use.step);
    if (listing[use.anchor].segment != Segment::data || listing[use.anchor].bytes.begin < end ||
        user == nullptr)
      continue;
    const bool points = user->mnemonic == avr::Mnemonic::ldi && user->d >= avr::x;
    if (listing.reach(use) >= end &&
        (points || user->mnemonic == avr::Mnemonic::lds || user->mnemonic == avr::Mnemonic::sts)) {
      return Anchoring{use.step, "this uses RAM beyond the last '.byte'"};
    }
  }
  return std::nullopt;
}

}  // namespace

bool is_in_first_page(const AddressUse& use, const Listing& listing) {
  return listing[use.anchor].segment == Segment::code &&
         listing[use.anchor].bytes.begin * std::abs(use.scale) < 0x200;
}

std::optional<std::uint32_t> find_flash_anchors(const PlacementInput& input, const Assumptions& assumptions,
                                                const Parts& parts, const std::vector<bool>& is_named,
                                                Diagnostics& diagnostics) {
  FlashAnchors anchors(input, parts, diagnostics);
  anchors.numbered_pages(assumptions);
  anchors.numbered_jumps();
  anchors.numbered_origins(is_named);
  anchors.labels_of_nothing(is_named);
  anchors.far_tables();
  return anchors.pinned_from;
}

std::optional<Anchoring> why_ram_stays(const PlacementInput& input, const Assumptions& assumptions) {
  const Listing& listing = input.listing;
  const avr::Device& device = listing.run.device;
  if (const auto anchoring = unmovable_use(input, Segment::data)) return anchoring;
  const std::int64_t ram_end = device.ram_start + device.ram_bytes.value_or(0x10000);
  if (const auto anchoring = fixed_page(listing, assumptions, Segment::data); anchoring && ram_end > 0x100)
    return anchoring;

  std::vector<bool> taken;
  for (StepId step = 0; step < listing.size(); ++step) {
    const Range bytes = listing[step].bytes;
    if (listing[step].segment != Segment::data ||
        (listing.kind(step) != Kind::data && listing.kind(step) != Kind::label))
      continue;
    if (bytes.begin < device.ram_start || bytes.end > ram_end)
      return Anchoring{step, "this lies outside the device's RAM"};
    taken.resize(std::max<std::size_t>(taken.size(), bytes.end));
    for (std::uint32_t address = bytes.begin; address < bytes.end; ++address) {
      if (taken[address]) return Anchoring{step, "this shares its address with another variable"};
      taken[address] = true;
    }
  }
  for (const abi::FixedAccess& access : input.analysis.fixed_ram()) {
    // Under C's start-up, the legacy loop that clears RAM from its start does not run.
    const bool clears = !input.legacy_startup && clears_all_ram(access, listing.run);
    if (!clears && access.address < taken.size() && taken[access.address]) {
      return Anchoring{listing.instruction_step(access.instruction), "this reaches it by number"};
    }
  }
  const auto last = std::find(taken.rbegin(), taken.rend(), true);
  return open_ended_buffer(listing, static_cast<std::uint32_t>(taken.rend() - last));
}

std::optional<Anchoring> why_eeprom_stays(const PlacementInput& input, const Assumptions& assumptions) {
  if (const auto anchoring = unmovable_use(input, Segment::eeprom)) return anchoring;
  if (input.listing.run.device.eeprom_bytes.value_or(0x10000) <= 0x100) return std::nullopt;
  for (const auto* uses : {&assumptions.keep_offset, &assumptions.share_page}) {
    for (const AddressUse& use : *uses) {
      if (input.listing[use.anchor].segment == Segment::eeprom)
        return Anchoring{use.step, "this relies on the page of an address"};
    }
  }
  return fixed_page(input.listing, assumptions, Segment::eeprom);
}

}  // namespace avrasm::link
