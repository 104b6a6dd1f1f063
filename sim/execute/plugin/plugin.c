// The QEMU plugin: streams the blocks and addresses of each call of one function.
// Arguments: pipe=DESCRIPTOR, function=ADDRESS, limit=INSTRUCTIONS, detail=0|1 (0 sends calls and returns
// only).

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "qemu_api.h"
#include "stream.h"

#define EXPORT __attribute__((visibility("default")))

typedef struct {
  uint64_t address;
  uint64_t end;
  uint64_t record;
  uint32_t instructions;
  bool defined;
} Block;

enum { buffer_words = 1 << 14, words_per_callback = 8 };

static uint64_t pipe_descriptor, function, limit, detail;

static uint64_t buffer[buffer_words + words_per_callback];
static size_t used;

static bool in_call;
static uint64_t return_address;  // outside a call: the end of the last block, whose call would return there
static uint64_t instructions;    // since the last call or return
static uint64_t blocks_defined;

static void flush(void) {
  const char* next = (const char*)buffer;
  for (size_t left = used * sizeof *buffer; left > 0;) {
    const ssize_t written = write((int)pipe_descriptor, next, left);
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) _exit(EXIT_FAILURE);
    next += written;
    left -= (size_t)written;
  }
  used = 0;
}

static uint64_t record(enum PortentRecord kind, uint64_t value) {
  return value << portent_record_bits | kind;
}

static void put(uint64_t word) { buffer[used++] = word; }

static _Noreturn void stop(enum PortentStop reason, uint64_t address) {
  put(record(portent_record_stopped, reason));
  put(address);
  flush();
  _exit(EXIT_FAILURE);
}

static void cross_boundary(uint64_t word) {
  put(word);
  flush();
  in_call = !in_call;
  instructions = 0;
}

static void define(Block* block) {
  put(record(portent_record_define, block->instructions));
  put(block->address);
  block->record = record(portent_record_block, blocks_defined++);
  block->defined = true;
}

static void on_block(unsigned cpu, void* data) {
  Block* block = data;
  if (cpu != 0) stop(portent_stop_thread, block->address);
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
    if (!block->defined) define(block);
    put(block->record);
    if (used >= buffer_words) flush();
  }
}

static void on_access(unsigned cpu, uint32_t access, uint64_t address, void* index) {
  if (!in_call || cpu != 0) return;
  const uint64_t kind = qemu_plugin_mem_is_store(access) ? portent_record_store : portent_record_load;
  put(kind | qemu_plugin_mem_size_shift(access) << portent_access_size |
      (uintptr_t)index << portent_access_index | address << portent_access_address);
  if (used >= buffer_words) flush();
}

static void on_translation(PluginId id, QemuBlock* translated) {
  (void)id;
  const size_t count = qemu_plugin_tb_n_insns(translated);
  if (count == 0) return;
  const QemuInstruction* last = qemu_plugin_tb_get_insn(translated, count - 1);
  Block* block = malloc(sizeof *block);  // QEMU may run it until the process ends
  if (!block) _exit(EXIT_FAILURE);
  *block = (Block){.address = qemu_plugin_tb_vaddr(translated),
                   .end = qemu_plugin_insn_vaddr(last) + qemu_plugin_insn_size(last),
                   .instructions = (uint32_t)count};
  qemu_plugin_register_vcpu_tb_exec_cb(translated, on_block, qemu_no_registers, block);
  for (uintptr_t i = 0; detail && i < count; ++i) {
    qemu_plugin_register_vcpu_mem_cb(qemu_plugin_tb_get_insn(translated, i), on_access, qemu_no_registers,
                                     qemu_loads_and_stores, (void*)i);  // NOLINT(performance-no-int-to-ptr)
  }
}

static bool read_argument(int count, char** arguments, const char* prefix, uint64_t* value) {
  for (int i = 0; i < count; ++i) {
    if (strncmp(arguments[i], prefix, strlen(prefix)) != 0) continue;
    *value = strtoull(arguments[i] + strlen(prefix), NULL, 0);
    return true;
  }
  return false;
}

/// QEMU 7 refuses a version above 1 and QEMU 9 one below 2, and both read this after constructors have run.
EXPORT int qemu_plugin_version;

__attribute__((constructor)) static void choose_version(void) {
  qemu_plugin_version = qemu_plugin_get_registers ? 2 : 1;
}

EXPORT int qemu_plugin_install(PluginId id, const void* information, int count, char** arguments) {
  (void)information;
  if (!read_argument(count, arguments, "pipe=", &pipe_descriptor) ||
      !read_argument(count, arguments, "function=", &function) ||
      !read_argument(count, arguments, "limit=", &limit) ||
      !read_argument(count, arguments, "detail=", &detail)) {
    return -1;
  }
  qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
  put(record(portent_record_hello, (uint64_t)qemu_plugin_version));
  flush();
  return 0;
}
