// Watches executed mode run a workload, to learn what a program on hardware must repeat so that its timed
// calls start as the simulated ones did.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "models/description/description.h"
#include "sim/execute/link/executable.h"
#include "sim/execute/platform/memory_map.h"

namespace portent {

struct SurveyedBuffer {
  std::uint64_t address = 0;  ///< of its first element, where it is timed
  MemorySpan padded;          ///< likewise
  bool read = false;
  bool written = false;
  bool cold = false;
  bool in_flash = false;
};

struct SurveyedRound {
  std::size_t seed = 0;           ///< of its inputs
  bool forgets_branches = false;  ///< before it
};

struct CallSurvey {
  /// Those that bear on the last, which is measured. A driver has only that one.
  std::vector<SurveyedRound> rounds;
  std::uint64_t calls = 0;   ///< in a round
  bool keeps_state = false;  ///< globals or the heap change
  std::vector<SurveyedBuffer> buffers;
  /// An address in each cache line of the warm buffers that the warm-up used, the least recent first.
  std::vector<std::uint64_t> warm_lines;
};

CallSurvey survey_calls(const CoreDescription& core, const Executable& executable);

}  // namespace portent
