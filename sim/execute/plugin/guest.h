#pragma once

// The registers and memory of the program that runs.

#include "qemu_api.h"

typedef enum { guest_aarch64, guest_thumb, guest_systemz } GuestArchitecture;

enum {
  aarch64_stack_pointer = 31,
  sve_first_fault_register = 16,
  longest_vector = 256,
  longest_instruction = 6
};

extern GuestArchitecture guest_architecture;

uint64_t little_endian(const uint8_t* bytes, unsigned length);

/// Whether this QEMU can write all that is needed to make its processor look like the chosen core.
bool guest_can_write(void);

uint64_t guest_integer(unsigned number);
/// Where the number of AArch64's sp means xzr.
uint64_t guest_operand(unsigned number);
void guest_write_integer(unsigned number, uint64_t value);

/// SVE's `file` 'z' or 'p'.
void guest_read_vector(char file, unsigned number, uint8_t bytes[longest_vector]);
size_t guest_vector_bytes(void);

bool guest_read_memory(uint64_t address, void* bytes, size_t length);
void guest_write_memory(uint64_t address, void* bytes, size_t length);

/// The instruction as it lies in memory, also where QEMU runs the target of z's `ex` in its place. Returns
/// its length.
size_t guest_read_instruction(const QemuInstruction* instruction, uint8_t bytes[longest_instruction]);
unsigned systemz_length(uint8_t first_byte);
