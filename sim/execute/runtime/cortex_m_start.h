// The start-up of every Cortex-M program that Portent builds: the harness, and the microbenchmarks.
#pragma once

#include <stdint.h>

/// `offset` is into the private peripheral bus: 0xed88 for CPACR.
static inline volatile uint32_t* system_register(uint32_t offset) {
  return (volatile uint32_t*)(uintptr_t)(0xe0000000 + offset);  // NOLINT(performance-no-int-to-ptr)
}

/// A request to the debugger, or to QEMU.
long portent_semihost(long operation, const void* argument);
_Noreturn void portent_exit(int status);
/// Sets up thread-local data and runs the constructors, which cortex_m.ld gathers.
void portent_construct(void);

// The program defines these.
extern char portent_stack_top[];
/// Runs once the FPU is on, and returns the exit status.
int portent_main_program(void);
/// The handler of every exception.
void portent_fault(void);
