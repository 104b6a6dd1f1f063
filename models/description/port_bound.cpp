#include "models/description/port_bound.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

namespace portent {

PortMask ports_of(const PortGroup& group) {
  return std::accumulate(group.choices.begin(), group.choices.end(), PortMask{0}, std::bit_or{});
}

double port_bound(const CoreDescription& core, std::span<const MicroOp> micro_ops) {
  double bound = 0;
  for (const PortGroup& set : core.port_groups) {
    const PortMask ports = ports_of(set);
    double busy = 0;
    for (const MicroOp& micro_op : micro_ops) {
      const PortGroup& group = core.port_groups[micro_op.group];
      if ((ports_of(group) & ~ports) == 0) busy += micro_op.hold * std::popcount(group.choices.front());
    }
    bound = std::max(bound, busy / std::popcount(ports));
  }
  return bound;
}

double issue_interval(const Timing& timing, const CoreDescription& core) {
  return std::max(port_bound(core, timing.micro_ops),
                  static_cast<double>(timing.slots) / core.dispatch_width);
}

}  // namespace portent
