#include "whole_program.h"

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "guest.h"

enum { period = 100000, warm_instructions = 6000, measured_instructions = 2000 };
/// Portent keeps all that is sent until it knows whether the run is sampled. Past this, it is not.
enum { most_undecided_words = 32 << 20 };
enum { most_frames = 1 << 12, remembered_lines = 1 << 18, most_mappings = 1024 };

typedef enum { ends_otherwise, ends_in_call, ends_in_return, ends_in_sleep } Ending;

typedef struct {
  Block block;
  uint64_t last;  ///< the address of its last instruction
  Ending ending;
  bool watched;  ///< it opens the function or a fault handler, or is an idle loop
  bool sent;
  uint8_t bytes[];
} ProgramBlock;

static ProgramBlock no_block;
static ProgramBlock* previous = &no_block;
static uint64_t function, instruction_limit;

static ProgramBlock* callers[most_frames];
static size_t depth, function_depth;
static bool in_function;

static enum PortentPhase phase = portent_skipping;
static uint64_t next_change, period_end;

static uint64_t lines[remembered_lines];
static uint64_t gap;  // its number, in the bits above a line's

// Reading code

static Ending ending_of(const uint8_t* code, size_t size) {
  if (guest_architecture == guest_systemz) {
    const bool relative = (code[0] == 0xa7 || code[0] == 0xc0) && (code[1] & 15) == 5;  // bras, brasl
    if (relative || (code[0] == 0x0d && (code[1] & 15) != 0)) return ends_in_call;      // basr
    return code[0] == 0x07 && (code[1] & 15) != 0 ? ends_in_return : ends_otherwise;    // bcr
  }
  const uint32_t low = code[0] | code[1] << 8;
  const uint32_t high = size == 4 ? code[2] | code[3] << 8 : 0;
  if (guest_architecture == guest_aarch64) {
    if ((high & 0xfc00) == 0x9400 || (high & 0xfeff) == 0xd63f) return ends_in_call;  // bl, blr
    return (high & 0xff9f) == 0xd61f ? ends_in_return : ends_otherwise;               // br, ret
  }
  if ((low & 0xff80) == 0x4780 || ((low & 0xf800) == 0xf000 && (high & 0xd000) == 0xd000))
    return ends_in_call;
  const bool loads_pc = (low == 0xe8bd && high >> 15 != 0) || (low == 0xf85d && high >> 12 == 15);
  if ((low & 0xff80) == 0x4700 || (low & 0xff00) == 0xbd00 || loads_pc) return ends_in_return;  // bx, pop
  return low == 0xbf30 || low == 0xbf20 ? ends_in_sleep : ends_otherwise;                       // wfi, wfe
}

/// Tells Portent which file a Linux program's code comes from.
static void announce_mapping(uint64_t address, uintptr_t on_host) {
  static struct {
    uint64_t start, end;
  } known[most_mappings];
  static size_t count;
  for (size_t i = 0; i < count; ++i) {
    if (address >= known[i].start && address < known[i].end) return;
  }
  FILE* maps = count < most_mappings ? fopen("/proc/self/maps", "re") : NULL;
  if (!maps) return;
  for (char line[sizeof shared->program + 128]; fgets(line, sizeof line, maps);) {
    char* rest = line;
    const uint64_t start = strtoull(rest, &rest, 16);
    const uint64_t end = strtoull(rest + 1, &rest, 16);
    if (on_host < start || on_host >= end) continue;
    const uint64_t offset = strtoull(strchr(rest + 1, ' '), &rest, 16);
    const char* name = strchr(rest, '/') ? strchr(rest, '/') : "";
    line[strcspn(line, "\n")] = '\0';
    known[count].start = start + address - on_host;
    known[count].end = end + address - on_host;
    if (strcmp(name, shared->program) == 0 && shared->function != 0 &&
        shared->function - offset < end - start)
      function = known[count].start + shared->function - offset;
    put(record(portent_record_mapping, strlen(name)));
    put(known[count].start);
    put(known[count++].end);
    put(offset);
    put_bytes(name, strlen(name));
    flush_if_full();
    break;
  }
  fclose(maps);
}

static bool is_fault_handler(uint64_t address) {
  for (size_t i = 0; i < portent_fault_handlers; ++i) {
    if (address != 0 && address == shared->fault_handlers[i]) return true;
  }
  return false;
}

/// `b .`, in which firmware ends.
static bool spins(const ProgramBlock* block) {
  return guest_architecture == guest_thumb && block->bytes[0] == 0xfe && block->bytes[1] == 0xe7;
}

Block* new_program_block(const QemuBlock* translated) {
  const size_t count = qemu_plugin_tb_n_insns(translated);
  const uint64_t address = qemu_plugin_tb_vaddr(translated);
  ProgramBlock* block = calloc(1, sizeof *block + count * longest_instruction);
  if (!block) return NULL;
  for (size_t i = 0; i < count; ++i) {
    const QemuInstruction* instruction = qemu_plugin_tb_get_insn(translated, i);
    const void* on_host = qemu_plugin_insn_haddr(instruction);
    if (i == 0 && on_host && guest_architecture != guest_thumb) announce_mapping(address, (uintptr_t)on_host);
    block->last = qemu_plugin_insn_vaddr(instruction);
    uint8_t* bytes = block->bytes + (block->last - address);
    block->ending = ending_of(bytes, guest_read_instruction(instruction, bytes));
  }
  block->watched = (function != 0 && address == function) || is_fault_handler(address) || spins(block) ||
                   block->ending == ends_in_sleep;
  return &block->block;
}

static void send_code(ProgramBlock* block) {
  if (block->sent) return;
  block->sent = true;
  put(record(portent_record_code, block->block.end - block->block.address));
  put(block->block.address);
  put_bytes(block->bytes, block->block.end - block->block.address);
}

// Phases

static void announce(enum PortentPhase next, uint64_t address) {
  put(record(portent_record_phase, next));
  put(address);
  flush_if_full();
}

/// Starts or stops sending, as the phase and the function now ask.
static void follow_phase(uint64_t address) {
  const enum PortentPhase next = in_function ? phase : portent_skipping;
  if (!in_call && next == portent_skipping) return;
  if (next == portent_skipping) gap += UINT64_C(1) << 44;
  for (size_t i = function_depth; !in_call && i < depth; ++i) {
    send_code(callers[i]);
    put(record(portent_record_frame, callers[i]->last));
    flush_if_full();
  }
  in_call = next != portent_skipping;
  announce(next, address);
}

/// The sample lies at a random place in each period, so that it cannot fall in step with a loop.
static void change_phase(uint64_t address) {
  static uint64_t random = 1;
  static bool waiting;  // for this period's sample
  if (shared->instructions >= instruction_limit) stop(portent_stop_instruction_limit, address);
  if (waiting) {
    waiting = false;
    phase = portent_warming;
    next_change += warm_instructions;
  } else if (phase == portent_warming) {
    phase = portent_measuring;
    next_change += measured_instructions;
  } else {
    if (shared->sampling == portent_undecided && shared->instructions >= shared->whole_instructions) {
      shared->sampling = portent_sampled;
      announce(portent_sampling_begins, address);
    }
    waiting = true;
    phase = shared->sampling == portent_sampled ? portent_skipping : portent_warming;
    random = random * 6364136223846793005U + 1442695040888963407U;
    next_change = period_end + (random >> 33) % (period - warm_instructions - measured_instructions);
    period_end += period;
  }
  follow_phase(address);
}

static uint32_t system_word(uint64_t address) {
  uint8_t bytes[4] = {0};
  guest_read_memory(address, bytes, sizeof bytes);
  return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static bool interrupts_are_off(void) {
  uint32_t enabled = system_word(0xe000e010) & 2;  // SysTick's
  for (uint64_t bank = 0; bank < 4; ++bank) enabled |= system_word(0xe000e100 + 4 * bank);
  return enabled == 0;
}

static void enter_watched(const ProgramBlock* block) {
  const uint64_t address = block->block.address;
  if (is_fault_handler(address)) {
    enum { bus_address_valid = 1 << 15, address_valid = 1 << 7 };
    const uint32_t status = system_word(0xe000ed28);
    shared->fault_address = status & bus_address_valid ? system_word(0xe000ed38)
                            : status & address_valid   ? system_word(0xe000ed34)
                                                       : 0;
    stop(portent_stop_fault, shared->block);
  }
  if (spins(block) || (block->ending == ends_in_sleep && interrupts_are_off()))
    stop(portent_stop_idle, address);
  if (address != function || in_function) return;
  in_function = true;
  function_depth = depth;
  ++shared->calls;
  if (phase != portent_skipping) announce(portent_entering, address);
  follow_phase(address);
}

/// A return may close several calls, after longjmp or an exception.
static void follow_calls(uint64_t address) {
  if (previous->ending == ends_in_call && address != previous->block.end && depth < most_frames)
    callers[depth++] = previous;
  if (previous->ending != ends_in_return) return;
  size_t open = depth;
  while (open > 0 && callers[open - 1]->block.end != address) --open;
  if (open == 0) return;
  depth = open - 1;
  if (!in_function || depth >= function_depth) return;
  in_function = false;
  follow_phase(address);
}

void enter_program_block(Block* entered) {
  ProgramBlock* block = (ProgramBlock*)entered;
  if (previous->ending != ends_otherwise) follow_calls(entered->address);
  previous = block;
  if (block->watched) enter_watched(block);
  shared->block = entered->address;
  if (!in_function) return;
  if (shared->instructions >= next_change) change_phase(entered->address);
  shared->instructions += entered->instructions;
  if (!in_call) return;
  send_code(block);
  put_block(entered);
}

void cut_program_block(unsigned dropped) {
  previous = &no_block;
  if (in_function) shared->instructions -= dropped;
}

void touch(uint64_t address) {
  const unsigned line_bits = guest_architecture == guest_thumb ? 5 : 6;
  const uint64_t line = address >> line_bits;
  uint64_t* known = &lines[(line ^ line >> 18) % remembered_lines];
  if (*known == (line | gap)) return;
  *known = line | gap;
  put(record(portent_record_touch, line << line_bits));
  flush_if_full();
  if (words_sent > most_undecided_words && shared->sampling == portent_undecided)
    shared->sampling = portent_whole;
}

void check_device(uint64_t address) {
  // System control and security; timers and watchdogs; the FPGA's registers and the UARTs.
  static const uint64_t present[][2] = {
      {0x40020000, 0x40022000}, {0x40080000, 0x40090000}, {0x48000000, 0x48102000}, {0x49300000, 0x49309000}};
  if (address >> 29 != 2) return;
  const uint64_t non_secure = address & ~(UINT64_C(1) << 28);
  for (size_t i = 0; i < sizeof present / sizeof *present; ++i) {
    if (non_secure >= present[i][0] && non_secure < present[i][1]) return;
  }
  shared->fault_address = address;
  stop(portent_stop_device, shared->block);
}

// Threads and processes

static void on_system_call(PluginId id, unsigned cpu, int64_t number, uint64_t first, uint64_t second,
                           uint64_t third, uint64_t fourth, uint64_t fifth, uint64_t sixth, uint64_t seventh,
                           uint64_t eighth) {
  (void)id, (void)cpu, (void)third, (void)fourth, (void)fifth, (void)sixth, (void)seventh, (void)eighth;
  enum { aarch64_clone = 220, systemz_clone = 120, clone_thread = 0x10000 };
  const uint64_t flags = guest_architecture == guest_systemz ? (number == systemz_clone ? second : 0)
                                                             : (number == aarch64_clone ? first : 0);
  if ((flags & clone_thread) != 0 && pipe_descriptor >= 0) stop(portent_stop_thread, shared->block);
}

static void leave_to_parent(void) {
  static struct PortentShared own;
  shared = &own;
  close(pipe_descriptor);
  pipe_descriptor = -1;
  instruction_limit = UINT64_MAX;
}

bool start_whole_program(PluginId id, int shared_file, uint64_t limit) {
  enum { clear_of_the_programs = 200 };
  shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, shared_file, 0);
  const int inherited = pipe_descriptor;
  pipe_descriptor = fcntl(inherited, F_DUPFD_CLOEXEC, clear_of_the_programs);
  close(inherited);
  close(shared_file);
  if (shared == MAP_FAILED || pipe_descriptor < 0) return false;
  instruction_limit = limit;
  in_function = shared->function == 0;
  if (guest_architecture == guest_thumb) function = shared->function;
  qemu_plugin_register_vcpu_syscall_cb(id, on_system_call);
  return pthread_atfork(NULL, NULL, leave_to_parent) == 0;
}
