#pragma once

// Between the runners (loops.c, calls.c) and the machine (linux.c, cortex_m.c).

#include <stdint.h>

typedef void PortentLoop(uintptr_t passes);

/// Any other event is a raw code of the core's PMU.
enum { portent_cycles = -1, portent_instructions = -2 };

enum PortentOutcome { portent_counted, portent_no_counter, portent_faulted };

/// The exit status where the machine has no counters.
enum { portent_unavailable = 3 };

/// Runs the loop whether or not the event can be counted.
enum PortentOutcome portent_count(int64_t event, PortentLoop* loop, uintptr_t passes, uint64_t* count);

/// The same, with the globals and the heap as they were when the program began.
enum PortentOutcome portent_count_afresh(int64_t event, PortentLoop* loop, uintptr_t passes, uint64_t* count);

/// For a loop that is being counted: to leave part of itself out, and to end early.
void portent_pause(void);
void portent_resume(void);
_Noreturn void portent_leave(int failed);

/// Why the last event could not be counted.
const char* portent_counter_problem(void);

/// Prints, as comments, where and how the last event was counted.
void portent_describe_counter(void);

/// Takes these bytes out of the caches.
void portent_evict(const char* begin, const char* end, int is_code);

void portent_print(const char* text);
void portent_complain(const char* text);

/// Prints with at least that many digits, without the 64-bit division that a bare board may lack.
static inline void portent_print_number(uint64_t number, int least_digits) {
  char digits[21] = {0};
  char* first = digits + sizeof digits - 1;
  while (number != 0 || least_digits > 0) {
    uint64_t quotient = 0;
    uint32_t remainder = 0;
    for (int part = 0; part < 4; ++part, number <<= 16) {
      const uint32_t dividend = remainder << 16 | (uint32_t)(number >> 48);
      quotient = quotient << 16 | dividend / 10;
      remainder = dividend % 10;
    }
    *--first = (char)('0' + remainder);
    number = quotient;
    --least_digits;
  }
  portent_print(first);
}

/// The runner. `calls` is the program's argument, or negative without one; it returns the exit status.
int portent_bench(long calls);

/// A loop in two lengths; the table ends with an empty one.
struct PortentCase {
  PortentLoop* shorter;
  PortentLoop* longer;
  uint32_t more_copies;  ///< of the body in the longer
  const char* opening;   ///< its line of the case file, without the cycles and the closing brace
};
extern const struct PortentCase portent_cases[];
