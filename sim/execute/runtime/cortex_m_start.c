#include "cortex_m_start.h"

long portent_semihost(long operation, const void* argument) {
  register long r0 __asm__("r0") = operation;
  register const void* r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
  return r0;
}

void portent_exit(int status) {
  enum { exit_with_status = 0x20, application_exit = 0x20026 };
  const long arguments[] = {application_exit, status};
  for (;;) portent_semihost(exit_with_status, arguments);
}

typedef void (*Constructor)(void);
extern const Constructor portent_constructors[], portent_constructors_end[];
extern char portent_thread_data[];
// picolibc finds errno by this pointer. Its _set_tls would be linked only if something else called it.
extern uintptr_t portent_thread_pointer __asm__("__tls") __attribute__((weak));
extern char portent_control_block_bytes[] __asm__("__arm32_tls_tcb_offset");

void portent_construct(void) {
  if (&portent_thread_pointer)
    portent_thread_pointer = (uintptr_t)portent_thread_data - (uintptr_t)portent_control_block_bytes;
  for (const Constructor* next = portent_constructors; next != portent_constructors_end; ++next) (*next)();
}

/// Loop and branch caching is off after reset, and the descriptions take it to be on.
void portent_reset(void) {
  enum { configuration = 0xed14, coprocessor_access = 0xed88 };
  enum { branch_prediction = 1 << 18, loop_cache = 1 << 19 };
  *system_register(coprocessor_access) = 0xf << 20;
  *system_register(configuration) |= branch_prediction | loop_cache;
  __asm__ volatile("dsb; isb" ::: "memory");
  portent_exit(portent_main_program());
}

__attribute__((section(".vectors"), used)) static const struct {
  char* stack;
  void (*handlers[15])(void);
} vectors = {portent_stack_top, {portent_reset, [1 ... 14] = portent_fault}};
