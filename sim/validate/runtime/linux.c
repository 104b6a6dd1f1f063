// Counters through perf events, for this thread in user mode, on the one CPU to which it pins itself.

#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming): for sched.h

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "machine.h"

enum { most_cpus = 8192, executed_stack_bytes = 64 << 20 };
enum { loop_crashed = 1, loop_left };

/// What the last count leaves, in memory that a child process shares.
static struct {
  enum PortentOutcome outcome;
  uint64_t count;
  const char* problem;
  int error;
  int with_kernel;
}* last;

static int cpu;
static const char* cpu_problem;
static int counter = -1;
static sigjmp_buf before_loop;

/// The implementer and part in an Arm CPU's MIDR, or 0.
static unsigned long kind_of_cpu(int number) {
  char text[96];
  snprintf(text, sizeof text, "/sys/devices/system/cpu/cpu%d/regs/identification/midr_el1", number);
  FILE* file = fopen(text, "r");
  if (!file) return 0;
  const unsigned long identity = fgets(text, sizeof text, file) ? strtoul(text, NULL, 16) : 0;
  fclose(file);
  return identity & 0xff00fff0;
}

/// On big.LITTLE only the user knows which kind of core the description is of.
static void pin_to_one_cpu(void) {
  static cpu_set_t set[most_cpus / CPU_SETSIZE];
  cpu = sched_getcpu();
  if (cpu < 0 || sched_getaffinity(0, sizeof set, set) != 0) {
    cpu_problem = "it is not known which CPU this is";
    return;
  }
  const unsigned long kind = kind_of_cpu(cpu);
  for (int other = 0; other < most_cpus; ++other) {
    if (CPU_ISSET_S(other, sizeof set, set) && kind_of_cpu(other) != kind)
      cpu_problem = "this machine has several kinds of core; choose one with 'taskset -c CPU ./bench'";
  }
  CPU_ZERO_S(sizeof set, set);
  CPU_SET_S(cpu, sizeof set, set);
  if (sched_setaffinity(0, sizeof set, set) != 0) cpu_problem = "the program cannot be kept on one CPU";
}

/// Naming the CPU chooses its PMU: that of any other kind of core declines, and the kernel tries the next.
static int open_event(int64_t event, int with_kernel) {
  struct perf_event_attr attributes = {
      .type = event < 0 ? PERF_TYPE_HARDWARE : PERF_TYPE_RAW,
      .size = sizeof attributes,
      .config = event == portent_cycles         ? PERF_COUNT_HW_CPU_CYCLES
                : event == portent_instructions ? PERF_COUNT_HW_INSTRUCTIONS
                                                : event,
      .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
      .disabled = 1,
      .pinned = 1,
      .exclude_kernel = !with_kernel,
      .exclude_hv = !with_kernel,
  };
  last->with_kernel = with_kernel;
  return (int)syscall(SYS_perf_event_open, &attributes, 0, cpu, -1, 0);
}

static void open_counter(int64_t event) {
  counter = -1;
  last->problem = cpu_problem;
  if (cpu_problem) return;
  counter = open_event(event, 0);
#ifdef __s390x__
  // Only cycles and instructions have counters for user mode, 32 and 33, in a set of their own. A set that
  // the LPAR may not use gives ENOENT, and a raw event that excludes the kernel EOPNOTSUPP.
  if (counter < 0 && (errno == ENOENT || errno == EOPNOTSUPP)) {
    counter = open_event(event, 1);
    if (counter < 0 && errno == ENOENT) {
      last->problem = "its counter set is not authorised for this LPAR, or this is a guest, which has none";
    } else if (counter < 0 && errno == EACCES) {
      last->problem = event < 0
                          ? "the problem-state counter set is not authorised, and the basic set needs "
                            "kernel.perf_event_paranoid of 1 or less"
                          : "it counts the kernel too, which needs kernel.perf_event_paranoid of 1 or less";
    }
  }
#endif
  last->error = errno;
}

static enum PortentOutcome read_counter(int64_t event, uint64_t* count) {
  struct {
    uint64_t count, enabled, running;
  } reading = {0};
  if (counter < 0) return portent_no_counter;
  // A pinned event is never multiplexed: if it cannot have a counter, it reads as the end of the file.
  if (read(counter, &reading, sizeof reading) != sizeof reading) {
    last->problem = "other programs hold the counters";
  } else if (reading.running == 0 || reading.running < reading.enabled) {
    last->problem = "it did not count all the time; was the program moved to another CPU?";
  } else if (reading.count == 0 && event < 0) {
    last->problem = "it reads 0";
  }
  *count = reading.count;
  return last->problem ? portent_no_counter : portent_counted;
}

void portent_pause(void) { ioctl(counter, PERF_EVENT_IOC_DISABLE, 0); }
void portent_resume(void) { ioctl(counter, PERF_EVENT_IOC_ENABLE, 0); }
void portent_leave(int failed) { siglongjmp(before_loop, failed ? loop_crashed : loop_left); }

enum PortentOutcome portent_count(int64_t event, PortentLoop* loop, uintptr_t passes, uint64_t* count) {
  volatile int crashed = 0;
  open_counter(event);
  switch (sigsetjmp(before_loop, 1)) {
    case 0:
      portent_resume();
      loop(passes);
      portent_pause();
      break;
    case loop_crashed:
      crashed = 1;
      break;
    default:
      break;
  }
  const enum PortentOutcome outcome = crashed ? portent_faulted : read_counter(event, count);
  if (counter >= 0) close(counter);
  return outcome;
}

enum PortentOutcome portent_count_afresh(int64_t event, PortentLoop* loop, uintptr_t passes,
                                         uint64_t* count) {
  last->outcome = portent_faulted;
  fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);  // what the workload prints is no count
    last->outcome = portent_count(event, loop, passes, &last->count);
    _exit(0);
  }
  if (child < 0) perror("# fork");
  if (child > 0) waitpid(child, NULL, 0);
  *count = last->count;
  return last->outcome;
}

const char* portent_counter_problem(void) {
  if (last->problem) return last->problem;
  if (last->error == EACCES || last->error == EPERM) return "not permitted; lower kernel.perf_event_paranoid";
  if (last->error == ENOENT || last->error == ENOSYS) return "this machine offers no perf events";
  return strerror(last->error);
}

void portent_describe_counter(void) {
  const unsigned long kind = kind_of_cpu(cpu);
  printf("# on CPU %d", cpu);
  if (kind != 0) printf(", implementer %#lx, part %#lx", kind >> 24, kind >> 4 & 0xfff);
  puts(last->with_kernel ? "; interrupts are counted too, as the problem-state set is not authorised" : "");
}

void portent_evict(const char* begin, const char* end, int is_code) {
  enum { least_line_bytes = 64 };
  for (uintptr_t line = (uintptr_t)begin & -least_line_bytes; line < (uintptr_t)end;
       line += least_line_bytes) {
#ifdef __aarch64__
    __asm__ volatile("dc civac, %0" : : "r"(line) : "memory");
    if (is_code) __asm__ volatile("ic ivau, %0" : : "r"(line) : "memory");
#elif defined(__s390x__)
    __asm__ volatile("pfd 7, 0(%0)" : : "a"(line) : "memory");  // only a hint, but z has nothing more
#endif
  }
#ifdef __aarch64__
  __asm__ volatile("dsb ish; isb" ::: "memory");
#endif
  (void)is_code;
}

void portent_print(const char* text) { fputs(text, stdout); }
void portent_complain(const char* text) { fputs(text, stderr); }

static void on_fault(int number) {
  (void)number;
  portent_leave(1);
}

static void allow_deep_stack(void) {
  struct rlimit stack;
  if (getrlimit(RLIMIT_STACK, &stack) != 0 || stack.rlim_cur >= executed_stack_bytes) return;
  stack.rlim_cur = stack.rlim_max < executed_stack_bytes ? stack.rlim_max : executed_stack_bytes;
  setrlimit(RLIMIT_STACK, &stack);
}

int main(int count, char** arguments) {
  last = mmap(NULL, sizeof *last, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (last == MAP_FAILED) return EXIT_FAILURE;
  const int faults[] = {SIGILL, SIGSEGV, SIGBUS, SIGFPE, SIGTRAP, SIGABRT};
  const struct sigaction action = {.sa_handler = on_fault};
  for (size_t index = 0; index < sizeof faults / sizeof *faults; ++index)
    sigaction(faults[index], &action, NULL);
  allow_deep_stack();
  pin_to_one_cpu();
  if (count < 2) return portent_bench(-1);
  char* rest = NULL;
  const long calls = strtol(arguments[1], &rest, 10);
  return portent_bench(*rest != '\0' || calls < 0 ? 0 : calls);
}
