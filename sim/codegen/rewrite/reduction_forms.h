#pragma once

#include "sim/codegen/rewrite/rewrite.h"

namespace llvm {
class PHINode;
class Value;
}  // namespace llvm

namespace portent {

// The two moves take a phi of the loop's header, and return false if it is no accumulator of the other form.

/// Replaces a vector accumulator by a scalar, into which each iteration reduces.
bool move_into_loop(const LoopSite& site, llvm::PHINode& accumulator);
/// Replaces a scalar accumulator by vectors, which are reduced once, after the loop.
bool move_out_of_loop(const LoopSite& site, llvm::PHINode& accumulator);

/// Puts the sums in the loop into the forms that MVE has one instruction for.
void shape_mve_sums(const LoopSite& site);

/// The lane width at which MVE can add up a scalar loop's term: it extends and multiplies as it reduces.
unsigned mve_lane_bits(llvm::Value& term);

/// Whether each iteration reduces vectors into this scalar, in a way that may be regrouped.
bool reduces_in_loop(const LoopSite& site, llvm::PHINode& accumulator);

}  // namespace portent
