// The DWT cycle counter, start-up and semihosting, for the memory map in cortex_m.ld. To run inside your own
// firmware, compile with -DPORTENT_IN_FIRMWARE, define portent_print and call portent_bench(-1).

#include "machine.h"

enum Register {
  dwt_control = 0x1000,
  dwt_cycles = 0x1004,
  dwt_lock = 0x1fb0,
  coprocessor_access = 0xed88,
  configuration = 0xed14,
  debug_monitor_control = 0xedfc,
};

static volatile uint32_t* system_register(enum Register offset) {
  return (volatile uint32_t*)(uintptr_t)(0xe0000000 + offset);  // NOLINT(performance-no-int-to-ptr)
}

static void* before_loop[5];

enum PortentOutcome portent_count(int64_t event, PortentLoop* loop, uintptr_t passes, uint64_t* count) {
  if (event != portent_cycles) return portent_no_counter;
  *system_register(debug_monitor_control) |= 1 << 24;
  *system_register(dwt_lock) = 0xc5acce55;
  *system_register(dwt_control) |= 1;
  if (__builtin_setjmp(before_loop)) return portent_faulted;
  const uint32_t start = *system_register(dwt_cycles);
  loop(passes);
  *count = *system_register(dwt_cycles) - start;
  return *count != 0 ? portent_counted : portent_no_counter;
}

const char* portent_counter_problem(void) { return "DWT CYCCNT does not advance"; }

void portent_complain(const char* text) { portent_print(text); }

#ifndef PORTENT_IN_FIRMWARE

static void semihost(uint32_t operation, const void* argument) {
  register uint32_t r0 __asm__("r0") = operation;
  register const void* r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

void portent_print(const char* text) {
  enum { write_string = 4 };
  semihost(write_string, text);
}

static _Noreturn void stop(uint32_t status) {
  enum { exit_with_status = 0x20, application_exit = 0x20026 };
  const uint32_t arguments[] = {application_exit, status};
  for (;;) semihost(exit_with_status, arguments);
}

__attribute__((used)) static void abandon_loop(void) { __builtin_longjmp(before_loop, 1); }

/// Returns to abandon_loop, by changing the program counter and the state that the fault stacked.
__attribute__((naked)) static void on_fault(void) {
  __asm__(
      "ldr r0, =abandon_loop\n"
      "bic r0, r0, #1\n"
      "mov r1, #0x01000000\n"
      "strd r0, r1, [sp, #24]\n"
      "bx lr");
}

/// Loop and branch caching is off after reset, and the descriptions take it to be on.
void portent_reset(void) {
  enum { branch_prediction = 1 << 18, loop_cache = 1 << 19 };
  *system_register(coprocessor_access) = 0xf << 20;
  *system_register(configuration) |= branch_prediction | loop_cache;
  __asm__ volatile("dsb; isb" ::: "memory");
  stop(portent_bench(-1));
}

extern char portent_stack_top[];
__attribute__((section(".vectors"), used)) static const struct {
  char* stack;
  void (*handlers[3])(void);
} vectors = {portent_stack_top, {portent_reset, on_fault, on_fault}};

#endif
