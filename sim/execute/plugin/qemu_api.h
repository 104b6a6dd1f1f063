#pragma once

// The part of QEMU's plugin interface that we use; Debian ships no header. It is alike in versions 4 to 6.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint64_t PluginId;
typedef struct QemuBlock QemuBlock;
typedef struct QemuInstruction QemuInstruction;

enum {
  qemu_no_registers = 0,
  qemu_reads_registers = 1,
  qemu_writes_registers = 2,
  qemu_loads_and_stores = 3
};

/// The first member of what QEMU passes to qemu_plugin_install.
typedef struct {
  const char* target_name;
} QemuInformation;

void qemu_plugin_register_vcpu_tb_trans_cb(PluginId id, void (*callback)(PluginId, QemuBlock*));
void qemu_plugin_register_vcpu_tb_exec_cb(QemuBlock* block, void (*callback)(unsigned, void*), int registers,
                                          void* data);
void qemu_plugin_register_vcpu_insn_exec_cb(QemuInstruction* instruction, void (*callback)(unsigned, void*),
                                            int registers, void* data);
void qemu_plugin_register_vcpu_mem_cb(QemuInstruction* instruction,
                                      void (*callback)(unsigned, uint32_t, uint64_t, void*), int registers,
                                      int directions, void* data);

typedef void SystemCallHook(PluginId id, unsigned cpu, int64_t number, uint64_t first, uint64_t second,
                            uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);
void qemu_plugin_register_vcpu_syscall_cb(PluginId id, SystemCallHook* callback);
size_t qemu_plugin_tb_n_insns(const QemuBlock* block);
uint64_t qemu_plugin_tb_vaddr(const QemuBlock* block);
QemuInstruction* qemu_plugin_tb_get_insn(const QemuBlock* block, size_t index);
uint64_t qemu_plugin_insn_vaddr(const QemuInstruction* instruction);
size_t qemu_plugin_insn_data(const QemuInstruction* instruction, void* bytes, size_t most);
void* qemu_plugin_insn_haddr(const QemuInstruction* instruction);
unsigned qemu_plugin_mem_size_shift(uint32_t access);
bool qemu_plugin_mem_is_store(uint32_t access);

/// GLib's GArray and GByteArray, which QEMU brings with it.
typedef struct {
  uint8_t* data;
  unsigned length;
} GlibArray;
GlibArray* g_byte_array_new(void);
GlibArray* g_byte_array_set_size(GlibArray* array, unsigned length);
unsigned g_array_get_element_size(GlibArray* array);

/// How each element of qemu_plugin_get_registers begins.
typedef struct {
  void* handle;
  const char* name;
} QemuRegister;

// Weak, so that a QEMU which lacks one comes as far as comparing versions and asking guest_can_write().
#define OPTIONAL __attribute__((weak))
OPTIONAL GlibArray* qemu_plugin_get_registers(void);
OPTIONAL int qemu_plugin_read_register(void* handle, GlibArray* bytes);
OPTIONAL bool qemu_plugin_read_memory_vaddr(uint64_t address, GlibArray* bytes, size_t length);
// QEMU has these from 10.1 on, and scripts/qemu adds them to 10.0.
OPTIONAL int qemu_plugin_write_register(void* handle, GlibArray* bytes);
OPTIONAL bool qemu_plugin_write_memory_vaddr(uint64_t address, GlibArray* bytes);
