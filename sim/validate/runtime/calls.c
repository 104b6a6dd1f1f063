// Counts a workload's calls and prints each event's total. Events are counted one at a time, so none is
// multiplexed. The same calls of an empty function are subtracted, so no baseline is needed.

#include "calls.h"

#ifndef PORTENT_CALLS
#define PORTENT_CALLS 1000
#endif

enum { bad_usage = 2 };

void portent_forget_branches(uint32_t sample, uint32_t rounds) {
  uint32_t random = sample * 0x9e3779b9U | 1;
  while (rounds--) {
    random ^= random << 13;
    random ^= random >> 17;
    random ^= random << 5;
#pragma GCC unroll 16
    for (int bit = 0; bit < 16; ++bit) {
      // Two instructions that cannot be predicated or dropped, so that there is a branch.
      if (random >> bit & 1) __asm__ volatile("nop\n\tnop");
    }
  }
}

void portent_touch(const char* memory, const uint32_t* offsets, size_t count) {
  for (size_t index = 0; index < count; ++index) (void)((const volatile char*)memory)[offsets[index]];
}

/// Number 0 is of the empty function. Both kinds run the same instructions while the counter does.
static void run_sample(uintptr_t number) {
  portent_pause();
  if (number != 0) portent_prepare((uint32_t)number);
  portent_time(portent_entry_of(number != 0 ? portent_plan.function : portent_nothing));
}

/// Takes one sample more, first, and drops it: that one meets the page faults.
static enum PortentOutcome sum_samples(int64_t event, uint32_t samples, int empty, uint64_t* sum) {
  for (uint32_t number = 1; number <= samples + 1; ++number) {
    uint64_t count = 0;
    const enum PortentOutcome outcome = (portent_plan.keeps_state ? portent_count_afresh : portent_count)(
        event, run_sample, empty ? 0 : number, &count);
    if (outcome != portent_counted) return outcome;
    if (number > 1) *sum += count;
  }
  return portent_counted;
}

static enum PortentOutcome count_calls(const struct PortentEvent* event, uint32_t samples, uint64_t* count) {
  uint64_t overhead = 0;
  enum PortentOutcome outcome = sum_samples(event->code, samples, 0, count);
  if (outcome == portent_counted) outcome = sum_samples(event->code, samples, 1, &overhead);
  // The empty function's return is not overhead: the function has one too.
  if (event->counts_instructions) *count += (uint64_t)samples * portent_plan.calls;
  *count = *count > overhead ? *count - overhead : 0;
  return outcome;
}

static void print_count(const char* name, uint64_t count) {
  portent_print(name);
  portent_print(",");
  portent_print_number(count, 1);
  portent_print("\n");
}

static void explain_missing(void (*say)(const char*), const char* opening, const char* rest) {
  say(opening);
  say(rest);
  say(" is unavailable: ");
  say(portent_counter_problem());
  say("\n");
}

int portent_bench(long calls) {
  if (calls < 0) calls = PORTENT_CALLS;
  if (calls == 0 || calls >= INT32_MAX) {
    portent_complain("usage: bench [CALLS], from 1 to 2147483646\n");
    return bad_usage;
  }
  const uint32_t samples = ((uint32_t)calls - 1) / portent_plan.calls + 1;
  for (const struct PortentEvent* event = portent_plan.events; event->name; ++event) {
    uint64_t count = 0;
    const enum PortentOutcome outcome = count_calls(event, samples, &count);
    if (outcome == portent_faulted) {
      portent_complain("# the workload crashed, or its driver did not run as it did in executed mode\n");
      return 1;
    }
    if (outcome == portent_counted) {
      if (event->code == portent_cycles) portent_describe_counter();
      if (event->code == portent_cycles && count == 0)
        portent_complain("# the function is too short to tell from an empty one; give it more work\n");
      print_count(event->name, count);
    } else if (event->code == portent_cycles) {
      explain_missing(portent_complain, "# the calls ran, but ", "the cycle counter");
      return portent_unavailable;
    } else {
      explain_missing(portent_print, "# ", event->name);
    }
  }
  portent_print("# give 'portent validate' these lines and --calls ");
  portent_print_number((uint64_t)samples * portent_plan.calls, 1);
  portent_print("\n");
  return 0;
}
