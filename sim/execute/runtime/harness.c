// The same harness serves every workload: it follows a plan, and so is compiled once.

#include "system.h"

static long fault_file = -1;

static void* pointer_to(uint64_t address) {
  return (void*)(uintptr_t)address;  // NOLINT(performance-no-int-to-ptr)
}

int portent_run_plan(void) {
  const long plan = portent_open(PORTENT_PLAN_FILE, 0);
  const long inputs = portent_open(PORTENT_INPUTS_FILE, 0);
  const long count = portent_open(PORTENT_COUNT_FILE, 0);
  fault_file = portent_open(PORTENT_FAULT_FILE, 1);

  struct PortentStep step;
  uint64_t repeats = 0;
  uint64_t instructions = 0;
  int sound = plan >= 0 && inputs >= 0 && fault_file >= 0;
  for (size_t at = 0; sound && portent_read_at(plan, at, &step, sizeof step); at += sizeof step) {
    switch (step.kind) {
      case portent_map:
        sound = portent_map_memory(step.address, step.size);
        break;
      case portent_load:
        sound = portent_read_at(inputs, step.operand, pointer_to(step.address), step.size);
        break;
      case portent_call:
        portent_invoke(step.operand, step.address);
        break;
      case portent_repeat:
        repeats = repeats < step.operand ? repeats + 1 : 0;
        if (repeats != 0) at -= step.size + sizeof step;
        break;
      case portent_skip:
        sound = portent_read_at(count, 0, &instructions, sizeof instructions);
        if (instructions >= step.operand) at += step.size;
        break;
      case portent_main:
        return portent_invoke(step.operand, step.address);
      default:
        return 0;
    }
  }
  return portent_harness_failed;
}

void portent_report_fault(int signal, uintptr_t instruction, uintptr_t address) {
  const struct PortentFault fault = {signal, instruction, address};
  portent_write(fault_file, &fault, sizeof fault);
  portent_exit(portent_harness_failed);
}
