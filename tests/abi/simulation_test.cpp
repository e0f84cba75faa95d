// Seeded random routines, run in simavr. Whatever happens there, the analysis must have allowed for it.
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <simavr/sim_avr.h>

#include <array>
#include <cstdlib>
#include <random>

#include "grammar/eval/workspace.hpp"
#include "rules/abi/analysis.hpp"

namespace avrasm::abi {
namespace {

/// Few registers, and operations that mostly come with their undoing, so that many values return intact.
class RoutineWriter {
 public:
  explicit RoutineWriter(unsigned seed) : random_(seed) {}

  std::string program() {
    std::string text = ".device ATmega328P\n";
    for (routine_ = 0; routine_ < routines; ++routine_) {
      text += fmt::format("f{}:\n", routine_);
      text += block(0);
      if (routine_ == routines - 1 || below(5) != 0) text += "ret\n";
    }
    return text;
  }

 private:
  static constexpr unsigned routines = 3;

  unsigned below(unsigned limit) { return static_cast<unsigned>(random_() % limit); }
  std::string any(std::initializer_list<const char*> choices) {
    return choices.begin()[below(static_cast<unsigned>(choices.size()))];
  }

  /// Fills in a template. `@` is a nested block; the other placeholders keep one value throughout.
  std::string fill(const std::string& pattern, unsigned depth) {
    const std::string a = any({"r0", "r1", "r1", "r2", "r3", "r16", "r24", "r25", "r28", "r29"});
    const std::string b = any({"r0", "r1", "r2", "r16", "r24", "r25", "r28"});
    const std::string high = any({"r16", "r24", "r25", "r28", "r29"});
    const std::string number = any({"0", "1", "2", "0x7f", "0x80", "0xfe", "0xff"});
    const std::string branch =
        any({"breq", "brne", "brcs", "brcc", "brmi", "brlt", "brge", "brvs", "brts", "brhs"});
    const unsigned small = below(3) + 1;
    const unsigned callee = std::min(routine_ + small, routines - 1);
    std::string text;
    for (const char c : fmt::format(
             fmt::runtime(pattern), fmt::arg("a", a), fmt::arg("b", b), fmt::arg("h", high),
             fmt::arg("k", number), fmt::arg("n", small), fmt::arg("br", branch),
             fmt::arg("l", fmt::format("l{}", labels_++)), fmt::arg("c", fmt::format("r{}", 18 + depth)),
             fmt::arg("call", callee > routine_ ? fmt::format("rcall f{}", callee) : "nop"))) {
      text += c == '@' ? block(depth + 1) : std::string(1, c == ';' ? '\n' : c);
    }
    return text + '\n';
  }

  std::string block(unsigned depth) {
    std::string text;
    for (unsigned count = below(3) + (depth == 0 ? 1 : 0); count > 0; --count) {
      text += fill(depth < 3 && below(2) == 0 ? bracket() : plain(), depth);
    }
    return text;
  }

  std::string plain() {
    return any({"ldi {h},{k}",
                "clr {a}",
                "clr r1",
                "mov {a},{b}",
                "add {a},{b}",
                "adc {a},{b}",
                "sub {a},{b}",
                "sbc {a},{b}",
                "and {a},{b}",
                "or {a},{b}",
                "eor {a},{b}",
                "cp {a},{b}",
                "cpc {a},{b}",
                "cpi {h},{k}",
                "subi {h},{k}",
                "sbci {h},{k}",
                "andi {h},{k}",
                "ori {h},{k}",
                "inc {a}",
                "dec {a}",
                "neg {a}",
                "com {a}",
                "lsr {a}",
                "ror {a}",
                "asr {a}",
                "swap {a}",
                "mul {a},{b}",
                "movw r2,r28",
                "movw r28,r24",
                "adiw r28,{n}",
                "sbiw r24,{n}",
                "bst {a},{n}",
                "bld {a},{n}",
                "sec",
                "clc",
                "sez",
                "set",
                "tst {a}",
                "out 5,{a}",
                "sts 0x200+{n},{a}",
                "lds {a},0x200+{n}",
                "{call}",
                "{call}",
                "{call}",
                "ldi {h},{k};mov {a},{h}",
                "cpse {a},{b};clr {a}",
                "sbrc {a},{n};ret",
                "sts {n},{a}"});
  }

  std::string bracket() {
    constexpr const char* jump_table =
        "ldi r30,low({l});ldi r31,high({l});mov r26,{a};andi r26,1;add r30,r26;brcc PC+2;inc r31;ijmp;"
        "{l}:rjmp {l}_;rjmp {l}__;{l}_:;@{l}__:";
    return any({"push {a};@pop {a}",
                "push {a};@pop {a}",
                "push {a};push {b};@pop {b};pop {a}",
                "push {a};@pop {b}",
                "mov {c},{a};@mov {a},{c}",
                "sts 0x200+{n},{a};@lds {a},0x200+{n}",
                "inc {a};@dec {a}",
                "swap {a};@swap {a}",
                "add {a},{b};@sub {a},{b}",
                "eor {a},{b};@eor {a},{b}",
                "adiw r28,{n};@sbiw r28,{n}",
                "subi r28,{k};sbci r29,0;@subi r28,low(-{k});sbci r29,high(-{k})",
                "in {c},0x3f;@out 0x3f,{c}",
                "{br} {l}_;rjmp {l};{l}_:;@{l}:",
                "cpi {h},{k};{br} {l}_;rjmp {l};{l}_:;@{l}:",
                "sbrc {a},{n};rjmp {l};@{l}:",
                "sbrc {b},{n};push {a};@sbrc {b},{n};pop {a}",
                "tst {b};breq PC+2;inc {a};@tst {b};breq PC+2;dec {a}",
                "ldi {c},{n};{l}:;@dec {c};breq PC+2;rjmp {l}",
                "{l}:;@lsr {a};breq PC+2;rjmp {l}",
                "ldi {c},{n};{l}:adiw r28,1;dec {c};brne {l};@sbiw r28,{n}",
                "rcall PC+1;@pop r0;pop r0",
                "add r28,{a};adc r29,{b};@sub r28,{a};sbc r29,{b}",
                "push {a};@in r30,0x3d;in r31,0x3e;ldd {b},Z+1;pop r0",
                jump_table});
  }

  std::mt19937 random_;
  unsigned routine_ = 0;
  unsigned labels_ = 0;
};

/// The registers, and then SREG.
using Registers = std::array<std::uint8_t, 33>;

struct Outcome {
  enum class End : std::uint8_t { returned, astray, too_long };
  End end = End::too_long;
  Registers registers{};
  unsigned stack_bytes = 0;
  std::uint64_t behaviour = 0;  ///< A hash of the path and of what was written to port 5.
};

class Simulator {
 public:
  Simulator() : core_(avr_make_mcu_by_name("atmega328p")) { avr_init(core_); }

  void load(const avr::Image& flash) {
    size_ = flash.end();
    for (std::uint32_t address = 0; address < size_; ++address)
      core_->flash[address] = flash.at(address).value_or(0);
  }

  Outcome call(const Registers& registers) {
    std::fill_n(core_->data + 0x200, 0x700, 0xff);
    std::copy_n(registers.begin(), 32, core_->data);
    for (unsigned bit = 0; bit < 8; ++bit) core_->sreg[bit] = bit < 7 ? registers[32] >> bit & 1U : 0;
    core_->data[0x25] = 0;
    core_->data[R_SPL] = stack & 0xffU;
    core_->data[R_SPH] = stack >> 8U;
    core_->data[stack + 1] = caller >> 8U;
    core_->data[stack + 2] = caller & 0xffU;
    core_->pc = 0;

    Outcome outcome;
    for (int steps = 0; steps < 3000; ++steps) {
      if (core_->pc >= size_) {
        outcome.end =
            core_->pc == 2 * caller && sp() == stack + 2 ? Outcome::End::returned : Outcome::End::astray;
        break;
      }
      if (sp() < 0x300 || sp() > stack + 8) break;
      avr_run(core_);
      outcome.stack_bytes = std::max(outcome.stack_bytes, stack - std::min(stack, sp()));
      outcome.behaviour = outcome.behaviour * 1000003 + core_->pc * 256 + core_->data[0x25];
    }
    std::copy_n(core_->data, 32, outcome.registers.begin());
    for (unsigned bit = 0; bit < 7; ++bit) outcome.registers[32] |= core_->sreg[bit] != 0 ? 1U << bit : 0;
    return outcome;
  }

 private:
  static constexpr unsigned stack = 0x802;
  static constexpr unsigned caller = 0x3abc;

  [[nodiscard]] unsigned sp() const {
    return static_cast<unsigned>(core_->data[R_SPH] << 8 | core_->data[R_SPL]);
  }

  avr_t* core_;
  std::uint32_t size_ = 0;
};

/// As C would call: r1 is zero. What is not in `fresh` keeps its value.
Registers randomised(Registers registers, Cells fresh, std::mt19937& random) {
  constexpr std::array<std::uint8_t, 6> edges = {0, 1, 2, 0x7f, 0x80, 0xff};
  for (const Cell reg : (fresh & all_registers) - Cells::of(1)) {
    registers[reg] = random() % 2 == 0 ? edges[random() % edges.size()] : static_cast<std::uint8_t>(random());
  }
  registers[32] ^= static_cast<std::uint8_t>(random() & fresh.flags());
  return registers;
}

Cells differences(const Registers& a, const Registers& b) {
  Cells cells = Cells::from(0, a[32] ^ b[32]);
  for (const Cell reg : all_registers) cells |= a[reg] != b[reg] ? Cells::of(reg) : Cells{};
  return cells;
}

void check_runs(const Routine& routine, Simulator& simulator, std::mt19937& random) {
  for (int trial = 0; trial < 12; ++trial) {
    const Registers entry = randomised({}, all_cells, random);
    const Outcome outcome = simulator.call(entry);
    ASSERT_NE(outcome.end, Outcome::End::astray);
    if (outcome.end != Outcome::End::returned) continue;
    ASSERT_TRUE(routine.returns);
    ASSERT_EQ(to_string(differences(entry, outcome.registers) - routine.clobbers), "");
    ASSERT_TRUE(!routine.keeps_zero || outcome.registers[1] == 0);
    ASSERT_LE(outcome.stack_bytes, routine.stack_bytes.value_or(outcome.stack_bytes));
    const Outcome twin = simulator.call(randomised(entry, all_cells - routine.reads, random));
    ASSERT_EQ(twin.behaviour, outcome.behaviour) << "it reads more than " << to_string(routine.reads);
  }
}

TEST(RandomRoutines, DoNothingThatTheAnalysisRulesOut) {
  const char* asked = std::getenv("AVRASM2GAS_ABI_SEEDS");
  const unsigned seeds = asked != nullptr ? static_cast<unsigned>(std::stoul(asked)) : 1500;
  // libsimavr has no way to free all that it allocates.
  static Simulator simulator;
  unsigned judged = 0;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    const std::string source = RoutineWriter(seed).program();
    SCOPED_TRACE(fmt::format("seed {}:\n{}", seed, source));
    eval::Workspace workspace;
    workspace.sources().add("random.asm", source);
    Diagnostics diagnostics;
    const eval::Run run = workspace.run({.file = "random.asm"}, diagnostics);
    ASSERT_EQ(diagnostics.errors(), 0U) << diagnostics.all().front().message;

    const Analysis analysis(run, {.exports = {{"f0", 0}}});
    const Routine& routine = *analysis.routine_at(0);
    if (!routine.decided || !routine.balanced) continue;
    ++judged;
    simulator.load(run.flash);
    std::mt19937 random(seed);
    check_runs(routine, simulator, random);
    if (HasFailure()) return;
  }
  EXPECT_GT(judged, seeds * 3 / 4);
}

}  // namespace
}  // namespace avrasm::abi
