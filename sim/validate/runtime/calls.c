// Calls a workload's function many times and prints each event's count. Events are counted one at a time, so
// none is multiplexed, and only across the calls, so no baseline is needed.

#include "machine.h"

enum { default_calls = 1000, warm_up_calls = 8 };

int portent_bench(long calls) {
  if (calls < 0) calls = default_calls;
  portent_call(warm_up_calls);
  for (const struct PortentEvent* event = portent_events; event->name; ++event) {
    uint64_t count = 0;
    const enum PortentOutcome outcome = portent_count(event->code, portent_call, calls, &count);
    if (outcome == portent_faulted) {
      portent_complain("# the function crashed\n");
      return 1;
    }
    if (outcome == portent_no_counter && event->code == portent_cycles) {
      portent_complain("# the calls ran, but the cycle counter is unavailable: ");
      portent_complain(portent_counter_problem());
      portent_complain("\n");
      return portent_unavailable;
    }
    if (outcome == portent_no_counter) continue;
    portent_print(event->name);
    portent_print(",");
    portent_print_number(count, 1);
    portent_print("\n");
  }
  portent_print("# give 'portent validate' these lines and --calls ");
  portent_print_number(calls, 1);
  portent_print("\n");
  return 0;
}
