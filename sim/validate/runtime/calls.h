#pragma once

// Between the runner of a workload (calls.c) and what is generated for that workload (plan.c, data.S).
// A sample is the warm-up of executed mode, which is not counted, and then its measured calls.

#include <stddef.h>

#include "machine.h"

struct PortentEvent {
  const char* name;
  int64_t code;
  int counts_instructions;
};

struct PortentPlan {
  void (*function)(void);
  uint32_t calls;                     ///< those that a sample counts
  int keeps_state;                    ///< the globals or the heap change, so each sample needs them afresh
  const struct PortentEvent* events;  ///< cycles first, and an empty one last
};

extern const struct PortentPlan portent_plan;

/// Warms up, and leaves the buffers as the measured calls find them.
void portent_prepare(uint32_t sample);
/// Evicts what `memory` says is cold.
void portent_chill(void);
/// Makes a sample's calls, to the function or to portent_nothing. It finds the counter paused.
void portent_time(uintptr_t function);

/// One instruction: a return.
void portent_nothing(void);

/// Calls a function back to back, with the same arguments each time.
typedef void PortentCaller(uintptr_t function, uintptr_t calls);

/// A label in Thumb assembly may lack the bit that a pointer to a function has.
static inline uintptr_t portent_entry_of(void (*function)(void)) {
#ifdef __thumb__
  return (uintptr_t)function | 1;
#else
  return (uintptr_t)function;
#endif
}

/// Crowds what the branch predictor has learnt out of its tables, with `rounds` of 16 random branches.
void portent_forget_branches(uint32_t sample, uint32_t rounds);

/// Reads a byte at each offset. Restoring a buffer disturbs the caches, and this fills them again.
void portent_touch(const char* memory, const uint32_t* offsets, size_t count);
