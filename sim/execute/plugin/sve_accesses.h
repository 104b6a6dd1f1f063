#pragma once

// QEMU's helpers for SVE's gathers, scatters, and first-fault and non-fault loads reach memory without
// telling plugins. Their addresses are worked out here, from the instruction and the registers.

#include <stdbool.h>
#include <stdint.h>

bool is_hidden_sve_access(uint32_t code);

/// Either side of such an instruction. The accesses go to report_span().
void start_sve_access(uint32_t code);
void finish_sve_access(void);
