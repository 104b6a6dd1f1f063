#include "sim/validate/port_groups.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

namespace portent {

PortMask ports_of(const PortGroup& group) {
  return std::accumulate(group.choices.begin(), group.choices.end(), PortMask{0}, std::bit_or{});
}

bool are_related(const CoreDescription& core, const PortGroup& left, const PortGroup& right) {
  const PortMask both = ports_of(left) | ports_of(right);
  return std::ranges::any_of(core.port_groups,
                             [&](const PortGroup& group) { return (both & ~ports_of(group)) == 0; });
}

std::string spell(const CoreDescription& core, const MicroOp& micro_op, const std::string& hold) {
  std::string text = core.port_groups[micro_op.group].name;
  if (micro_op.task != Task::main) text += micro_op.task == Task::store_data ? "@store_data" : "@writeback";
  if (micro_op.delay != 0) text += fmt::format("+{}", micro_op.delay);
  return hold == "1" ? text : text + "*" + hold;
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

}  // namespace portent
