#pragma once

#include <span>
#include <vector>

#include "sim/schedule/modulo/problem.h"

namespace portent::modulo {

struct GroupPacking {
  unsigned groups = 0;
  std::vector<unsigned> rank;  ///< for each instruction: listed by rising rank, they form those groups
};

/// Packs instructions, whose order is free, into few decode groups, none of which needs more units than a
/// side has.
GroupPacking pack_groups(std::span<const DispatchNeed> needs, unsigned group_slots);

}  // namespace portent::modulo
