// The harness's files, faults and memory protection on the MPS3 AN547 board.

#include "cortex_m_start.h"
#include "system.h"

enum { host_open = 1, host_write = 5, host_read = 6, host_seek = 10 };
enum { read_binary = 1, write_binary = 5 };
enum { sigill = 4, sigbus = 7, sigsegv = 11, stacked_pc_word = 6 };

enum SystemRegister {
  fault_status = 0xed28,
  fault_address = 0xed34,
  bus_fault_address = 0xed38,
  mpu_control = 0xed94,
  mpu_region = 0xed98,
  mpu_base = 0xed9c,
  mpu_limit = 0xeda0,
};

enum FaultStatus {
  fault_address_valid = 1 << 7,
  bus_fault_address_valid = 1 << 15,
  usage_faults = 0xf << 16,
  unaligned_access = 1 << 24,
};

#define SEMIHOST(operation, ...) portent_semihost(operation, (const long[]){__VA_ARGS__})

long portent_open(const char* name, int for_writing) {
  long length = 0;
  while (name[length]) ++length;
  return SEMIHOST(host_open, (long)name, for_writing ? write_binary : read_binary, length);
}

int portent_read_at(long file, size_t offset, void* data, size_t size) {
  return SEMIHOST(host_seek, file, (long)offset) == 0 &&
         SEMIHOST(host_read, file, (long)data, (long)size) == 0;
}

int portent_write(long file, const void* data, size_t size) {
  return SEMIHOST(host_write, file, (long)data, (long)size) == 0;
}

int portent_map_memory(uintptr_t address, size_t size) { return address + size >= address; }

_Noreturn void portent_on_fault(const uint32_t* stacked) {
  const uint32_t status = *system_register(fault_status);
  const int signal = status & unaligned_access ? sigbus : status & usage_faults ? sigill : sigsegv;
  uintptr_t address = 0;
  if (status & fault_address_valid) address = *system_register(fault_address);
  if (status & bus_fault_address_valid) address = *system_register(bus_fault_address);
  portent_report_fault(signal, stacked ? stacked[stacked_pc_word] : 0, address);
}

static void allow(uint32_t region, uint32_t base, uint32_t end) {
  *system_register(mpu_region) = region;
  *system_register(mpu_base) = base;
  *system_register(mpu_limit) = (end - 32) | 1;
}

/// Address 0 is RAM on this board: without the MPU a null pointer would go unnoticed.
static void protect_memory(void) {
  enum { read_only = 4 };
  allow(0, 0x400 | read_only, 0x80000);
  allow(1, 0x20000000, 0x21400000);
  allow(2, 0x60000000, 0xa0000000);
  allow(3, 0x28000000 | read_only, 0x28800000);
  *system_register(mpu_control) = 1;
}

int portent_main_program(void) {
  protect_memory();
  __asm__ volatile("dsb; isb" ::: "memory");
  portent_construct();
  return portent_run_plan();
}
