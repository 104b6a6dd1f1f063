#pragma once

#include <span>

#include "models/description/description.h"

namespace portent {

/// Every port that some choice of the group takes.
PortMask ports_of(const PortGroup& group);

/// The least cycles for which one execution occupies the busiest set of ports.
double port_bound(const CoreDescription& core, std::span<const MicroOp> micro_ops);

/// The least cycles between independent instructions of this timing, by ports and dispatch width alone.
double issue_interval(const Timing& timing, const CoreDescription& core);

}  // namespace portent
