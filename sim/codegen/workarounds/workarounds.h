#pragma once

// Passes that keep LLVM 22's back ends away from code that they compile wrongly. Each changes only code that
// could meet its fault, so that everything else stays as clang makes it.

#include "sim/codegen/driver/back_end.h"

namespace portent {

inline constexpr const char* mve_gather_pass = "arm-mve-gather-scatter-lowering";

/// SVE: sums of bytes into 64 bits, at a fixed width.
void narrow_partial_sums(BackEndHooks& hooks);

/// MVE: gathers and scatters whose vector of indices is needed after the loop.
void protect_vector_inductions(BackEndHooks& hooks);

/// MVE: gathers and scatters that step by 512 bytes.
void bound_gather_offsets(BackEndHooks& hooks);

/// MVE: comparisons of floats with a scalar, which may meet a NaN.
void keep_nans_unordered(BackEndHooks& hooks);

/// MVE: loops that `dlstp` and `letp` would change.
void check_tail_predication(BackEndHooks& hooks);

}  // namespace portent
