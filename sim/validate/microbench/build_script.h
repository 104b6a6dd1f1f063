// Writes a bundle's build.sh, and for Cortex-M its linker script. Code and globals are linked where executed
// mode links them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/execute/platform/memory_map.h"
#include "sim/validate/microbench/bundle.h"

namespace portent {

/// A section that the linker script gives a memory of its own.
struct PlacedSection {
  std::string region;
  std::string section;
  MemorySpan room;
};

/// The region that holds the copies from which buffers and globals are restored.
inline constexpr const char* copies_region = "copies";

struct BenchBuild {
  std::vector<std::string> inputs;   ///< the bundle's objects and sources, in the order of linking
  std::vector<std::string> options;  ///< for clang, after them
  std::vector<PlacedSection> sections;
  bool keeps_state = false;
};

/// Adds the part of the runner that knows the machine, and the script that builds everything.
void add_build_script(Bundle& bundle, const CoreDescription& core, const Workload& workload,
                      BenchBuild build);

}  // namespace portent
