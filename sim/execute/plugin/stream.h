#pragma once

#include <stdint.h>

// What the plugin sends down its pipe: 64-bit words, each with its kind in the low four bits.
// Blocks and accesses are sent only inside calls of the function.

enum PortentRecord {
  portent_record_block,     ///< this block runs; blocks are numbered in order of definition
  portent_record_load,      ///< by an instruction of the last block; PortentAccess has the fields
  portent_record_store,     ///< likewise
  portent_record_define,    ///< the next block number holds this many instructions; the next word is its
                            ///< address
  portent_record_hello,     ///< first of all
  portent_record_call,      ///< the function is entered, and will return to this address
  portent_record_return,    ///< it has returned, after this many instructions
  portent_record_stopped,   ///< the plugin ends the run; PortentStop says why, and the next word where
  portent_record_span,      ///< a load or store of any length: an access with no size, and in the next word
                            ///< twice its bytes, plus 1 for a store
  portent_record_operands,  ///< of the instruction at this place in the last block: the next word is the
                            ///< summary that InstructionForms takes
  portent_record_cut,       ///< the last block ended this many instructions early

  // For a whole program.
  portent_record_phase,    ///< PortentPhase changes; the next word is the address that runs next
  portent_record_touch,    ///< while skipping, the cache line at this address was used
  portent_record_frame,    ///< as skipping ends, the instruction at this address has made a call that is open
  portent_record_code,     ///< this many bytes of instructions: their address, then the bytes in whole words
  portent_record_mapping,  ///< a file with a name this long is mapped: start, end, offset, then the name
                           ///< likewise
};

enum PortentPhase {
  portent_skipping,
  portent_warming,
  portent_measuring,
  portent_entering,         ///< the chosen function is called
  portent_sampling_begins,  ///< all before this was sent
};

enum { portent_record_bits = 4 };

/// The first bit of each field: log2 of the bytes, the instruction's place in its block, the address.
enum PortentAccess { portent_access_size = 4, portent_access_index = 7, portent_access_address = 16 };

enum PortentStop {
  portent_stop_instruction_limit,
  portent_stop_thread,
  portent_stop_fault,
  portent_stop_device,
  portent_stop_idle
};

enum PortentSampling { portent_undecided, portent_whole, portent_sampled };

enum { portent_buffer_words = 1 << 14, portent_spare_words = 8, portent_fault_handlers = 4 };

/// The plugin's state. For a whole program it lies in a file that Portent maps too, and so outlives a crash.
struct PortentShared {
  // Portent sets these.
  uint64_t function;  ///< for Linux its offset in `program`, and otherwise its address; 0 for all the code
  uint64_t whole_instructions;  ///< a run of more is sampled
  uint64_t fault_handlers[portent_fault_handlers];
  char program[4096];

  uint64_t sampling;      ///< a PortentSampling
  uint64_t instructions;  ///< so far, within the function
  uint64_t calls;
  uint64_t block;  ///< the address of the last to begin
  uint64_t fault_address;
  uint64_t used;  ///< words of `buffer` that are still to be sent
  uint64_t buffer[portent_buffer_words + portent_spare_words];
};

/// The AArch64 identification registers whose fields are capped: ID_AA64PFR0_EL1 and the seven after it, then
/// ID_AA64ISAR0_EL1 and the seven after that.
enum { portent_id_registers = 16 };
