#pragma once

#include <span>
#include <vector>

#include "sim/codegen/steering.h"

namespace portent {

/// A record for each decision that was asked, in the table's order. Those that our passes carry out come from
/// `reported`; those that steer LLVM are read off the loops that it emitted.
std::vector<DecisionRecord> decision_log(const Decisions& decisions, std::span<const DecisionRecord> reported,
                                         std::span<const SteeredLoop> steered,
                                         std::span<const EmittedLoop> emitted);

}  // namespace portent
