// The facts that wrappers and reports are built on.
#include "rules/abi/analysis.hpp"

#include <gmock/gmock.h>

#include "grammar/eval/workspace.hpp"
#include "rules/abi/findings.hpp"

namespace avrasm::abi {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

class Facts : public testing::Test {
 protected:
  void analyse(const std::string& source, const std::string& device = "ATmega328P") {
    workspace_.sources().add("test.asm", ".device " + device + "\n" + source);
    Diagnostics diagnostics;
    run_ = workspace_.run({.file = "test.asm"}, diagnostics);
    ASSERT_EQ(diagnostics.errors(), 0U) << diagnostics.all().front().message;
    analysis_ = std::make_unique<Analysis>(run_);
  }
  const Routine& routine(std::string_view name) {
    return *analysis_->routine_at(run_.find_symbol(name)->value);
  }
  InstructionId at(std::string_view label) {
    return analysis_->instruction_at(run_.find_symbol(label)->value).value();
  }
  static std::string registers(Cells cells) { return to_string(cells & all_registers); }

  eval::Workspace workspace_;
  eval::Run run_;
  std::unique_ptr<Analysis> analysis_;
};

TEST_F(Facts, ReadsResultsAndClobbersIncludeCalleesButNotSaves) {
  analyse(R"(
main:   rcall outer
        out 5, r3
        rjmp main
outer:  push r16
        ldi r16, 3
        rcall inner
        pop r16
        ret
inner:  mul r16, r17
        mov r3, r0
        ret)");
  EXPECT_EQ(registers(routine("outer").reads), "r17");
  EXPECT_EQ(registers(routine("outer").clobbers), "r0, r1, r3");
  EXPECT_EQ(to_string(analysis_->results(routine("outer"))), "r3");
  EXPECT_FALSE(routine("outer").keeps_zero);
  EXPECT_EQ(routine("outer").stack_bytes, 3U);
  EXPECT_TRUE(routine("main").reset);
  EXPECT_FALSE(routine("main").returns);
}

TEST_F(Facts, ALargeDevicePushesThreeBytes) {
  analyse("outer: rcall inner\n ret\ninner: push r2\n pop r2\n ret", "ATmega2560");
  EXPECT_EQ(analysis_->return_address_bytes(), 3U);
  EXPECT_EQ(routine("outer").stack_bytes, 4U);
}

TEST_F(Facts, ARoutineHasTheNameThatItIsCalledBy) {
  analyse("user: rcall wait\n ret\nuser_end:\nwait:\nturn: dec r24\n brne turn\n ret");
  EXPECT_EQ(routine("turn").name, "wait");
}

TEST_F(Facts, RecursionHasNoStackBound) {
  analyse("down: dec r24\n breq PC+2\n rcall down\n ret");
  EXPECT_TRUE(routine("down").decided);
  EXPECT_EQ(routine("down").stack_bytes, std::nullopt);
}

TEST_F(Facts, AnUndecidedRoutineMayDoAnything) {
  analyse("lost: in r30, 3\n in r31, 6\n ijmp");
  EXPECT_FALSE(routine("lost").decided);
  EXPECT_EQ(registers(routine("lost").clobbers), "r0-r31");
}

TEST_F(Facts, APointerInRamMayLeadToTheProgramsOwnCode) {
  analyse(R"(
hook:   lds r30, 0x100
        lds r31, 0x101
        ijmp
arm:    ldi r24, low(state)
        ldi r25, high(state)
        sts 0x100, r24
        sts 0x101, r25
        ret
state:  clr r2
        ret)");
  EXPECT_TRUE(routine("hook").clobbers.has(2));
}

TEST_F(Facts, LivenessCrossesReturnsAndKeepsFlags) {
  analyse(R"(
main:   ldi r20, 1
        rcall outer
        out 5, r20
        rjmp main
outer:  cpi r24, 3
site:   rcall inner
        brlo PC+2
        out 5, r21
        ret
inner:  ret)");
  EXPECT_EQ(to_string(analysis_->live_after(at("site"))), "r20, r21, r24, C");
}

TEST_F(Facts, EntrancesTellCallsJumpsAndFalls) {
  analyse(R"(
user:   rcall target
jumper: rjmp middle
above:  nop
target: nop
middle: ret)");
  EXPECT_THAT(analysis_->body(routine("target")), ElementsAre(at("target"), at("middle")));
  EXPECT_THAT(analysis_->entrances(routine("target")),
              ElementsAre(FieldsAre(Entrance::Kind::call, at("user"), 3),
                          FieldsAre(Entrance::Kind::fall, at("above"), 3),
                          FieldsAre(Entrance::Kind::jump, at("jumper"), 4)));
}

TEST_F(Facts, VectorsConstantsAndLastingRegisters) {
  analyse(R"(
        jmp start
.org 0x20
        jmp tick
.org 0x34
start:  clr r2
        ldi r16, 7
        mov r6, r16
        sei
idle:   out 5, r3
        rjmp idle
tick:   in r4, 0x3f
        add r3, r6
        adc r5, r2
        out 0x3f, r4
        reti)");
  EXPECT_THAT(analysis_->vector_table().vectors,
              ElementsAre(FieldsAre(0U, 0, 0x34), FieldsAre(16U, 0x20, routine("tick").address)));
  EXPECT_THAT(analysis_->constant_registers(), ElementsAre(FieldsAre(2, 0), FieldsAre(6, 7)));
  const LastingRegisters lasting = analysis_->lasting_registers();
  EXPECT_EQ(to_string(lasting.shared), "r3");
  EXPECT_EQ(to_string(lasting.kept), "r3, r5");
  EXPECT_EQ(to_string(lasting.scratch), "r4");
}

TEST_F(Facts, FixedRamIsWhatPlainNumbersAddress) {
  analyse(R"(
.dseg
.org 0x100
placed: .byte 1
.cseg
work:   lds r24, placed
        lds r24, 0xc6
plain:  sts 0x200, r24
        ldi r26, low(0x400)
        ldi r27, high(0x400)
        add r24, r26
        ldi r30, low(0x300)
buffer: ldi r31, high(0x300)
        rcall fill
        ret
fill:   st Z+, r24
        ret)");
  EXPECT_THAT(analysis_->fixed_ram(),
              ElementsAre(FieldsAre(0x200U, at("plain"), false), FieldsAre(0x300U, at("buffer"), true)));
}

TEST_F(Facts, AChainOfCallsMayBeLong) {
  std::string source;
  for (int index = 0; index < 5000; ++index)
    source += fmt::format("f{}: rcall f{}\n ret\n", index, index + 1);
  analyse(source + "f5000: clr r2\n ret");
  EXPECT_EQ(registers(routine("f0").clobbers), "r2");
  EXPECT_EQ(routine("f0").stack_bytes, 10000U);
}

TEST_F(Facts, TooManyPathsEndInADoubt) {
  std::string source = "doubles:\n";
  for (int level = 0; level < 40; ++level) source += " rcall PC+1\n";
  analyse(source + " ret");
  EXPECT_THAT(find_violations(*analysis_), ElementsAre(testing::Field(&Finding::rule, Check::cannot_tell)));
}

}  // namespace
}  // namespace avrasm::abi
