#pragma once

// What Portent tells the harness to do. Both sides include this; the files are in the target's byte order.

#include <stdint.h>

#define PORTENT_PLAN_FILE "portent.plan"        // a sequence of PortentStep
#define PORTENT_INPUTS_FILE "portent.inputs"    // bytes for the load steps
#define PORTENT_RESULTS_FILE "portent.results"  // the observer's snapshots
#define PORTENT_FAULT_FILE "portent.fault"      // one PortentFault, after a crash
#define PORTENT_COUNT_FILE "portent.count"  // 64 bits from the plugin: the instructions of all calls so far

enum PortentStepKind {
  portent_map,     ///< make `size` bytes at `address` usable
  portent_load,    ///< copy `size` bytes from `operand` in the inputs file to `address`
  portent_call,    ///< call `operand` with the frame at `address`
  portent_repeat,  ///< run the last `size` bytes of steps `operand` more times; none of them is a repeat
  portent_main,    ///< call the driver's main, at `operand`, likewise; exit with its status
  portent_skip,    ///< skip the next `size` bytes of steps if the calls so far ran `operand` instructions
  portent_end,
};

struct PortentStep {
  uint64_t kind;
  uint64_t address;
  uint64_t size;
  uint64_t operand;
};

/// A frame is the integer argument registers, AArch64's x8, the floating-point and vector registers, then the
/// top of the callee's stack.
enum PortentFrame {
  portent_frame_result = 64,
  portent_frame_floats = 96,
  portent_frame_vectors = 128,  ///< z's, which are other registers than its floats
  portent_frame_stack = 256,
};

struct PortentFault {
  uint64_t signal;  ///< Linux's number, on every target
  uint64_t instruction;
  uint64_t address;
};
