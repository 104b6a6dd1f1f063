#pragma once

#include <string>

#include "models/description/port_bound.h"

namespace portent {

/// Whether some group of the core holds the ports of both, as the vector pipes' group holds any two of them.
bool are_related(const CoreDescription& core, const PortGroup& left, const PortGroup& right);

/// A micro-op as a rule's `uops` spells it.
std::string spell(const CoreDescription& core, const MicroOp& micro_op, const std::string& hold);

}  // namespace portent
