#pragma once

// Makes QEMU's most capable processor look like the chosen core to the program: its hardware capabilities,
// its identification registers and the size of `dc zva`. sim/execute/platform works out the
// values.

#include "qemu_api.h"
#include "stream.h"

enum { zero_block_bytes = 64 };

typedef struct {
  uint64_t allowed_capabilities[2];  ///< of AT_HWCAP and AT_HWCAP2
  uint64_t id_limits[portent_id_registers];
} Identity;

extern Identity identity;

/// Before the program's first instruction, when the stack holds the auxiliary vector.
void present_capabilities(void);

/// Whether an AArch64 instruction reads a register that says which core this is.
bool reads_identity(uint32_t instruction);
/// Just after such an instruction.
void correct_identity(uint32_t instruction);

/// Either side of `dc zva`: QEMU clears a larger block, and the rest of that is put back.
void before_zeroing(uint64_t address);
void after_zeroing(void);
