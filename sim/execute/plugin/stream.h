#pragma once

// What the plugin sends down its pipe: 64-bit words, each with its kind in the low three bits.
// Blocks and accesses are sent only inside calls of the function.

enum PortentRecord {
  portent_record_block,    ///< this block runs; blocks are numbered in order of definition
  portent_record_load,     ///< by an instruction of the last block; PortentAccess has the fields
  portent_record_store,    ///< likewise
  portent_record_define,   ///< the next block number holds this many instructions; the next word is its
                           ///< address
  portent_record_hello,    ///< first of all: the version of QEMU's plugin interface, 1 or 2 for any later
  portent_record_call,     ///< the function is entered, and will return to this address
  portent_record_return,   ///< it has returned, after this many instructions
  portent_record_stopped,  ///< the plugin ends the run; PortentStop says why, and the next word where
};

enum { portent_record_bits = 3 };

/// The first bit of each field: log2 of the bytes, the instruction's place in its block, the address.
enum PortentAccess { portent_access_size = 3, portent_access_index = 6, portent_access_address = 16 };

enum PortentStop { portent_stop_instruction_limit, portent_stop_thread };
