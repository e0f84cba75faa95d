#include "grammar/avr/instruction.hpp"

namespace avrasm::avr {
namespace {

using M = Mnemonic;
using R = Role;
using F = Feature;
using A = Access;

constexpr std::uint8_t logic = flag::z | flag::n | flag::v | flag::s;
constexpr std::uint8_t shift = logic | flag::c;
constexpr std::uint8_t arithmetic = shift | flag::h;
constexpr std::uint8_t product = flag::z | flag::c;
constexpr std::uint8_t chained = flag::z | flag::c;  // `sbc` and `cpc` can clear Z but never set it.

constexpr InstructionInfo bare(M mnemonic, std::string_view name, std::uint16_t opcode,
                               Flow flow = Flow::next, F feature = F::base) {
  return {mnemonic, name, opcode, {}, feature, flow, A::none, 0, 0};
}

constexpr InstructionInfo flag_writer(M mnemonic, std::string_view name, std::uint16_t opcode) {
  const auto written = static_cast<std::uint8_t>(1U << ((opcode >> 4U) & 7U));
  return {mnemonic, name, opcode, {}, F::base, Flow::next, A::none, 0, written};
}

constexpr InstructionInfo branch(M mnemonic, std::string_view name, std::uint16_t opcode) {
  const auto read = static_cast<std::uint8_t>(1U << (opcode & 7U));
  return {mnemonic, name, opcode, {R::branch}, F::base, Flow::branch, A::none, read, 0};
}

constexpr InstructionInfo control(M mnemonic, std::string_view name, std::uint16_t opcode,
                                  std::array<R, 2> roles, Flow flow, A access = A::none,
                                  F feature = F::base) {
  return {mnemonic, name, opcode, roles, feature, flow, access, 0, 0};
}

constexpr InstructionInfo compute(M mnemonic, std::string_view name, std::uint16_t opcode,
                                  std::array<R, 2> roles, A access, std::uint8_t written,
                                  std::uint8_t read = 0, F feature = F::base) {
  return {mnemonic, name, opcode, roles, feature, Flow::next, access, read, written};
}

constexpr InstructionInfo move(M mnemonic, std::string_view name, std::uint16_t opcode,
                               std::array<R, 2> roles, A access, F feature = F::base) {
  return compute(mnemonic, name, opcode, roles, access, 0, 0, feature);
}

constexpr InstructionInfo table[] = {
    bare(M::nop, "nop", 0x0000),
    bare(M::sleep, "sleep", 0x9588),
    bare(M::wdr, "wdr", 0x95a8),
    bare(M::break_, "break", 0x9598, Flow::next, F::break_),
    bare(M::ret, "ret", 0x9508, Flow::ret),
    bare(M::reti, "reti", 0x9518, Flow::reti),
    bare(M::ijmp, "ijmp", 0x9409, Flow::indirect_jump, F::sram),
    bare(M::eijmp, "eijmp", 0x9419, Flow::indirect_jump, F::eijmp),
    bare(M::icall, "icall", 0x9509, Flow::indirect_call, F::sram),
    bare(M::eicall, "eicall", 0x9519, Flow::indirect_call, F::eijmp),
    flag_writer(M::sec, "sec", 0x9408),
    flag_writer(M::sez, "sez", 0x9418),
    flag_writer(M::sen, "sen", 0x9428),
    flag_writer(M::sev, "sev", 0x9438),
    flag_writer(M::ses, "ses", 0x9448),
    flag_writer(M::seh, "seh", 0x9458),
    flag_writer(M::set, "set", 0x9468),
    flag_writer(M::sei, "sei", 0x9478),
    flag_writer(M::clc, "clc", 0x9488),
    flag_writer(M::clz, "clz", 0x9498),
    flag_writer(M::cln, "cln", 0x94a8),
    flag_writer(M::clv, "clv", 0x94b8),
    flag_writer(M::cls, "cls", 0x94c8),
    flag_writer(M::clh, "clh", 0x94d8),
    flag_writer(M::clt, "clt", 0x94e8),
    flag_writer(M::cli, "cli", 0x94f8),
    move(M::bset, "bset", 0x9408, {R::bit}, A::none),
    move(M::bclr, "bclr", 0x9488, {R::bit}, A::none),
    compute(M::add, "add", 0x0c00, {R::reg, R::reg}, A::modify, arithmetic),
    compute(M::adc, "adc", 0x1c00, {R::reg, R::reg}, A::modify, arithmetic, flag::c),
    compute(M::sub, "sub", 0x1800, {R::reg, R::reg}, A::modify, arithmetic),
    compute(M::sbc, "sbc", 0x0800, {R::reg, R::reg}, A::modify, arithmetic, chained),
    compute(M::and_, "and", 0x2000, {R::reg, R::reg}, A::modify, logic),
    compute(M::or_, "or", 0x2800, {R::reg, R::reg}, A::modify, logic),
    compute(M::eor, "eor", 0x2400, {R::reg, R::reg}, A::modify, logic),
    compute(M::cp, "cp", 0x1400, {R::reg, R::reg}, A::read, arithmetic),
    compute(M::cpc, "cpc", 0x0400, {R::reg, R::reg}, A::read, arithmetic, chained),
    control(M::cpse, "cpse", 0x1000, {R::reg, R::reg}, Flow::skip, A::read),
    move(M::mov, "mov", 0x2c00, {R::reg, R::reg}, A::write),
    compute(M::mul, "mul", 0x9c00, {R::reg, R::reg}, A::read, product, 0, F::mul),
    compute(M::clr, "clr", 0x2400, {R::reg}, A::write, logic),
    compute(M::lsl, "lsl", 0x0c00, {R::reg}, A::modify, arithmetic),
    compute(M::rol, "rol", 0x1c00, {R::reg}, A::modify, arithmetic, flag::c),
    compute(M::tst, "tst", 0x2000, {R::reg}, A::read, logic),
    compute(M::muls, "muls", 0x0200, {R::high_reg, R::high_reg}, A::read, product, 0, F::mul),
    compute(M::mulsu, "mulsu", 0x0300, {R::mul_reg, R::mul_reg}, A::read, product, 0, F::mul),
    compute(M::fmul, "fmul", 0x0308, {R::mul_reg, R::mul_reg}, A::read, product, 0, F::mul),
    compute(M::fmuls, "fmuls", 0x0380, {R::mul_reg, R::mul_reg}, A::read, product, 0, F::mul),
    compute(M::fmulsu, "fmulsu", 0x0388, {R::mul_reg, R::mul_reg}, A::read, product, 0, F::mul),
    move(M::movw, "movw", 0x0100, {R::pair, R::pair}, A::write, F::movw),
    compute(M::adiw, "adiw", 0x9600, {R::high_pair, R::six_bits}, A::modify, shift, 0, F::adiw),
    compute(M::sbiw, "sbiw", 0x9700, {R::high_pair, R::six_bits}, A::modify, shift, 0, F::adiw),
    move(M::ldi, "ldi", 0xe000, {R::high_reg, R::byte}, A::write),
    move(M::ser, "ser", 0xef0f, {R::high_reg}, A::write),
    compute(M::subi, "subi", 0x5000, {R::high_reg, R::byte}, A::modify, arithmetic),
    compute(M::sbci, "sbci", 0x4000, {R::high_reg, R::byte}, A::modify, arithmetic, chained),
    compute(M::andi, "andi", 0x7000, {R::high_reg, R::byte}, A::modify, logic),
    compute(M::ori, "ori", 0x6000, {R::high_reg, R::byte}, A::modify, logic),
    compute(M::cpi, "cpi", 0x3000, {R::high_reg, R::byte}, A::read, arithmetic),
    compute(M::sbr, "sbr", 0x6000, {R::high_reg, R::byte}, A::modify, logic),
    compute(M::cbr, "cbr", 0x7000, {R::high_reg, R::byte}, A::modify, logic),
    compute(M::com, "com", 0x9400, {R::reg}, A::modify, shift),
    compute(M::neg, "neg", 0x9401, {R::reg}, A::modify, arithmetic),
    compute(M::inc, "inc", 0x9403, {R::reg}, A::modify, logic),
    compute(M::dec, "dec", 0x940a, {R::reg}, A::modify, logic),
    compute(M::lsr, "lsr", 0x9406, {R::reg}, A::modify, shift),
    compute(M::ror, "ror", 0x9407, {R::reg}, A::modify, shift, flag::c),
    compute(M::asr, "asr", 0x9405, {R::reg}, A::modify, shift),
    move(M::swap, "swap", 0x9402, {R::reg}, A::modify),
    move(M::push, "push", 0x920f, {R::reg}, A::read, F::sram),
    move(M::pop, "pop", 0x900f, {R::reg}, A::write, F::sram),
    move(M::in, "in", 0xb000, {R::reg, R::port}, A::write),
    move(M::out, "out", 0xb800, {R::port, R::reg}, A::read),
    move(M::sbi, "sbi", 0x9a00, {R::low_port, R::bit}, A::none),
    move(M::cbi, "cbi", 0x9800, {R::low_port, R::bit}, A::none),
    control(M::sbic, "sbic", 0x9900, {R::low_port, R::bit}, Flow::skip),
    control(M::sbis, "sbis", 0x9b00, {R::low_port, R::bit}, Flow::skip),
    control(M::sbrc, "sbrc", 0xfc00, {R::reg, R::bit}, Flow::skip, A::read),
    control(M::sbrs, "sbrs", 0xfe00, {R::reg, R::bit}, Flow::skip, A::read),
    compute(M::bst, "bst", 0xfa00, {R::reg, R::bit}, A::read, flag::t),
    compute(M::bld, "bld", 0xf800, {R::reg, R::bit}, A::modify, 0, flag::t),
    branch(M::brcs, "brcs", 0xf000),
    branch(M::breq, "breq", 0xf001),
    branch(M::brmi, "brmi", 0xf002),
    branch(M::brvs, "brvs", 0xf003),
    branch(M::brlt, "brlt", 0xf004),
    branch(M::brhs, "brhs", 0xf005),
    branch(M::brts, "brts", 0xf006),
    branch(M::brie, "brie", 0xf007),
    branch(M::brcc, "brcc", 0xf400),
    branch(M::brne, "brne", 0xf401),
    branch(M::brpl, "brpl", 0xf402),
    branch(M::brvc, "brvc", 0xf403),
    branch(M::brge, "brge", 0xf404),
    branch(M::brhc, "brhc", 0xf405),
    branch(M::brtc, "brtc", 0xf406),
    branch(M::brid, "brid", 0xf407),
    branch(M::brlo, "brlo", 0xf000),
    branch(M::brsh, "brsh", 0xf400),
    control(M::brbs, "brbs", 0xf000, {R::bit, R::branch}, Flow::branch),
    control(M::brbc, "brbc", 0xf400, {R::bit, R::branch}, Flow::branch),
    control(M::rjmp, "rjmp", 0xc000, {R::relative}, Flow::jump),
    control(M::rcall, "rcall", 0xd000, {R::relative}, Flow::call),
    control(M::jmp, "jmp", 0x940c, {R::absolute}, Flow::jump, A::none, F::jmp),
    control(M::call, "call", 0x940e, {R::absolute}, Flow::call, A::none, F::jmp),
    move(M::lds, "lds", 0x9000, {R::reg, R::data_address}, A::write, F::sram),
    move(M::sts, "sts", 0x9200, {R::data_address, R::reg}, A::read, F::sram),
    move(M::ld, "ld", 0x8000, {R::reg, R::pointer}, A::write),
    move(M::st, "st", 0x8200, {R::pointer, R::reg}, A::read),
    move(M::ldd, "ldd", 0x8000, {R::reg, R::displaced}, A::write, F::displacement),
    move(M::std, "std", 0x8200, {R::displaced, R::reg}, A::read, F::displacement),
    move(M::lpm, "lpm", 0x95c8, {R::reg, R::z_pointer}, A::write, F::lpm),
    move(M::elpm, "elpm", 0x95d8, {R::reg, R::z_pointer}, A::write, F::elpm),
    move(M::spm, "spm", 0x95e8, {R::z_pointer}, A::none, F::spm),
    move(M::xch, "xch", 0x9204, {R::z_pointer, R::reg}, A::modify, F::rmw),
    move(M::las, "las", 0x9205, {R::z_pointer, R::reg}, A::modify, F::rmw),
    move(M::lac, "lac", 0x9206, {R::z_pointer, R::reg}, A::modify, F::rmw),
    move(M::lat, "lat", 0x9207, {R::z_pointer, R::reg}, A::modify, F::rmw),
    compute(M::des, "des", 0x940b, {R::four_bits}, A::none, 0, flag::h, F::des),
};

constexpr bool in_order() {
  for (std::size_t i = 0; i < std::size(table); ++i) {
    if (static_cast<std::size_t>(table[i].mnemonic) != i) return false;
  }
  return true;
}
static_assert(in_order());

constexpr bool between(M mnemonic, M first, M last) { return mnemonic >= first && mnemonic <= last; }

Instruction renamed(Instruction instruction, M mnemonic) {
  instruction.mnemonic = mnemonic;
  return instruction;
}

}  // namespace

std::span<const InstructionInfo> all_instructions() { return table; }

const InstructionInfo& info(Mnemonic mnemonic) { return table[static_cast<std::size_t>(mnemonic)]; }

Instruction canonical(const Instruction& instruction) {
  Instruction result = instruction;
  const unsigned opcode = info(instruction.mnemonic).opcode;
  if (between(instruction.mnemonic, M::sec, M::cli)) {
    result.bit = (opcode >> 4U) & 7U;
    return renamed(result, instruction.mnemonic <= M::sei ? M::bset : M::bclr);
  }
  if (between(instruction.mnemonic, M::brcs, M::brsh)) {
    result.bit = opcode & 7U;
    return renamed(result, (opcode & 0x400U) == 0 ? M::brbs : M::brbc);
  }
  if (between(instruction.mnemonic, M::clr, M::tst)) result.r = result.d;
  switch (instruction.mnemonic) {
    case M::clr: return renamed(result, M::eor);
    case M::lsl: return renamed(result, M::add);
    case M::rol: return renamed(result, M::adc);
    case M::tst: return renamed(result, M::and_);
    case M::sbr: return renamed(result, M::ori);
    case M::ser: result.k = 0xff; return renamed(result, M::ldi);
    case M::cbr: result.k = ~result.k & 0xff; return renamed(result, M::andi);
    case M::lpm:
    case M::elpm:
    case M::spm: result.pointer = z; return result;
    default: return result;
  }
}

Effects effects(const Instruction& instruction) {
  const Instruction i = canonical(instruction);
  const InstructionInfo& row = info(i.mnemonic);
  Effects result{0, 0, row.flags_read, row.flags_written};

  const std::uint32_t width = row.roles[0] == R::pair || row.roles[0] == R::high_pair ? 3 : 1;
  if (row.access == A::read || row.access == A::modify) result.reads |= width << i.d;
  if (row.access == A::write || row.access == A::modify) result.writes |= width << i.d;
  if (is_register(row.roles[0]) && is_register(row.roles[1])) {
    result.reads |= width << i.r;
    const bool cancels = i.mnemonic == M::eor || i.mnemonic == M::sub || i.mnemonic == M::sbc;
    if (i.d == i.r && cancels) result.reads = 0;
    if (i.d == i.r && (i.mnemonic == M::and_ || i.mnemonic == M::or_)) result.writes = 0;
  }
  if (i.pointer != 0) result.reads |= 3U << i.pointer;
  if (i.step != Step::none) result.writes |= 3U << i.pointer;
  if (row.flow == Flow::indirect_jump || row.flow == Flow::indirect_call) result.reads |= 3U << z;
  if (row.feature == F::mul) result.writes |= 3U;

  const auto named_flag = static_cast<std::uint8_t>(1U << i.bit);
  switch (i.mnemonic) {
    case M::spm: result.reads |= 3U; break;
    case M::des: result.reads = result.writes = 0xffff; break;
    case M::bset:
    case M::bclr: result.flags_written = named_flag; break;
    case M::brbs:
    case M::brbc: result.flags_read = named_flag; break;
    default: break;
  }
  return result;
}

Feature feature_of(const Instruction& instruction) {
  const bool stepped = instruction.step != Step::none;
  if (instruction.pointer != 0) {
    switch (instruction.mnemonic) {
      case M::ld:
      case M::st: return stepped || instruction.pointer != z ? F::sram : F::base;
      case M::lpm: return stepped ? F::lpm_z_plus : F::lpm_z;
      case M::elpm: return F::elpm_z;
      case M::spm: return F::spm_z;
      default: break;
    }
  }
  return info(instruction.mnemonic).feature;
}

unsigned size_in_words(Mnemonic mnemonic, bool reduced_core) {
  if (mnemonic == M::lds || mnemonic == M::sts) return reduced_core ? 1 : 2;
  return mnemonic == M::jmp || mnemonic == M::call ? 2 : 1;
}

}  // namespace avrasm::avr
