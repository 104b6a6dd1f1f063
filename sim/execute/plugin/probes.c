#include "probes.h"

#include "guest.h"
#include "identity.h"
#include "sve_accesses.h"

// Divides

static unsigned magnitude_bits(uint64_t value, unsigned width, bool is_signed) {
  if (is_signed && (value >> (width - 1) & 1) != 0) value = -value;
  value <<= 64 - width;
  return value == 0 ? 0 : width - (unsigned)__builtin_clzll(value);
}

static unsigned quotient_bits(uint64_t dividend, uint64_t divisor, unsigned width, bool is_signed) {
  const unsigned above = magnitude_bits(dividend, width, is_signed);
  const unsigned below = magnitude_bits(divisor, width, is_signed);
  return below == 0 || above < below ? 0 : above - below + 1;
}

static void report_divide(uint64_t code) {
  const bool thumb = guest_architecture == guest_thumb;
  const uint64_t dividend = guest_operand(thumb ? code >> 16 & 15 : code >> 5 & 31);
  const uint64_t divisor = guest_operand(thumb ? code & 15 : code >> 16 & 31);
  const bool is_signed = thumb ? (code >> 21 & 1) == 0 : (code >> 10 & 1) != 0;
  report_operands(quotient_bits(dividend, divisor, !thumb && code >> 31 != 0 ? 64 : 32, is_signed));
}

/// The slowest active lane sets the time.
static void report_vector_divide(uint64_t code) {
  uint8_t vectors[2][longest_vector];
  uint8_t active[longest_vector];
  const size_t length = guest_vector_bytes();
  guest_read_vector('z', code & 31, vectors[0]);
  guest_read_vector('z', code >> 5 & 31, vectors[1]);
  guest_read_vector('p', code >> 10 & 7, active);
  const unsigned lane = (code >> 22 & 1) != 0 ? 8 : 4;
  const unsigned reversed = code >> 17 & 1;
  unsigned most = 0;
  for (size_t at = 0; at < length; at += lane) {
    if ((active[at / 8] >> at % 8 & 1) == 0) continue;
    const unsigned bits =
        quotient_bits(little_endian(vectors[reversed] + at, lane),
                      little_endian(vectors[1 - reversed] + at, lane), 8 * lane, (code >> 16 & 1) == 0);
    if (bits > most) most = bits;
  }
  report_operands(most);
}

// z's block moves. QEMU reports the accesses of its other instructions on storage, such as clc and srst.

enum {
  mvcl = 0x0e,
  ex = 0x44,
  mvcle = 0xa8,
  mvn = 0xd1,
  mvc = 0xd2,
  mvz = 0xd3,
  nc = 0xd4,
  oc = 0xd6,
  xc = 0xd7,
  mvcin = 0xe8,
  mvo = 0xf1
};
enum { mvpg = 0xb254, mvst = 0xb255, exrl = 0xc600, mvcrl = 0xe50a, mvclu = 0xeb8e, page_bytes = 4096 };

/// `count` bits from `first`, numbered from the left as in IBM's manual.
static unsigned bits_of(uint64_t code, unsigned first, unsigned count) {
  return (unsigned)(code >> (48 - first - count) & ((UINT64_C(1) << count) - 1));
}

static unsigned opcode_of(uint64_t code) {
  const unsigned first = bits_of(code, 0, 8);
  if (first == 0xb2 || first == 0xe5) return bits_of(code, 0, 16);
  if (first == 0xc6) return first << 8 | bits_of(code, 12, 4);
  return first == 0xeb ? first << 8 | bits_of(code, 40, 8) : first;
}

static bool is_move(uint64_t code) {
  static const unsigned moves[] = {mvcl, mvcle, mvn, mvc,  mvz,  nc,    oc,
                                   xc,   mvcin, mvo, mvpg, mvst, mvcrl, mvclu};
  for (size_t i = 0; i < sizeof moves / sizeof *moves; ++i) {
    if (opcode_of(code) == moves[i]) return true;
  }
  return false;
}

static uint64_t unless_zero(unsigned number) { return number == 0 ? 0 : guest_integer(number); }

static uint64_t storage_operand(uint64_t code, unsigned first_bit) {
  return unless_zero(bits_of(code, first_bit, 4)) + bits_of(code, first_bit + 4, 12);
}

/// A move as it began. One that advances its address registers is as long as they have then advanced.
static struct {
  unsigned opcode;
  bool advances;
  unsigned to_register, from_register;
  uint64_t to, from, to_bytes, from_bytes;
} move;

static void start_move(uint64_t code) {
  move.opcode = opcode_of(code);
  const bool four_byte_form = move.opcode == mvpg || move.opcode == mvst;
  move.advances = move.opcode == mvcl || move.opcode == mvcle || move.opcode == mvclu || move.opcode == mvst;
  if (move.advances || move.opcode == mvpg) {
    move.to_register = bits_of(code, four_byte_form ? 24 : 8, 4);
    move.from_register = bits_of(code, four_byte_form ? 28 : 12, 4);
    move.to = guest_integer(move.to_register);
    move.from = guest_integer(move.from_register);
  } else {
    move.to = storage_operand(code, 16);
    move.from = storage_operand(code, 32);
  }
  move.to_bytes = move.from_bytes = bits_of(code, 8, 8) + 1;
  if (move.opcode == mvcrl) move.to_bytes = move.from_bytes = (guest_integer(0) & 0xff) + 1;
  if (move.opcode == mvcin) move.from -= move.from_bytes - 1;
  if (move.opcode == mvo) {
    move.to_bytes = bits_of(code, 8, 4) + 1;
    move.from_bytes = bits_of(code, 12, 4) + 1;
  }
  if (move.opcode == mvpg) {
    move.to -= move.to % page_bytes;
    move.from -= move.from % page_bytes;
    move.to_bytes = move.from_bytes = page_bytes;
  }
}

static void finish_move(void) {
  if (move.advances) {
    move.to_bytes = guest_integer(move.to_register) - move.to;
    move.from_bytes = guest_integer(move.from_register) - move.from;
    // On finding the end, mvst points at the last byte that it wrote, and leaves the source as it was.
    if (move.opcode == mvst && move.from_bytes == 0) move.from_bytes = ++move.to_bytes;
  }
  const bool clears = move.opcode == xc && move.to == move.from;
  const bool combines = move.opcode == nc || move.opcode == oc || move.opcode == xc || move.opcode == mvn ||
                        move.opcode == mvz || move.opcode == mvo;
  if (!clears) report_span(move.from, move.from_bytes, false);
  if (!clears && combines) report_span(move.to, move.to_bytes, false);
  report_span(move.to, move.to_bytes, true);
}

static uint64_t systemz_code(const uint8_t* bytes) {
  const unsigned length = systemz_length(bytes[0]);
  uint64_t code = 0;
  for (unsigned i = 0; i < 6; ++i) code = code << 8 | (i < length ? bytes[i] : 0);
  return code;
}

/// What an ex or exrl is about to run; 0 if that cannot be read.
static uint64_t target_of(const Probe* probe) {
  const uint64_t code = probe->code;
  const uint64_t address = opcode_of(code) == exrl
                               ? probe->address + 2 * (uint64_t)(int32_t)bits_of(code, 16, 32)
                               : storage_operand(code, 16) + unless_zero(bits_of(code, 12, 4));
  uint8_t bytes[6] = {0};
  if (!guest_read_memory(address, bytes, 1) || !guest_read_memory(address, bytes, systemz_length(bytes[0])))
    return 0;
  return systemz_code(bytes) | (unless_zero(bits_of(code, 8, 4)) & 0xff) << 32;
}

// Choosing and running probes

static ProbeKind aarch64_kind(uint32_t code) {
  if ((code & 0x7fe0f800) == 0x1ac00800) return probe_divide;
  if ((code & 0xffbce000) == 0x04940000) return probe_vector_divide;
  if (is_hidden_sve_access(code)) return probe_sve_access;
  if ((code & 0xffffffe0) == 0xd50b7420) return probe_zeroing;
  return reads_identity(code) ? probe_identity : probe_none;
}

Probe find_probe(const QemuInstruction* instruction, unsigned index) {
  Probe probe = {.address = qemu_plugin_insn_vaddr(instruction), .index = index};
  if (guest_architecture == guest_systemz && !qemu_plugin_insn_haddr(instruction))
    return probe;  // ex's target
  uint8_t bytes[longest_instruction] = {0};
  const size_t length = guest_read_instruction(instruction, bytes);
  if (guest_architecture == guest_systemz) {
    probe.code = systemz_code(bytes);
    if (is_move(probe.code)) probe.kind = probe_move;
    if (opcode_of(probe.code) == ex || opcode_of(probe.code) == exrl) probe.kind = probe_execute;
  } else if (guest_architecture == guest_aarch64) {
    probe.code = little_endian(bytes, 4);
    probe.kind = aarch64_kind((uint32_t)probe.code);
  } else if (length == 4) {
    probe.code = little_endian(bytes, 2) << 16 | little_endian(bytes + 2, 2);
    if ((probe.code & 0xffd0f0f0) == 0xfb90f0f0) probe.kind = probe_divide;
  }
  return probe;
}

static const Probe* started;

static void start_zeroing(uint64_t code) {
  const uint64_t address = guest_operand(code & 31);
  before_zeroing(address);
  report_span(address - address % zero_block_bytes, zero_block_bytes, true);
}

bool start_probe(const Probe* probe) {
  started = probe;
  uint64_t code = probe->code;
  switch (probe->kind) {
    case probe_divide:
      report_divide(code);
      return false;
    case probe_vector_divide:
      report_vector_divide(code);
      return false;
    case probe_sve_access:
      start_sve_access((uint32_t)code);
      return true;
    case probe_zeroing:
      start_zeroing(code);
      return true;
    case probe_identity:
      return true;
    default:
      break;
  }
  if (probe->kind == probe_execute) {
    code = target_of(probe);
    report_operands(code);
  } else if (opcode_of(code) == mvcrl) {
    report_operands((guest_integer(0) & 0xff) + 1);
  }
  if (!is_move(code)) return false;
  start_move(code);
  return true;
}

void finish_probe(void) {
  if (started->kind == probe_sve_access) {
    finish_sve_access();
  } else if (started->kind == probe_zeroing) {
    after_zeroing();
  } else if (started->kind == probe_identity) {
    correct_identity((uint32_t)started->code);
  } else {
    finish_move();
  }
}
