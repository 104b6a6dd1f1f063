// Takes the snapshots. It is compiled without floating point, so that it leaves arguments and results alone.

#include "observer.h"
#include "../system.h"
#include "blocks.h"

struct PortentWatch portent_watch;
struct PortentBlock* portent_blocks;
int portent_in_call;
int portent_in_main;

/// The assembly half saves the registers here before each hook, and loads them from here after it.
uint64_t portent_slots[portent_slot_count];
uintptr_t portent_callers_stack;

static uint64_t callers_slots[portent_slot_results];
static uint64_t calls;
static uint64_t spent;
static int recording;

static void put(const void* data, size_t size) {
  enum { cost_of_a_write = 256 };
  static long file = -1;
  if (file < 0) file = portent_open(PORTENT_RESULTS_FILE, 1);
  if (size != 0 && !portent_write(file, data, size)) portent_exit(portent_harness_failed);
  spent += size + cost_of_a_write;
}

static void put_piece(uint64_t kind, uint64_t serial, uintptr_t address, size_t size) {
  const struct PortentPiece piece = {kind, serial, {address, size}};
  put(&piece, sizeof piece);
  put((const void*)address, size);  // NOLINT(performance-no-int-to-ptr)
}

static void take_snapshot(enum PortentMoment moment) {
  const uint64_t start[] = {moment, calls};
  put(start, sizeof start);
  put(portent_slots, sizeof portent_slots);
  const struct PortentWatch* watch = &portent_watch;
  if (moment == portent_after)
    put_piece(portent_static_memory, 0, watch->buffers.address, watch->buffers.size);
  for (int i = 0; i < portent_max_spans && watch->globals[i].size != 0; ++i)
    put_piece(portent_static_memory, 0, watch->globals[i].address, watch->globals[i].size);
  if (moment == portent_before || moment == portent_after) {
    put_piece(portent_stack_memory, 0, portent_callers_stack, watch->stack_end - portent_callers_stack);
    for (const struct PortentBlock* block = portent_blocks; block; block = block->next)
      put_piece(block->kind, block->serial, (uintptr_t)(block + 1), block->size + 2 * portent_red_zone);
  }
  put_piece(portent_no_more, 0, 0, 0);
}

void portent_before_call(void) {
  portent_in_call = 1;
  portent_callers_stack = portent_slots[portent_watch.stack_slot];
  uint64_t pattern = 0x5a3c96e1d2b4870f;
  uint64_t marked = portent_watch.marked_slots;
  uint64_t scratch = portent_watch.scratch_slots;
  for (int i = 0; i < portent_slot_results; ++i, marked >>= 1, scratch >>= 1, pattern += 0x0101010101010101) {
    callers_slots[i] = portent_slots[i];
    if (marked & 1) portent_slots[i] = i < portent_slot_floats ? (uintptr_t)pattern : pattern;
    if (scratch & 1) portent_slots[i] = calls & 1 ? pattern : calls >> 1 & 7;
  }
  portent_slots[portent_slot_control] ^= portent_watch.rounding;
  ++calls;
  recording = spent < portent_watch.budget || (calls & (calls - 1)) == 0;
  if (recording) take_snapshot(portent_before);
}

void portent_after_call(void) {
  if (recording) take_snapshot(portent_after);
  portent_slots[portent_slot_control] ^= portent_watch.rounding;
  uint64_t restored = portent_watch.restored_slots;
  for (int i = 0; i < portent_slot_results; ++i, restored >>= 1) {
    if (restored & 1) portent_slots[i] = callers_slots[i];
  }
  portent_in_call = 0;
}

/// Stands for a driver's `main`. These snapshots serve where the driver's calls do not pass the observer.
int portent_observed_main(int count, char** arguments) {
  portent_in_main = 1;
  take_snapshot(portent_program_start);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const int status = ((int (*)(int, char**))(uintptr_t)portent_watch.main)(count, arguments);
  take_snapshot(portent_program_end);
  return status;
}
