#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "sim/analysis/result.h"

namespace portent {

/// Decisions that `tune` changes together.
using Move = std::vector<std::pair<std::string, std::string>>;

enum class MoveFamily : std::uint8_t { vector_shape, unrolling, pipelining, interval, ordering };

/// Every family, those likeliest to relieve the bottleneck first.
std::vector<MoveFamily> families_for(BottleneckKind bottleneck);

/// What is worth trying next on a variant that gave this result.
std::vector<Move> moves_from(MoveFamily family, const Result& result, const Target& target);

}  // namespace portent
