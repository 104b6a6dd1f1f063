// Times each loop and prints a case file. A loop runs in two lengths, and their difference leaves out the
// loop's own branch, the call and the reading of the counter.

#include "machine.h"

enum { passes = 1000, repeats = 9, buffer_bytes = 8192 };

_Alignas(4096) unsigned char portent_buffer[buffer_bytes];

/// The least of several runs, as an interrupt only ever adds.
static enum PortentOutcome time_loop(PortentLoop* loop, uint64_t* least) {
  *least = UINT64_MAX;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    for (int at = 0; at < buffer_bytes; ++at) ((volatile unsigned char*)portent_buffer)[at] = 1;
    uint64_t cycles = 0;
    const enum PortentOutcome outcome = portent_count(portent_cycles, loop, passes, &cycles);
    if (outcome != portent_counted) return outcome;
    if (cycles < *least) *least = cycles;
  }
  return portent_counted;
}

static void print_case(const struct PortentCase* bench, uint32_t cycles) {
  const uint32_t bodies = bench->more_copies * passes;
  portent_print(bench->opening);
  portent_print(",\"cycles\":");
  portent_print_number(cycles / bodies, 1);
  portent_print(".");
  portent_print_number(cycles % bodies * 10000 / bodies, 4);
  portent_print("}\n");
}

static void leave_out(const struct PortentCase* bench, const char* reason) {
  portent_complain(reason);
  portent_complain(bench->opening);
  portent_complain("}\n");
}

int portent_bench(long calls) {
  (void)calls;
  int status = 0;
  for (const struct PortentCase* bench = portent_cases; bench->shorter; ++bench) {
    uint64_t shorter = 0;
    uint64_t longer = 0;
    enum PortentOutcome outcome = time_loop(bench->shorter, &shorter);
    if (outcome == portent_counted) outcome = time_loop(bench->longer, &longer);
    if (outcome == portent_no_counter) {
      status = portent_unavailable;
    } else if (outcome == portent_faulted) {
      leave_out(bench, "# left out, as this machine cannot run it: ");
    } else if (longer <= shorter) {
      leave_out(bench, "# left out, as its timings were disturbed: ");
    } else {
      print_case(bench, (uint32_t)(longer - shorter));
    }
  }
  if (status == portent_unavailable) {
    portent_complain("# the loops ran, but the cycle counter is unavailable: ");
    portent_complain(portent_counter_problem());
    portent_complain("\n");
  }
  return status;
}
