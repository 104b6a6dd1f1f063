// Follows a whole program, or all the calls of one of its functions. The first instructions are all sent.
// After them only a sample is: in each period, some to warm the pipeline and then some to measure. In
// between, it sends the cache lines that are used, and keeps the stack of open calls.
#pragma once

#include "output.h"
#include "qemu_api.h"

bool start_whole_program(PluginId id, int shared_file, uint64_t limit);

/// The caller fills in the Block, which is the start of something larger.
Block* new_program_block(const QemuBlock* translated);
void enter_program_block(Block* entered);
/// The last block's last instructions did not run.
void cut_program_block(unsigned dropped);

/// An access that is not being sent.
void touch(uint64_t address);

/// Stops a Cortex-M program at a device that QEMU's board lacks, as it would only read zeros there.
void check_device(uint64_t address);
