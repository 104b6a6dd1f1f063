#pragma once

#include <optional>

#include "sim/validate/microbench/loops.h"

namespace portent {

/// Gives a case the start values with which it can run. Nothing unless its body assembles, opens with an
/// instruction of that rule, and touches the same bytes of the runner's buffer on every pass.
/// A case with no id is only a trial, and its cycles are not predicted.
std::optional<BenchLoop> place_loop(const Case& entry, const Rule& rule, const CoreDescription& core);

}  // namespace portent
