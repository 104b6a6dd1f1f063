// The mock counters count instructions, which Portent's plugin adds up in a file as each call of one function
// returns. A test names the routine that makes the timed calls. MOCK_ macros choose the mock's faults.
#pragma once

#include <stdint.h>

#define COUNT_FILE "portent.count"

/// The events other than instructions are these multiples of them.
enum { cycles_per_instruction = 3, others_per_instruction = 2 };
