// Moves data between the run and the simulation. Under QEMU all buffers lie together, where they can be
// loaded and verified as one; each is timed at an address in its own memory. During warm-up, cold data are
// timed at yet another address, so that the measured call misses on them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "isa/trace/trace.h"
#include "sim/execute/link/executable.h"
#include "sim/execute/qemu/buffer_bounds.h"

namespace portent {

/// Where the first element of each of the workload's buffers is timed. Throws if they do not fit in their
/// memories.
std::vector<std::uint64_t> timed_addresses(const Executable& executable, std::span<const Extent> buffers);

class RelocatedData {
 public:
  /// `buffers` are in the workload's order. Throws if they do not fit in their memories.
  RelocatedData(const Executable& executable, std::span<const Extent> buffers);

  /// The result lasts until the next call. Throws if a buffer in flash is written.
  std::span<const Executed> apply(std::span<const Executed> ops, bool measured);

 private:
  struct Move {
    MemorySpan from;
    std::uint64_t distance = 0;
    bool cold = false;
    std::string in_flash;  ///< its name, if so
  };

  void add_buffers(const Executable& executable, std::span<const Extent> buffers);

  SourceLocation workload_;
  std::vector<Move> moves_;
  std::vector<Executed> ops_;
  std::vector<MemoryAccess> accesses_;
};

}  // namespace portent
