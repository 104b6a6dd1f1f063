#include "sim/validate/case_loop.h"

#include <fmt/format.h>

#include <utility>
#include <vector>

#include "isa/program.h"
#include "sim/system/simulate.h"

namespace portent {

CaseLoop::CaseLoop(const Case& entry, const Target& target) {
  std::vector<Region> regions =
      find_regions(assemble(fmt::format("{}\n", fmt::join(entry.assembly, "\n")), "asm", target));
  if (regions.size() > 1) throw Error(fmt::format("a case is one loop, but this has {}", regions.size()));
  region_ = std::move(regions.front());
  for (const auto& [registers, value] : entry.registers) {
    const std::vector<RegisterValue> values = parse_start_values(target.architecture, registers, value);
    options_.start_values.insert(options_.start_values.end(), values.begin(), values.end());
  }
}

double CaseLoop::cycles(const CoreDescription& core) const {
  LoopTrace trace(region_, options_);
  const Cycle total = simulate(trace, core).cycles;
  return static_cast<double>(total) / static_cast<double>(trace.measured_iterations());
}

}  // namespace portent
