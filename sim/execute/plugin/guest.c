#include "guest.h"

#include <stdio.h>
#include <string.h>

GuestArchitecture guest_architecture;

enum { registers_in_file = 32, thumb_link_register = 14 };

uint64_t little_endian(const uint8_t* bytes, unsigned length) {
  uint64_t value = 0;
  while (length-- > 0) value = value << 8 | bytes[length];
  return value;
}

static GlibArray* scratch(unsigned length) {
  static GlibArray* bytes;
  if (!bytes) bytes = g_byte_array_new();
  return g_byte_array_set_size(bytes, length);
}

/// Null where there is none.
static const QemuRegister* register_named(const char* name) {
  static GlibArray* all;
  if (!all) all = qemu_plugin_get_registers();
  for (size_t i = 0; i < all->length; ++i) {
    const QemuRegister* each = (const QemuRegister*)(all->data + i * g_array_get_element_size(all));
    if (strcmp(each->name, name) == 0) return each;
  }
  return NULL;
}

/// `file` is 'x' or 'r' for the integer registers.
static const QemuRegister* find_register(char file, unsigned number) {
  static const QemuRegister* found[3][registers_in_file];
  const QemuRegister** known = &found[file == 'z' ? 0 : file == 'p' ? 1 : 2][number];
  if (*known) return *known;
  char name[16];
  snprintf(name, sizeof name, "%c%u", file, number);
  if (file == 'x' && number == aarch64_stack_pointer) strcpy(name, "sp");
  if (file == 'p' && number == sve_first_fault_register) strcpy(name, "ffr");
  if (guest_architecture == guest_thumb && number == thumb_link_register) strcpy(name, "lr");
  return *known = register_named(name);
}

static const QemuRegister* integer_register(unsigned number) {
  return find_register(guest_architecture == guest_aarch64 ? 'x' : 'r', number);
}

static const GlibArray* read_register(const QemuRegister* which) {
  GlibArray* bytes = scratch(0);
  if (which) qemu_plugin_read_register(which->handle, bytes);
  return bytes;
}

bool guest_can_write(void) {
  return guest_architecture == guest_thumb || (qemu_plugin_write_register && qemu_plugin_write_memory_vaddr);
}

uint64_t guest_integer(unsigned number) {
  const GlibArray* bytes = read_register(integer_register(number));
  const uint64_t value = little_endian(bytes->data, bytes->length);
  return guest_architecture == guest_systemz ? __builtin_bswap64(value) : value;
}

uint64_t guest_operand(unsigned number) {
  return number == aarch64_stack_pointer ? 0 : guest_integer(number);
}

void guest_write_integer(unsigned number, uint64_t value) {
  GlibArray* bytes = scratch(sizeof value);
  for (size_t i = 0; i < sizeof value; ++i) bytes->data[i] = (uint8_t)(value >> 8 * i);
  qemu_plugin_write_register(integer_register(number)->handle, bytes);
}

void guest_read_vector(char file, unsigned number, uint8_t bytes[longest_vector]) {
  const GlibArray* value = read_register(find_register(file, number));
  if (value->length != 0) memcpy(bytes, value->data, value->length);
}

/// Zero on a core without SVE.
size_t guest_vector_bytes(void) {
  static const QemuRegister* granules;
  if (!granules) granules = register_named("vg");
  const GlibArray* value = read_register(granules);
  return 8 * little_endian(value->data, value->length);
}

bool guest_read_memory(uint64_t address, void* bytes, size_t length) {
  GlibArray* copy = scratch(0);
  if (!qemu_plugin_read_memory_vaddr(address, copy, length)) return false;
  memcpy(bytes, copy->data, length);
  return true;
}

void guest_write_memory(uint64_t address, void* bytes, size_t length) {
  GlibArray* copy = scratch((unsigned)length);
  memcpy(copy->data, bytes, length);
  qemu_plugin_write_memory_vaddr(address, copy);
}

unsigned systemz_length(uint8_t first_byte) { return first_byte < 0x40 ? 2 : first_byte < 0xc0 ? 4 : 6; }

size_t guest_read_instruction(const QemuInstruction* instruction, uint8_t bytes[longest_instruction]) {
  if (guest_architecture != guest_systemz || qemu_plugin_insn_haddr(instruction))
    return qemu_plugin_insn_data(instruction, bytes, longest_instruction);
  const uint64_t address = qemu_plugin_insn_vaddr(instruction);
  guest_read_memory(address, bytes, 1);
  guest_read_memory(address, bytes, systemz_length(bytes[0]));
  return systemz_length(bytes[0]);
}
