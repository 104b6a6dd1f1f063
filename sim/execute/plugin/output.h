// Buffers the records of stream.h, and sends them down the pipe.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "stream.h"

typedef struct Site Site;

/// A translated block. QEMU may run it until the process ends.
typedef struct {
  uint64_t address;
  uint64_t end;
  uint64_t record;
  uint32_t instructions;
  bool defined;
  Site* sites;  ///< on Cortex-M, one for each instruction
} Block;

struct Site {
  const Block* block;
  uint64_t address;
};

extern struct PortentShared* shared;
extern int pipe_descriptor;  ///< negative in a child of the program, which is not traced
extern uint64_t words_sent;

/// Whether blocks and accesses are being sent.
extern bool in_call;

void flush(void);

static inline uint64_t record(enum PortentRecord kind, uint64_t value) {
  return value << portent_record_bits | kind;
}

/// At most portent_spare_words may be put between two calls of flush_if_full().
static inline void put(uint64_t word) { shared->buffer[shared->used++] = word; }

static inline void flush_if_full(void) {
  if (shared->used >= portent_buffer_words) flush();
}

void put_bytes(const void* bytes, size_t length);
void put_block(Block* block);
_Noreturn void stop(enum PortentStop reason, uint64_t address);
