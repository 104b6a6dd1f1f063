// Stands for Linux's perf events in a microbenchmark that is linked with --wrap for each function below.
// On AArch64 CPUs 0 to 3 are little and 4 to 7 big, and each kind has a PMU; the program starts on CPU 6.

#define _GNU_SOURCE

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "calls_so_far.h"

#ifndef MOCK_FIRST_CPU
#define MOCK_FIRST_CPU 4  // of those that the program may use
#endif

enum { counter = 900, home_cpu = 6, kernel_instructions = 500 };

static struct perf_event_attr event;
static pid_t first_process;
static int pinned;
static int counts;
static int enabled;
static uint64_t total;
static uint64_t enabled_at;

static uint64_t calls_so_far(void) {
  uint64_t instructions = 0;
  const int file = open(COUNT_FILE, O_RDONLY);
  if (pread(file, &instructions, sizeof instructions, 0) != sizeof instructions) _exit(99);
  close(file);
  return instructions;
}

static void forget_calls(void) {
  const int file = open(COUNT_FILE, O_WRONLY);
  if (write(file, &(uint64_t){0}, sizeof(uint64_t)) < 0) _exit(99);
  close(file);
}

static long fail(int error) {
  errno = error;
  return -1;
}

int __wrap_sched_getcpu(void) { return home_cpu; }

int __wrap_sched_getaffinity(pid_t process, size_t bytes, cpu_set_t* set) {
  CPU_ZERO_S(bytes, set);
  for (int cpu = MOCK_FIRST_CPU; cpu < 8; ++cpu) CPU_SET_S(cpu, bytes, set);
  return 0;
}

int __wrap_sched_setaffinity(pid_t process, size_t bytes, const cpu_set_t* set) {
  first_process = getpid();
  pinned = CPU_COUNT_S(bytes, set) == 1 && CPU_ISSET_S(home_cpu, bytes, set);
  return 0;
}

FILE* __real_fopen(const char* name, const char* mode);
FILE* __wrap_fopen(const char* name, const char* mode) {
  int cpu = 0;
  if (sscanf(name, "/sys/devices/system/cpu/cpu%d", &cpu) != 1) return __real_fopen(name, mode);
#ifdef __aarch64__
  return fmemopen(cpu < 4 ? "0x00000000411fd050\n" : "0x00000000411fd401\n", 19, "r");
#else
  return NULL;
#endif
}

long __wrap_syscall(long number, const struct perf_event_attr* wanted, int process, int cpu) {
#ifdef __s390x__
  if (wanted->type == PERF_TYPE_RAW && wanted->exclude_kernel) return fail(EOPNOTSUPP);
#ifdef MOCK_UNPRIVILEGED
  if (!wanted->exclude_kernel) return fail(EACCES);
#endif
#ifdef MOCK_NO_PROBLEM_STATE_SET
  if (wanted->exclude_kernel) return fail(ENOENT);
#endif
  counts = pinned;
#else
  counts = pinned && cpu == home_cpu;  // otherwise the first PMU takes it, which is the little cores'
#endif
  // The plugin's total in a child starts from the parent's, and a parent that forks makes no call.
  if (getpid() != first_process) forget_calls();
  event = *wanted;
  total = enabled = 0;
  return counter;
}

int __wrap_ioctl(int file, unsigned long request) {
  if (file != counter) return fail(EBADF);
  const int enables = request == PERF_EVENT_IOC_ENABLE;
  if (enables && !enabled) enabled_at = calls_so_far();
  if (!enables && enabled)
    total += calls_so_far() - enabled_at + 7 + (event.exclude_kernel ? 0 : kernel_instructions);
  enabled = enables;
  return 0;
}

ssize_t __real_read(int file, void* data, size_t bytes);
ssize_t __wrap_read(int file, void* data, size_t bytes) {
  if (file != counter) return __real_read(file, data, bytes);
#ifdef MOCK_COUNTERS_TAKEN
  if (event.type == PERF_TYPE_RAW) return 0;
#endif
  const uint64_t scale = event.type == PERF_TYPE_RAW                ? others_per_instruction
                         : event.config == PERF_COUNT_HW_CPU_CYCLES ? cycles_per_instruction
                                                                    : 1;
  uint64_t reading[3] = {counts ? total * scale : 0, 1000, counts ? 1000 : 0};
#ifdef MOCK_MIGRATED
  reading[0] /= 2;
  reading[2] /= 2;
#endif
  memcpy(data, reading, bytes);
  return bytes;
}
