#pragma once

// Probes look at the registers around chosen instructions, for what QEMU does not report: the bytes that
// `dc zva`, z's block moves and some SVE instructions touch, what z's `ex` runs, and the size of a divide's
// quotient.

#include "qemu_api.h"

typedef enum {
  probe_none,
  probe_divide,
  probe_vector_divide,
  probe_sve_access,
  probe_zeroing,
  probe_identity,
  probe_move,
  probe_execute,
} ProbeKind;

typedef struct {
  ProbeKind kind;
  uint64_t code;  ///< the instruction; on z as six bytes, and on Thumb as two halfwords, the first highest
  uint64_t address;
  unsigned index;  ///< in its block
} Probe;

Probe find_probe(const QemuInstruction* instruction, unsigned index);

/// Just before the instruction. Returns whether finish_probe must follow it; QEMU's own reports of its
/// accesses are then to be dropped.
bool start_probe(const Probe* probe);
void finish_probe(void);

// The plugin defines these, for the instruction whose probe was started last.
void report_span(uint64_t address, uint64_t bytes, bool store);
void report_operands(uint64_t summary);
