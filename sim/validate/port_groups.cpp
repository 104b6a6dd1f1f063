#include "sim/validate/port_groups.h"

#include <fmt/format.h>

#include <algorithm>

namespace portent {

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

}  // namespace portent
