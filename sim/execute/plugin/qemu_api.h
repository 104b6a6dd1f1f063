#pragma once

// The part of QEMU's plugin interface that we use; Debian ships no header. It is alike in versions 1 to 5.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint64_t PluginId;
typedef struct QemuBlock QemuBlock;
typedef struct QemuInstruction QemuInstruction;

enum { qemu_no_registers = 0, qemu_loads_and_stores = 3 };

void qemu_plugin_register_vcpu_tb_trans_cb(PluginId id, void (*callback)(PluginId, QemuBlock*));
void qemu_plugin_register_vcpu_tb_exec_cb(QemuBlock* block, void (*callback)(unsigned, void*), int registers,
                                          void* data);
void qemu_plugin_register_vcpu_mem_cb(QemuInstruction* instruction,
                                      void (*callback)(unsigned, uint32_t, uint64_t, void*), int registers,
                                      int directions, void* data);

size_t qemu_plugin_tb_n_insns(const QemuBlock* block);
uint64_t qemu_plugin_tb_vaddr(const QemuBlock* block);
QemuInstruction* qemu_plugin_tb_get_insn(const QemuBlock* block, size_t index);
uint64_t qemu_plugin_insn_vaddr(const QemuInstruction* instruction);
size_t qemu_plugin_insn_size(const QemuInstruction* instruction);
unsigned qemu_plugin_mem_size_shift(uint32_t access);
bool qemu_plugin_mem_is_store(uint32_t access);

/// New in version 2, and null before it.
void* qemu_plugin_get_registers(void) __attribute__((weak));
