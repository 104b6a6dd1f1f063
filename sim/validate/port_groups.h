#pragma once

#include <span>
#include <string>

#include "models/description/description.h"

namespace portent {

/// Every port that some choice of the group takes.
PortMask ports_of(const PortGroup& group);

/// Whether some group of the core holds the ports of both, as the vector pipes' group holds any two of them.
bool are_related(const CoreDescription& core, const PortGroup& left, const PortGroup& right);

/// A micro-op as a rule's `uops` spells it.
std::string spell(const CoreDescription& core, const MicroOp& micro_op, const std::string& hold);

/// The least cycles for which one execution occupies the busiest set of ports.
double port_bound(const CoreDescription& core, std::span<const MicroOp> micro_ops);

}  // namespace portent
