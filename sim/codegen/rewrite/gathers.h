#pragma once

#include "sim/codegen/rewrite/rewrite.h"

namespace portent {

inline constexpr unsigned channel_count = 4;

/// Replaces each four gathers that between them read consecutive elements by one load and a deinterleave.
void merge_channel_gathers(const LoopSite& site);

}  // namespace portent
