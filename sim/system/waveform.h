#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "models/pipeline/event.h"

namespace portent {

/// A value that starts at 0. Of several changes in one cycle, the last counts.
struct Signal {
  struct Change {
    Cycle cycle = 0;
    std::uint64_t value = 0;
  };

  std::string name;  ///< dots separate scopes
  int bits = 1;
  std::vector<Change> changes;
};

/// Plays the signals in a SystemC kernel, a nanosecond to the cycle, and saves its value change dump.
void write_waveform(std::span<const Signal> signals, const std::filesystem::path& path);

}  // namespace portent
