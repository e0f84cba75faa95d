// Modules that run beside C and C++ in simavr, on each device and at each level of optimisation.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/link/bench.hpp"

namespace avrasm::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Module : public testing::TestWithParam<Chip> {
 protected:
  /// Returns what `translate` said.
  std::string translate(std::string_view source, const Words& options) {
    const ToolResult result = bench.translate(source, options);
    EXPECT_EQ(result.status, 0) << result;
    const ToolResult verified =
        bench.avrasm2gas(Words{"verify", "legacy.asm", "--module", "-i", GetParam().device_file} + options);
    EXPECT_EQ(verified.status, 0) << verified;
    return result.err;
  }

  /// An 8 KB part has neither `jmp` nor `call`.
  [[nodiscard]] static std::string far(const std::string& mnemonic) {
    return GetParam().mcu == "atmega8" ? "r" + mnemonic : mnemonic;
  }

  Bench bench{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(, Module, testing::ValuesIn(chips), [](const auto& chip) { return chip.param.mcu; });

constexpr std::string_view calls_add10 =
    "int main(void) { CHECK(add10(32) == 42); CHECK(add10(add10(0)) == 20); return 0; }";
const Words export_add10 = {"--export", "uint8_t add10(uint8_t n)"};

TEST_P(Module, RoutineAtAddressZero) {
  EXPECT_EQ(translate(".org 0\nadd10: ldi r23, 10\n add r24, r23\n ret\n", export_add10), "");
  EXPECT_THAT(bench.read("legacy.S"), Not(HasSubstr("push")));
  bench.expect_success(calls_add10);
}

TEST_P(Module, RoutineThatStartsWithAJump) {
  translate(fmt::format(".org 0\nadd10: {} work\n nop\n nop\nwork: subi r24, -10\n ret\n", far("jmp")),
            export_add10);
  bench.expect_success(calls_add10);
}

TEST_P(Module, RoutineOfMixedJumpsAndCalls) {
  translate(fmt::format(R"(.org 0
add10:  rjmp first
add3:   subi r24, -3
        ret
first:  {0} add3
        {1} second
.org 0x200
second: rcall add3
        {0} add3
        rjmp PC+2
        clr r24
        inc r24
        ret
)",
                        far("call"), far("jmp")),
            export_add10);
  bench.expect_success(calls_add10);
}

TEST_P(Module, RoutineInTheMiddleOfAProgram) {
  translate(R"(.def zero = r2
.def seven = r3
.def n = r17
.org 0
        rjmp reset
reset:  ldi r16, low(RAMEND)
        out SPL, r16
        clr zero
        ldi r16, 7
        mov seven, r16
loop:   in n, PINB
        rcall Square
        out PORTB, r4
        rjmp loop
Square: mul n, n
        mov r5, r0
        mov r4, r1
        add r5, seven
        adc r4, zero
        ret
is_odd: lsr n
        ret
)",
            {"--export", "uint16_t square(uint8_t n @ n) @ r4:r5", "--export",
             "bool odd(uint8_t n @ r17) @ SREG_C = is_odd"});
  bench.expect_success(R"(int main(void) {
  for (uint16_t n = 0; n < 256; ++n) CHECK(square(n) == n * n + 7 && odd(n) == (n & 1));
  return 0;
})");
}

TEST_P(Module, LegacyCodeCallsC) {
  translate(R"(sum_logged: clr r20
        ldi r16, 5
again:  cpi r16, 3
        rcall log_byte
        adc r20, r16
        rcall is_last
        dec r16
        brcc again
        lds r24, offset
        add r24, r20
        ret
)",
            {"--export", "uint8_t sum_logged(void)", "--import", "void log_byte(uint8_t b @ r16)", "--import",
             "bool is_last(uint8_t n @ r16) @ SREG_C", "--import", "uint8_t offset"});
  bench.expect_success(R"(uint8_t offset = 100;
static volatile uint32_t logged;
void log_byte(uint8_t b) { logged = logged * 10 + b; }
bool is_last(uint8_t n) { return n == 1; }
int main(void) { CHECK(sum_logged() == 100 + 15 + 2); CHECK(logged == 54321); return 0; })");
}

TEST_P(Module, CReplacesARoutine) {
  translate(R"(.macro double
        lsl @0
.endm
total:  clr r24
        ldi r22, 4
next:   mov r21, r22
        rcall weight
        add r24, r21
        dec r22
        brne next
        mov r21, r24
        rcall last
        mov r24, r21
        ret
weight: tst r21
        breq done
        double r21
done:   ret
last:   rjmp weight
)",
            {"--export", "uint8_t total(void)", "--replace", "uint8_t weight(uint8_t n @ r21) @ r21"});
  bench.expect_success(R"(uint8_t weight(uint8_t n) { volatile uint32_t wide = n; return wide * wide % 251; }
int main(void) { CHECK(total() == 30 * 30 % 251); return 0; })");
}

constexpr std::string_view tables_and_pointers = R"(.equ COUNT = 4
.dseg
counter: .byte 2
.org 0x300
ring:   .byte 256
.eseg
serial: .db 1, 2
.cseg
lookup: ldi ZL, low(squares*2)
        ldi ZH, high(squares*2)
        add ZL, r24
        adc ZH, r1
        lpm r24, Z
        ret
squares: .db 0, 1, 4, 9, 16
.equ SQUARE_BYTES = (PC - squares) * 2
dispatch: ldi ZL, low(actions<<1)
        ldi ZH, high(actions<<1)
        lsl r24
        add ZL, r24
        adc ZH, r1
        lpm r0, Z+
        lpm ZH, Z
        mov ZL, r0
        icall
        ldi ZL, low(plus_one)
        ldi ZH, high(plus_one)
        ijmp
actions: .dw eleven, twenty
eleven: ldi r24, 11
        ret
twenty: ldi r24, 20
        ret
plus_one: inc r24
        ret
paged:  ldi ZH, high(aligned*2)
        mov ZL, r24
        lpm r24, Z
        ldi XH, high(ring)
        ldi XL, 3
        st X, r24
        sts counter+1, r24
        ldi r25, SQUARE_BYTES
        ret
.org 0x300
aligned: .db 50, 51, 52, 53
)";
const Words export_tables = {"--export", "uint8_t lookup(uint8_t i)",
                             "--export", "uint8_t dispatch(uint8_t i)",
                             "--export", "uint16_t paged(uint8_t i)",
                             "--export", "const uint8_t squares[]",
                             "--export", "volatile uint16_t counter",
                             "--export", "ring",
                             "--export", "COUNT",
                             "--export", "serial"};
constexpr std::string_view uses_tables = R"(static const char odd[3] PROGMEM = "ab";
int main(void) {
  CHECK(pgm_read_byte(odd) == 'a' && counter == 0 && sizeof serial == 2);
  for (uint8_t i = 0; i <= COUNT; ++i) CHECK(lookup(i) == i * i && pgm_read_byte(squares + i) == i * i);
  CHECK(dispatch(0) == 12 && dispatch(1) == 21);
  CHECK(paged(2) == 6 * 256 + 52 && counter == 52 * 256 && ring[3] == 52 && sizeof ring == 256);
  return 0;
})";

TEST_P(Module, TablesVariablesAndPointersMoveAndWorkFromALibrary) {
  translate(tables_and_pointers, export_tables);
  ASSERT_EQ(bench.build("legacy.S").status, 0);
  ASSERT_EQ(bench.run({"avr-ar", "rcs", "liblegacy.a", "legacy.o"}).status, 0);
  bench.expect_success(uses_tables, {"-L.", "-llegacy"});

  const std::string symbols = bench.run({"avr-objdump", "-t", "legacy.o"}).out;
  EXPECT_THAT(symbols, testing::ContainsRegex("g +O .progmem[^\t]*\t0+6 squares"));
  EXPECT_THAT(symbols, testing::ContainsRegex("g +O .bss\t0+2 counter"));
  EXPECT_THAT(symbols, testing::ContainsRegex("g +O .eeprom\t0+2 serial"));
  EXPECT_THAT(symbols, testing::ContainsRegex("g +F .text\t0+c lookup"));
  EXPECT_THAT(symbols, testing::ContainsRegex("l +.text\t0+ eleven"));
}

TEST(HighFlash, CodeWorksAbove128KiB) {
  const Bench bench(atmega2560);
  const ToolResult result = bench.translate(tables_and_pointers, export_tables);
  ASSERT_EQ(result.status, 0) << result;
  bench.write("filler.S", ".global filler\nfiller: .skip 0x24000\n");
  bench.expect_success(uses_tables, {"-Wl,-u,filler", "filler.S", "legacy.o"});
  EXPECT_THAT(bench.run({"avr-nm", "program.elf"}).out, testing::ContainsRegex("0002.... T dispatch"));
}

constexpr std::string_view computed_addresses = R"(pick:   ldi ZL, low(rows)
        ldi ZH, high(rows)
        add ZL, r24
        ijmp
rows:   rjmp first
        rjmp second
first:  rcall inline
        .db 7, 0
        ret
second: ldi ZL, low(letters*2)
        ldi ZH, high(letters*2)
        add ZL, r22
        lpm r24, Z
        ret
letters: .db "abcdefghijklmnopqrstuvwxyz"
inline:
.if FLASHEND > 0xffff
        pop r0
.endif
        pop ZH
        pop ZL
        lsl ZL
        rol ZH
        lpm r24, Z
        ret
)";

TEST_P(Module, AddressesComputedWithoutACarryStayRight) {
  translate(computed_addresses, {"--export", "uint8_t pick(uint8_t row, uint8_t letter)"});
  // Without its alignment, the module would cross a page in the middle of its table.
  for (const int filler : {0x40, 0x60, 0x80, 0xa0}) {
    bench.write("filler.S", fmt::format(".global filler\nfiller: .skip {}\n",
                                        filler + (GetParam().mcu == "atmega2560" ? 0x24000 : 0)));
    bench.expect_success(
        "int main(void) { CHECK(pick(0, 0) == 7 && pick(1, 0) == 'a' && pick(1, 25) == 'z'); return 0; }",
        {"filler.S", "legacy.o"}, {compilations()[filler == 0x40 ? 2 : 0]});
  }
}

constexpr std::string_view careless_handler = R"(.def one = r7
.dseg
count:  .byte 1
.cseg
.org 0
        rjmp reset
.org INT0addr
        reti
.org OVF0addr
        rjmp overflow
.org INT_VECTORS_SIZE
reset:  ldi r16, 1
        mov one, r16
        sei
idle:   rjmp idle
overflow: lds r25, count
        add r25, one
        sts count, r25
        mov r14, r25
        mul r25, r25
        rcall tick
        reti
)";

TEST_P(Module, HandlerThatSavesNothingLeavesCUnharmed) {
  translate(careless_handler, {"--export", "volatile uint8_t count", "--import", "void tick(void)"});
  bench.expect_success(R"(static volatile uint16_t ticks;
void tick(void) { ticks = ticks * 3 % 1000; }
ISR(INT0_vect) {}
static uint32_t __attribute__((noinline)) work(void) {
  static volatile uint32_t start = 1;
  uint32_t x = start, y = start;
  for (uint8_t i = 0; i < 100; ++i) { x = x * 1103515245 + y; y ^= x >> 3; }
  return x;
}
int main(void) {
  const uint32_t undisturbed = work();
  START_TIMER();
  sei();
  CHECK(work() == undisturbed);
  cli();
  CHECK(count > 20);
  return 0;
})");
}

constexpr std::string_view shared_registers = R"(.def ticks = r3
.def total = r20
.org 0
        rjmp reset
.org OVF0addr
        in r4, SREG
        inc ticks
        out SREG, r4
        reti
reset:  rjmp reset
wait:   clr ticks
poll:   cp ticks, r24
        brlo poll
        ret
now:    mov r24, ticks
        ret
sum:    add total, r24
        mov r24, total
        ret
)";

TEST_P(Module, LastingRegistersSurviveC) {
  const Words exports = {"--export", "void wait(uint8_t n)",  "--export", "uint8_t now(void)",
                         "--export", "uint8_t sum(uint8_t n)"};
  constexpr std::string_view c_source = R"(int main(void) {
  START_TIMER();
  sei();
  wait(3);
  for (volatile uint32_t i = 0; i < 40; ++i) {}
  const uint8_t later = now();
  CHECK(later > 5 && later < 40);
  CHECK(sum(5) == 5);
  __asm__ volatile("ldi r20, 99" ::: "r20");
  CHECK(sum(6) == 11);
  return 0;
})";
  const std::string warnings = translate(shared_registers, exports);
  EXPECT_THAT(warnings, HasSubstr("r3 (ticks) has a lasting value"));
  EXPECT_THAT(warnings, HasSubstr("r20 (total) has a lasting value"));
  bench.expect_success(c_source);

  EXPECT_THAT(translate(shared_registers, exports + Words{"--reserve", "ticks", "--lasting", "total"}),
              Not(HasSubstr("lasting-register")));
  EXPECT_THAT(bench.read("flags"), HasSubstr("-ffixed-r3"));
  bench.expect_success(c_source);
}

TEST_P(Module, CTakesOverAHandler) {
  const Words common = {"--export", "volatile uint8_t count", "--import", "void tick(void)"};
  constexpr std::string_view counts = R"(static volatile uint8_t mine;
void tick(void) {}
HANDLER { ++mine; }
int main(void) { START_TIMER(); sei(); while (mine < 5) {} CHECK(count == 0); return 0; })";
  translate(careless_handler, common + Words{"--replace", "void overflow(void)"});
  bench.expect_success("#define HANDLER void overflow(void)\n" + std::string(counts));
  translate(careless_handler, common + Words{"--c-vector", "OVF0addr"});
  bench.expect_success("#define HANDLER ISR(TIMER0_OVF_vect)\n" + std::string(counts));
}

TEST_P(Module, CodeAfterAWaitForAHandlerIsWrapped) {
  translate(R"(.dseg
seen:   .byte 1
.cseg
reset:  rjmp reset
.org OVF0addr
        ldi r20, 1
        sts seen, r20
        reti
in_ram: clr r24
        sts seen, r24
again:  lds r24, seen
        tst r24
        breq again
        rjmp spoil
in_r20: clr r20
poll:   sbrs r20, 0
        rjmp poll
spoil:  ser r28
        mov r1, r28
        ldi r24, 7
        ret
)",
            {"--lasting", "r20", "--export", "uint8_t in_ram(void)", "--export", "uint8_t in_r20(void)"});
  bench.expect_success(R"(int main(void) {
  volatile uint16_t seven = 7;
  START_TIMER();
  sei();
  CHECK(in_ram() == seven && in_r20() == seven);
  return 0;
})");
}

TEST_P(Module, HandlerSignalsThroughT) {
  translate(R"(reset:  rjmp reset
.org OVF0addr
        set
        reti
wait:   clt
poll:   brtc poll
        ret
forget: clt
        ret
came:   clr r24
        bld r24, 0
        ret
)",
            {"--lasting", "SREG_T", "--export", "void wait(void)", "--export", "void forget(void)",
             "--export", "bool came(void)"});
  bench.expect_success(R"(int main(void) {
  __asm__ volatile("set");
  CHECK(!came());
  START_TIMER();
  sei();
  wait();
  forget();
  for (volatile uint16_t i = 0; i < 100; ++i) __asm__ volatile("clt");
  CHECK(came());
  return 0;
})");
}

TEST_P(Module, ExportedResetRoutineTakesOver) {
  translate(R"(.org 0
        rjmp main
.org INT_VECTORS_SIZE
main:   ldi r16, low(RAMEND)
        out SPL, r16
        ldi r16, 9
        rcall finish
stop:   rjmp stop
)",
            {"--export", "void legacy_main(void) = main", "--import", "void finish(uint8_t n @ r16)"});
  bench.expect_success(R"(#include <stdlib.h>
void finish(uint8_t n) { exit(n != 9); }
int main(void) { legacy_main(); return 2; })");
}

TEST_P(Module, LegacyStartUpInitialisesCAfterClearingRam) {
  translate(R"(.def ticks = r3
.dseg
mine:   .byte 1
.cseg
        rjmp reset
.org OVF0addr
        rjmp overflow
.org INT_VECTORS_SIZE
reset:  ldi r16, low(RAMEND)
        out SPL, r16
        ldi r16, high(RAMEND)
        out SPH, r16
        ldi ZL, low(SRAM_START)
        ldi ZH, high(SRAM_START)
        clr ticks
clear:  st Z+, ticks
        cpi ZH, high(RAMEND+1)
        brne clear
        ldi r16, 77
        sts mine, r16
        rcall begin
wait:   mov r17, ticks
        cpi r17, 20
        brlo wait
        lds r16, mine
        rcall finish
        out PORTB, r16
        cli
        clr r25
        mov r24, r16
stop:   rjmp stop
overflow: in r4, SREG
        inc ticks
        out SREG, r4
        reti
)",
            {"--startup", "legacy", "--lasting", "ticks", "--import", "void begin(void)", "--import",
             "uint8_t finish(uint8_t n @ r16) @ r16"});
  bench.expect_success(R"(static volatile uint8_t given = 5, cleared, constructed;
static void __attribute__((constructor)) construct(void) { constructed = 1; }
void begin(void) { START_TIMER(); sei(); for (volatile uint16_t i = 0; i < 100; ++i) {} ++given; }
uint8_t finish(uint8_t n) { CHECK(n == 77 && given == 6 && cleared == 0 && constructed == 1); return 0; })");
  EXPECT_THAT(bench.run({"avr-nm", "program.elf"}).out, HasSubstr("00000000 T __vectors"));
  EXPECT_NE(bench.link({"main.c", "legacy.o"}).status, 0) << "C's own start-up files must not link";
}

TEST_P(Module, LinkFailsIfCLandsOnFixedRam) {
  const std::string warnings =
      translate(R"(.set next = SRAM_START
.macro allot
.equ @0 = next
.set next = next + @1
.endm
allot flag, 1
allot screen, 100
fill:   sts flag, r24
        ldi ZL, low(screen)
        ldi ZH, high(screen)
        ldi r25, 100
more:   st Z+, r24
        dec r25
        brne more
        ret
)",
                {"--export", "void fill(uint8_t value)", "--export", "volatile uint8_t flag"});
  const unsigned end = (GetParam().mcu == "atmega8"      ? 0x60
                        : GetParam().mcu == "atmega2560" ? 0x200
                                                         : 0x100) +
                       101;
  EXPECT_THAT(warnings, HasSubstr(fmt::format("-Wl,-Tdata={:#x}", 0x800000 + end)));
  bench.expect_success(
      "static volatile uint8_t mine = 1;\nint main(void) { fill(9); CHECK(mine == 1 && flag == 9); return 0; "
      "}");
  for (const Words& flags :
       {Words{}, Words{"-Wl,--gc-sections"}, Words{fmt::format("-Wl,-Tdata={:#x}", 0x800000 + end - 1)}}) {
    EXPECT_THAT(bench.link(Words{"main.c", "legacy.o"} + flags).err, HasSubstr("C_data_overlaps_fixed_RAM"));
  }
}

TEST_P(Module, TutorialBehavesTheSameAtEachStep) {
  for (const std::string& name : files_below(repository_path("corpus/tutorial"))) {
    bench.copy(repository_path("corpus/tutorial/" + name), name);
  }
  constexpr std::size_t writes = 40;
  const Words translate = {"translate", "lamp.asm", "-i", GetParam().device_file, "--configuration"};
  ASSERT_EQ(bench.avrasm2gas(translate + Words{"step0"}).status, 0);
  ASSERT_EQ(bench.build("lamp.S", {"-o", "program.elf"}).status, 0);
  const std::vector<std::uint8_t> original = bench.simulate(writes).port_b;
  ASSERT_EQ(original.size(), writes);
  ASSERT_GE(std::set(original.begin(), original.end()).size(), 6U);

  for (const std::string step : {"step1", "step2", "step3", "step4"}) {
    Words inputs = {step + ".c"};
    if (step != "step4") {
      const ToolResult result =
          bench.avrasm2gas(translate + Words{step, "--header", "lamp.h", "--flags-file", "flags"});
      ASSERT_EQ(result.status, 0) << result;
      EXPECT_EQ(result.err, "");
      inputs = inputs + Words{"-xnone", "lamp.S", "@flags"};
    }
    for (const Words& compilation : compilations()) {
      SCOPED_TRACE(step + " " + compilation.front() + " " + compilation.back());
      const ToolResult linked = bench.link(compilation + inputs);
      ASSERT_EQ(linked.status, 0) << linked;
      EXPECT_EQ(bench.simulate(writes).port_b, original);
    }
  }
}

}  // namespace
}  // namespace avrasm::test
