#include "models/description/port_bound.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

namespace portent {

double issue_interval(const Timing& timing, const CoreDescription& core) {
  double interval = static_cast<double>(timing.slots) / core.dispatch_width;
  // Any subset of the micro-ops must fit the ports that it can reach.
  for (unsigned subset = 1; subset < 1U << timing.micro_ops.size(); ++subset) {
    PortMask reach = 0;
    double cycles = 0;
    for (std::size_t index = 0; index < timing.micro_ops.size(); ++index) {
      if ((subset >> index & 1U) == 0) continue;
      const std::vector<PortMask>& choices = core.port_groups[timing.micro_ops[index].group].choices;
      reach = std::accumulate(choices.begin(), choices.end(), reach, std::bit_or());
      cycles += timing.micro_ops[index].hold *
                std::popcount(std::ranges::min(choices, {}, std::popcount<PortMask>));
    }
    interval = std::max(interval, cycles / std::popcount(reach));
  }
  return interval;
}

}  // namespace portent
