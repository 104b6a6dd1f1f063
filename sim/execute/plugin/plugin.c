// The QEMU plugin: streams the blocks and addresses of each call of one function, or of a whole program.
// Arguments: pipe=DESCRIPTOR, limit=INSTRUCTIONS, the members of Identity, and either shared=DESCRIPTOR (see
// whole_program.h) or function=ADDRESS, detail=0|1 (0 sends calls and returns only) and count=0|1 (1 keeps
// PORTENT_COUNT_FILE up to date).

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../runtime/plan.h"
#include "guest.h"
#include "identity.h"
#include "output.h"
#include "probes.h"
#include "qemu_api.h"
#include "whole_program.h"

#define EXPORT __attribute__((visibility("default")))

static uint64_t function, limit, detail, counts;
static bool whole_program;
static uint64_t return_address;  // outside a call: the end of the last block, whose call would return there
static uint64_t instructions;    // since the last call or return
static uint64_t instructions_in_calls;
static int count_file = -1;

static const Block* running;
static uint32_t running_length;  // its instructions, less any that were cut

static const Probe* probed;  // from its start until another instruction's
static bool probe_unfinished;
static unsigned probed_index;  // in the last block

static void count_call(void) {
  instructions_in_calls += instructions;
  uint8_t bytes[8];
  for (unsigned i = 0; i < sizeof bytes; ++i)
    bytes[guest_architecture == guest_systemz ? 7 - i : i] = (uint8_t)(instructions_in_calls >> 8 * i);
  if (count_file >= 0 && pwrite(count_file, bytes, sizeof bytes, 0) != sizeof bytes) _exit(EXIT_FAILURE);
}

static void cross_boundary(uint64_t word) {
  if (in_call) count_call();
  put(word);
  flush();
  in_call = !in_call;
  instructions = 0;
}

static void put_probed(uint64_t first, uint64_t second) {
  if (!in_call || !detail) return;
  put(first | (uint64_t)probed_index << portent_access_index);
  put(second);
  flush_if_full();
}

void report_span(uint64_t address, uint64_t bytes, bool store) {
  if (bytes == 0) return;
  if (whole_program && !in_call) touch(address);
  put_probed(portent_record_span | address << portent_access_address, 2 * bytes + store);
}

void report_operands(uint64_t summary) { put_probed(portent_record_operands, summary); }

static void after_probed(unsigned cpu, void* data) {
  (void)cpu;
  (void)data;
  if (probe_unfinished) finish_probe();
  probe_unfinished = false;
  probed = NULL;
}

/// z's ex runs its target as a block of its own, at the address of the ex.
static bool continues_probed(uint64_t address) {
  return probed && probed->kind == probe_execute && probed->address == address;
}

static bool changes_results(ProbeKind kind) { return kind == probe_zeroing || kind == probe_identity; }

static void before_probed(unsigned cpu, void* data) {
  const Probe* probe = data;
  after_probed(cpu, NULL);
  // What is skipped of a whole program still warms the caches.
  if (!in_call && !changes_results(probe->kind) && !(whole_program && probe->kind == probe_sve_access))
    return;
  probed = probe;
  probed_index = probe->index;
  probe_unfinished = start_probe(probe);
}

static void leave_probe_for(const Block* block) {
  if (continues_probed(block->address)) {
    probed_index = 0;
  } else {
    after_probed(0, NULL);
  }
}

static void on_program_block(unsigned cpu, void* data) {
  (void)cpu;
  running = data;
  running_length = running->instructions;
  if (probed) leave_probe_for(data);
  enter_program_block(data);
}

static void on_block(unsigned cpu, void* data) {
  Block* block = data;
  if (cpu != 0) stop(portent_stop_thread, block->address);
  running = block;
  running_length = block->instructions;
  if (probed) leave_probe_for(block);
  if (!in_call && block->address == function) {
    cross_boundary(record(portent_record_call, return_address));
  } else if (in_call && block->address == return_address) {
    cross_boundary(record(portent_record_return, instructions));
  }
  instructions += block->instructions;
  if (instructions > limit) stop(portent_stop_instruction_limit, block->address);

  if (!in_call) {
    return_address = block->end;
  } else if (detail) {
    put_block(block);
  }
}

static void on_access(unsigned cpu, uint32_t access, uint64_t address, void* index) {
  if (!in_call || cpu != 0 || probe_unfinished) return;
  const uint64_t kind = qemu_plugin_mem_is_store(access) ? portent_record_store : portent_record_load;
  put(kind | qemu_plugin_mem_size_shift(access) << portent_access_size |
      (uintptr_t)index << portent_access_index | address << portent_access_address);
  flush_if_full();
}

static void on_program_access(unsigned cpu, uint32_t access, uint64_t address, void* index) {
  in_call ? on_access(cpu, access, address, index) : touch(address);
}

/// QEMU leaves a block at an instruction that reaches a device. It runs that one again as a block of its own,
/// of which it reports only the accesses, and goes on with a new block. Returns the instruction's place in
/// the first.
static uintptr_t cut_block_after(uint64_t address) {
  uint32_t kept = 1;
  while (kept < running_length && running->sites[kept - 1].address != address) ++kept;
  const uint32_t dropped = running_length - kept;
  running_length = kept;
  if (dropped != 0) {
    if (in_call) put(record(portent_record_cut, dropped));
    whole_program ? cut_program_block(dropped) : (void)(instructions -= dropped);
  }
  return kept - 1;
}

static void on_board_access(unsigned cpu, uint32_t access, uint64_t address, void* data) {
  const Site* site = data;
  const uintptr_t index =
      site->block == running ? (uintptr_t)(site - running->sites) : cut_block_after(site->address);
  if (whole_program) check_device(address);
  if (in_call) {
    on_access(cpu, access, address, (void*)index);  // NOLINT(performance-no-int-to-ptr)
  } else if (whole_program) {
    touch(address);
  }
}

static void on_start(unsigned cpu, void* data) {
  (void)cpu;
  (void)data;
  static bool started;
  if (!started) present_capabilities();
  started = true;
}

static void* allocate(size_t bytes) {
  void* memory = malloc(bytes);
  if (!memory) _exit(EXIT_FAILURE);
  return memory;
}

static void add_probes(QemuBlock* block, size_t count) {
  bool follows_probe = false;
  for (size_t i = 0; i < count; ++i) {
    QemuInstruction* instruction = qemu_plugin_tb_get_insn(block, i);
    Probe found = find_probe(instruction, (unsigned)i);
    if (!detail && !changes_results(found.kind)) found.kind = probe_none;
    if (found.kind != probe_none) {
      Probe* probe = allocate(sizeof *probe);
      *probe = found;
      qemu_plugin_register_vcpu_insn_exec_cb(instruction, before_probed, qemu_writes_registers, probe);
    } else if (follows_probe) {
      qemu_plugin_register_vcpu_insn_exec_cb(instruction, after_probed, qemu_writes_registers, NULL);
    }
    follows_probe = found.kind != probe_none;
  }
}

static void watch_accesses(QemuBlock* translated, Block* block) {
  const bool on_board = guest_architecture == guest_thumb;
  if (on_board) block->sites = allocate(block->instructions * sizeof *block->sites);
  for (uintptr_t i = 0; i < block->instructions; ++i) {
    QemuInstruction* instruction = qemu_plugin_tb_get_insn(translated, i);
    if (on_board) block->sites[i] = (Site){block, qemu_plugin_insn_vaddr(instruction)};
    qemu_plugin_register_vcpu_mem_cb(
        instruction,
        on_board        ? on_board_access
        : whole_program ? on_program_access
                        : on_access,
        qemu_no_registers, qemu_loads_and_stores,
        on_board ? (void*)&block->sites[i] : (void*)i);  // NOLINT(performance-no-int-to-ptr)
  }
}

static void on_translation(PluginId id, QemuBlock* translated) {
  (void)id;
  const size_t count = qemu_plugin_tb_n_insns(translated);
  if (count == 0) return;
  const QemuInstruction* last = qemu_plugin_tb_get_insn(translated, count - 1);
  Block* block = whole_program ? new_program_block(translated) : malloc(sizeof *block);
  if (!block) _exit(EXIT_FAILURE);
  uint8_t code[longest_instruction] = {0};
  *block = (Block){.address = qemu_plugin_tb_vaddr(translated),
                   .end = qemu_plugin_insn_vaddr(last) + guest_read_instruction(last, code),
                   .instructions = (uint32_t)count};
  static bool translated_before;
  if (!translated_before)
    qemu_plugin_register_vcpu_tb_exec_cb(translated, on_start, qemu_reads_registers, NULL);
  translated_before = true;
  qemu_plugin_register_vcpu_tb_exec_cb(translated, whole_program ? on_program_block : on_block,
                                       qemu_writes_registers, block);
  add_probes(translated, count);
  if (detail) watch_accesses(translated, block);
}

static bool read_argument(int count, char** arguments, const char* prefix, uint64_t* value) {
  for (int i = 0; i < count; ++i) {
    if (strncmp(arguments[i], prefix, strlen(prefix)) != 0) continue;
    *value = strtoull(arguments[i] + strlen(prefix), NULL, 0);
    return true;
  }
  return false;
}

/// An argument that is absent leaves QEMU's own answer alone.
static void read_identity(int count, char** arguments) {
  memset(&identity, 0xff, sizeof identity);
  read_argument(count, arguments, "hwcap=", &identity.allowed_capabilities[0]);
  read_argument(count, arguments, "hwcap2=", &identity.allowed_capabilities[1]);
  for (unsigned i = 0; i < portent_id_registers; ++i) {
    char prefix[16];
    snprintf(prefix, sizeof prefix, "id%u=", i);
    read_argument(count, arguments, prefix, &identity.id_limits[i]);
  }
}

EXPORT int qemu_plugin_version = 4;

EXPORT int qemu_plugin_install(PluginId id, const QemuInformation* information, int count, char** arguments) {
  guest_architecture = strcmp(information->target_name, "aarch64") == 0 ? guest_aarch64
                       : strcmp(information->target_name, "s390x") == 0 ? guest_systemz
                                                                        : guest_thumb;
  if (!guest_can_write()) {
    fputs("this QEMU does not let plugins write registers and memory\n", stderr);
    return -1;
  }
  read_identity(count, arguments);
  uint64_t pipe = 0;
  uint64_t shared_file = 0;
  if (!read_argument(count, arguments, "pipe=", &pipe) || !read_argument(count, arguments, "limit=", &limit))
    return -1;
  pipe_descriptor = (int)pipe;
  whole_program = read_argument(count, arguments, "shared=", &shared_file);
  detail = whole_program;
  read_argument(count, arguments, "function=", &function);
  read_argument(count, arguments, "detail=", &detail);
  read_argument(count, arguments, "count=", &counts);
  if (whole_program && !start_whole_program(id, (int)shared_file, limit)) return -1;
  if (counts) count_file = open(PORTENT_COUNT_FILE, O_WRONLY);
  if (counts && count_file < 0) return -1;
  qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
  put(record(portent_record_hello, 0));
  flush();
  return 0;
}
