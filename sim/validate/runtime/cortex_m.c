// The DWT cycle counter, the PMU and printing, for the memory map in cortex_m.ld. To run inside your own
// firmware, leave out cortex_m_start.c and memory.o, compile with -DPORTENT_IN_FIRMWARE, define portent_print
// and call portent_bench(-1). The caches, the place of each part and the workload's globals are then yours to
// see to.

#include "cortex_m_start.h"
#include "machine.h"

enum Register {
  dwt_control = 0x1000,
  dwt_cycles = 0x1004,
  dwt_lock = 0x1fb0,
  pmu_low_count = 0x3000,
  pmu_high_count = 0x3004,
  pmu_low_event = 0x3400,
  pmu_high_event = 0x3404,
  pmu_enable = 0x3c00,
  pmu_disable = 0x3c20,
  pmu_no_interrupt = 0x3c60,
  pmu_overflows = 0x3c80,
  pmu_type = 0x3e00,
  pmu_control = 0x3e04,
  configuration = 0xed14,
  cache_size = 0xed80,
  cache_choice = 0xed84,
  debug_monitor_control = 0xedfc,
  debug_authentication = 0xee04,
  invalidate_code = 0xef50,
  invalidate_data_by_way = 0xef60,
  flush_data_by_address = 0xef70,
  memory_system_control = 0x1e000,
};

/// An event counter has 16 bits. Counter 1 counts the overflows of counter 0, which makes 32.
enum { low_counter = 1, high_counter = 2 };
enum { instruction_retired = 0x08, cpu_cycle = 0x11, chain = 0x1e };

__attribute__((used)) static void* stack_before_loop;
static const char* problem;
static int has_pmu;
static int running;
static uint32_t resumed_at;
static uint64_t cycles;

static void synchronise(void) { __asm__ volatile("dsb; isb" ::: "memory"); }

void portent_resume(void) {
  running = 1;
  if (has_pmu) *system_register(pmu_enable) = low_counter | high_counter;
  synchronise();
  resumed_at = *system_register(dwt_cycles);
}

/// The high counter stays on, for a carry that is still on its way.
void portent_pause(void) {
  synchronise();
  const uint32_t now = *system_register(dwt_cycles);
  if (has_pmu) *system_register(pmu_disable) = low_counter;
  synchronise();
  if (running) cycles += now - resumed_at;
  running = 0;
}

/// Returns 0, or what portent_leave is given. clang 22 can miscompile __builtin_longjmp for Thumb.
__attribute__((naked)) static int run_guarded(PortentLoop* loop, uintptr_t passes) {
  __asm__(
      "push {r3-r11, lr}\n"
      "vpush {d8-d15}\n"
      "ldr r2, =stack_before_loop\n"
      "str sp, [r2]\n"
      "mov r2, r0\n"
      "mov r0, r1\n"
      "blx r2\n"
      "movs r0, #0\n"
      "b portent_leave");
}

__attribute__((naked)) void portent_leave(int failed) {
  __asm__(
      "ldr r2, =stack_before_loop\n"
      "ldr sp, [r2]\n"
      "vpop {d8-d15}\n"
      "pop {r3-r11, pc}");
}

static void choose_event(uint32_t code) {
  *system_register(pmu_disable) = low_counter | high_counter;
  *system_register(pmu_no_interrupt) = low_counter | high_counter;
  *system_register(pmu_low_event) = code;
  *system_register(pmu_high_event) = chain;
  *system_register(pmu_low_count) = 0;
  *system_register(pmu_high_count) = 0;
  *system_register(pmu_overflows) = low_counter | high_counter;
  *system_register(pmu_control) |= 1;
}

static uint32_t event_count(void) {
  const uint32_t high = *system_register(pmu_high_count);
  return high << 16 | (*system_register(pmu_low_count) & 0xffff);
}

/// Where debug authentication forbids counting, every event reads 0.
static const char* prepare_pmu(int64_t event) {
  has_pmu = (*system_register(pmu_type) & 0xff) >= 2;
  if (!has_pmu) return "this core was built without a PMU";
  choose_event(instruction_retired);
  portent_resume();
  portent_pause();
  if (event_count() == 0) return "the PMU does not count; is non-invasive debug allowed?";
  choose_event(event == portent_cycles         ? cpu_cycle
               : event == portent_instructions ? instruction_retired
                                               : event);
  return 0;
}

enum PortentOutcome portent_count(int64_t event, PortentLoop* loop, uintptr_t passes, uint64_t* count) {
  uint32_t interrupts_masked = 0;
  __asm__ volatile("mrs %0, primask; cpsid i" : "=r"(interrupts_masked) : : "memory");
  *system_register(debug_monitor_control) |= 1 << 24;
  *system_register(dwt_lock) = 0xc5acce55;
  *system_register(dwt_control) |= 1;
  problem = prepare_pmu(event);
  cycles = 0;
  portent_resume();
  const int failed = run_guarded(loop, passes);
  portent_pause();
  stack_before_loop = 0;
  __asm__ volatile("msr primask, %0" : : "r"(interrupts_masked) : "memory");
  if (failed) return portent_faulted;

  if (event == portent_cycles) problem = cycles == 0 ? "DWT CYCCNT does not advance" : 0;
  if (!problem && has_pmu && (*system_register(pmu_overflows) & high_counter) != 0)
    problem = "it passed 32 bits in one round of calls; make the workload smaller";
  if (!problem) *count = event == portent_cycles ? cycles : event_count();
  return problem ? portent_no_counter : portent_counted;
}

const char* portent_counter_problem(void) { return problem; }

void portent_describe_counter(void) {}

void portent_evict(const char* begin, const char* end, int is_code) {
  enum { line_bytes = 32 };
  synchronise();
  for (uintptr_t line = (uintptr_t)begin & -line_bytes; line < (uintptr_t)end; line += line_bytes)
    *system_register(flush_data_by_address) = line;
  if (is_code) *system_register(invalidate_code) = 0;
  synchronise();
}

void portent_complain(const char* text) { portent_print(text); }

#ifdef PORTENT_IN_FIRMWARE

enum PortentOutcome portent_count_afresh(int64_t event, PortentLoop* loop, uintptr_t passes,
                                         uint64_t* count) {
  return portent_count(event, loop, passes, count);
}

#else

// From cortex_m.ld. The snapshot is empty unless the workload changes its globals.
extern char portent_data_begin[], portent_bss_begin[], portent_bss_end[];
extern char portent_snapshot_begin[], portent_snapshot_end[], portent_caches[];

enum PortentOutcome portent_count_afresh(int64_t event, PortentLoop* loop, uintptr_t passes,
                                         uint64_t* count) {
  __builtin_memcpy(portent_data_begin, portent_snapshot_begin, portent_snapshot_end - portent_snapshot_begin);
  __asm__ volatile("" ::: "memory");
  portent_construct();
  return portent_count(event, loop, passes, count);
}

void portent_print(const char* text) {
  enum { write_string = 4 };
  portent_semihost(write_string, text);
}

__attribute__((used)) static void abandon_loop(void) {
  if (stack_before_loop) portent_leave(1);
  portent_complain("# the program faulted outside its calls; check the memories in cortex_m.ld\n");
  portent_exit(1);
}

/// Returns to abandon_loop, by changing the program counter and the state that the fault stacked.
__attribute__((naked)) void portent_fault(void) {
  __asm__(
      "ldr r0, =abandon_loop\n"
      "bic r0, r0, #1\n"
      "mov r1, #0x01000000\n"
      "strd r0, r1, [sp, #24]\n"
      "bx lr");
}

/// They are off after a reset, and their contents unknown. `wanted` are bits of the configuration register.
static void enable_caches(uint32_t wanted) {
  enum { data_cache = 1 << 16, both_active = 3 << 12 };
  *system_register(memory_system_control) |= both_active;
  *system_register(invalidate_code) = 0;
  *system_register(cache_choice) = 0;
  synchronise();
  const uint32_t size = *system_register(cache_size);
  const int is_on = (*system_register(configuration) & data_cache) != 0;
  for (uint32_t set = 0; !is_on && set <= (size >> 13 & 0x7fff); ++set) {
    for (uint32_t way = 0; way <= (size >> 3 & 0x3ff); ++way)
      *system_register(invalidate_data_by_way) = way << 30 | set << 5;
  }
  synchronise();
  *system_register(configuration) |= wanted;
  synchronise();
}

int portent_main_program(void) {
  enum { allow_secure_counting = 3 << 2 };
  *system_register(debug_authentication) |= allow_secure_counting;
  enable_caches((uintptr_t)portent_caches);
  // A debugger loads no section that holds only zeros.
  __builtin_memset(portent_bss_begin, 0, portent_bss_end - portent_bss_begin);
  __builtin_memcpy(portent_snapshot_begin, portent_data_begin, portent_snapshot_end - portent_snapshot_begin);
  __asm__ volatile("" ::: "memory");
  portent_construct();
  return portent_bench(-1);
}

#endif
