// Takes the place of a microbenchmark's cortex_m_start.h, and stands for the DWT's cycle counter and a PMU of
// 16-bit counters. The first access after a write is when that write takes effect.
#pragma once

#define system_register real_system_register
#include "real_cortex_m_start.h"
#undef system_register

#include "calls_so_far.h"

#ifndef MOCK_COUNTERS
#define MOCK_COUNTERS 8
#endif
#ifndef MOCK_SCALE
#define MOCK_SCALE 1  // of the events other than cycles and instructions
#endif

/// In memory that no workload uses and the runner does not restore.
struct Mock {
  uint32_t counts[2], events[2], enable, disable, overflows, type, control, cycles;
  uint32_t enabled, true_overflows, has_begun;
  long file;
  uint64_t seen;
};
#define MOCK ((volatile struct Mock*)0xd0000000)

static void mock_count(int number, uint64_t events) {
  if ((MOCK->enabled >> number & 1) == 0 || (MOCK->control & 1) == 0) return;
  const uint64_t sum = MOCK->counts[number] + events;
  MOCK->counts[number] = sum & 0xffff;
  if (sum >> 16 != 0) MOCK->true_overflows |= 1 << number;
  if (number == 0 && MOCK->events[1] == 0x1e) mock_count(1, sum >> 16);
}

static void mock_advance(void) {
  enum { open = 1, read = 6, seek = 10, overflows_unwritten = 1 << 30 };
  if (!MOCK->has_begun) {
    MOCK->has_begun = 1;
    MOCK->file = portent_semihost(open, (const long[]){(long)COUNT_FILE, 1, sizeof COUNT_FILE - 1});
    MOCK->cycles = 0xfffff000;  // about to wrap
  }
  if ((MOCK->overflows & overflows_unwritten) == 0) MOCK->true_overflows &= ~MOCK->overflows;
  MOCK->enabled = (MOCK->enabled | MOCK->enable) & ~MOCK->disable;
  MOCK->enable = MOCK->disable = 0;

  uint64_t now = 0;
  portent_semihost(seek, (const long[]){MOCK->file, 0});
  portent_semihost(read, (const long[]){MOCK->file, (long)&now, sizeof now});
  const uint64_t instructions = now - MOCK->seen + 1;  // with this access
  MOCK->seen = now;
  MOCK->cycles += instructions * cycles_per_instruction;
#ifndef MOCK_COUNTING_FORBIDDEN
  const uint32_t event = MOCK->events[0];
  mock_count(0, instructions * (event == 0x08   ? 1
                                : event == 0x11 ? cycles_per_instruction
                                                : others_per_instruction * MOCK_SCALE));
#endif
  MOCK->overflows = MOCK->true_overflows | overflows_unwritten;
  MOCK->type = MOCK_COUNTERS;
}

static inline volatile uint32_t* system_register(uint32_t offset) {
  const struct {
    uint32_t offset;
    volatile uint32_t* mock;
  } mocked[] = {{0x1004, &MOCK->cycles},    {0x3000, &MOCK->counts[0]}, {0x3004, &MOCK->counts[1]},
                {0x3400, &MOCK->events[0]}, {0x3404, &MOCK->events[1]}, {0x3c00, &MOCK->enable},
                {0x3c20, &MOCK->disable},   {0x3c80, &MOCK->overflows}, {0x3e00, &MOCK->type},
                {0x3e04, &MOCK->control}};
  for (unsigned n = 0; offset < 0x4000 && n < sizeof mocked / sizeof *mocked; ++n) {
    if (mocked[n].offset != offset) continue;
    mock_advance();
    return mocked[n].mock;
  }
  return real_system_register(offset);
}
