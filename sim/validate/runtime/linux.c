// Counters through perf events, for this thread in user mode.

#include <errno.h>
#include <linux/perf_event.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "machine.h"

static sigjmp_buf before_loop;
static int counter_error;

static void on_fault(int number) { siglongjmp(before_loop, number); }

static int open_counter(int64_t event) {
  struct perf_event_attr attributes = {
      .type = event < 0 ? PERF_TYPE_HARDWARE : PERF_TYPE_RAW,
      .size = sizeof attributes,
      .config = event == portent_cycles         ? PERF_COUNT_HW_CPU_CYCLES
                : event == portent_instructions ? PERF_COUNT_HW_INSTRUCTIONS
                                                : event,
      .disabled = 1,
      .pinned = 1,
      .exclude_kernel = 1,
      .exclude_hv = 1,
  };
  int counter = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0);
  if (counter < 0 && errno == EOPNOTSUPP) {
    // The counters of IBM z cannot tell user mode from the kernel.
    attributes.exclude_kernel = attributes.exclude_hv = 0;
    counter = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0);
  }
  counter_error = counter < 0 ? errno : EBUSY;
  return counter;
}

enum PortentOutcome portent_count(int64_t event, PortentLoop* loop, uintptr_t passes, uint64_t* count) {
  const int counter = open_counter(event);
  volatile enum PortentOutcome outcome = portent_faulted;
  if (sigsetjmp(before_loop, 1) == 0) {
    ioctl(counter, PERF_EVENT_IOC_ENABLE, 0);
    loop(passes);
    ioctl(counter, PERF_EVENT_IOC_DISABLE, 0);
    outcome = read(counter, count, sizeof *count) == sizeof *count ? portent_counted : portent_no_counter;
  }
  if (counter >= 0) close(counter);
  return outcome;
}

const char* portent_counter_problem(void) {
  if (counter_error == EACCES || counter_error == EPERM)
    return "not permitted; lower kernel.perf_event_paranoid";
  if (counter_error == ENOENT || counter_error == ENOSYS) return "this machine offers no perf events";
  return strerror(counter_error);
}

void portent_print(const char* text) { fputs(text, stdout); }
void portent_complain(const char* text) { fputs(text, stderr); }

int main(int count, char** arguments) {
  const int faults[] = {SIGILL, SIGSEGV, SIGBUS, SIGFPE, SIGTRAP};
  for (size_t index = 0; index < sizeof faults / sizeof *faults; ++index) signal(faults[index], on_fault);
  return portent_bench(count > 1 ? strtol(arguments[1], NULL, 10) : -1);
}
