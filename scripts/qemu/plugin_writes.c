
// SPDX-License-Identifier: Apache-2.0 OR GPL-2.0-or-later
// Added to QEMU's plugins/api.c by Portent, December 2026: two calls that plugins have from QEMU 10.1 on.

bool qemu_plugin_write_memory_vaddr(uint64_t address, GByteArray* bytes);
int qemu_plugin_write_register(struct qemu_plugin_register* handle, GByteArray* bytes);

bool qemu_plugin_write_memory_vaddr(uint64_t address, GByteArray* bytes) {
  return cpu_memory_rw_debug(current_cpu, address, bytes->data, bytes->len, true) == 0;
}

/// Only the integer registers, which come first in the debugger's numbering.
int qemu_plugin_write_register(struct qemu_plugin_register* handle, GByteArray* bytes) {
  const int number = GPOINTER_TO_INT(handle) - 1;
  if (number >= current_cpu->gdb_num_g_regs) return -1;
  return current_cpu->cc->gdb_write_register(current_cpu, bytes->data, number);
}
