#include "identity.h"

#include <string.h>

#include "guest.h"

Identity identity;

enum { at_null = 0, at_hwcap = 16, at_hwcap2 = 26, at_hwcap3 = 29, systemz_stack_pointer = 15 };
enum { qemu_zero_block_bytes = 512, log2_line_words = 4, zero_register = 31 };

/// `mrs` with Rt, and for the feature registers op2, left at 0.
static const uint32_t read_ctr = 0xd53b0020, read_dczid = 0xd53b00e0, read_pfr = 0xd5380400,
                      read_isar = 0xd5380600;

static uint64_t in_guest_order(uint64_t word) {
  const bool host_is_big = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
  return host_is_big == (guest_architecture == guest_systemz) ? word : __builtin_bswap64(word);
}

/// Zero where it cannot be read, which ends every list.
static uint64_t word_at(uint64_t address) {
  uint64_t word = 0;
  return guest_read_memory(address, &word, sizeof word) ? in_guest_order(word) : 0;
}

void present_capabilities(void) {
  if (guest_architecture == guest_thumb) return;
  uint64_t at =
      guest_integer(guest_architecture == guest_systemz ? systemz_stack_pointer : aarch64_stack_pointer);
  at += 8 * (word_at(at) + 2);  // past argc and argv
  while (word_at(at) != 0) at += 8;
  for (at += 8; word_at(at) != at_null; at += 16) {
    const uint64_t kind = word_at(at);
    uint64_t value = word_at(at + 8);
    if (kind == at_hwcap) value &= identity.allowed_capabilities[0];
    if (kind == at_hwcap2) value &= identity.allowed_capabilities[1];
    if (kind == at_hwcap3) value = 0;
    value = in_guest_order(value);
    guest_write_memory(at + 8, &value, sizeof value);
  }
}

bool reads_identity(uint32_t instruction) {
  const uint32_t name = instruction & ~0x1fU;
  const uint32_t family = instruction & ~0xffU;
  return (name == read_ctr || name == read_dczid || family == read_pfr || family == read_isar) &&
         (instruction & 0x1f) != zero_register;
}

static uint64_t cap_fields(uint64_t value, uint64_t limits) {
  uint64_t capped = 0;
  for (uint64_t field = 0xf; field != 0; field <<= 4)
    capped |= (value & field) < (limits & field) ? value & field : limits & field;
  return capped;
}

void correct_identity(uint32_t instruction) {
  const unsigned target = instruction & 0x1f;
  const uint32_t name = instruction - target;
  uint64_t value = guest_integer(target);
  if (name == read_dczid) {
    value = log2_line_words;
  } else if (name == read_ctr) {
    value = (value & ~UINT64_C(0xf000f)) | log2_line_words << 16 | log2_line_words;
  } else {
    value = cap_fields(value, identity.id_limits[(name >= read_isar ? 8 : 0) + (name >> 5 & 7)]);
  }
  guest_write_integer(target, value);
}

static uint8_t kept[qemu_zero_block_bytes];
static uint64_t kept_address;
static bool keeping;

void before_zeroing(uint64_t address) {
  kept_address = address - address % sizeof kept;
  keeping = guest_read_memory(kept_address, kept, sizeof kept);
  memset(kept + address % sizeof kept / zero_block_bytes * zero_block_bytes, 0, zero_block_bytes);
}

void after_zeroing(void) {
  if (keeping) guest_write_memory(kept_address, kept, sizeof kept);
  keeping = false;
}
