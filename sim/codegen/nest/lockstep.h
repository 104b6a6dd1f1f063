#pragma once

// Runs several iterations of an outer loop side by side, as unroll-and-jam and outer-loop vectorisation do.
// The nest as it was stays behind the new one, for the iterations that are left and for arrays that overlap.

#include "sim/codegen/nest/nest.h"
#include "sim/codegen/rewrite/rewrite.h"

namespace llvm {
class DominatorTree;
class IRBuilderBase;
}  // namespace llvm

namespace portent {

/// For the nearest loop around `site.loop` that allows it. Keeps the loops and dominators true, and changes
/// nothing if it declines.
RewriteResult run_in_lockstep(const LoopSite& site, llvm::DominatorTree& dominators, Lockstep form,
                              unsigned count);

/// Likewise for `site.loop` itself, if it has recurrences that LLVM's vectoriser refuses. Returns whether it
/// did.
bool vectorize_recurrences(const LoopSite& site, llvm::DominatorTree& dominators, unsigned lanes);

/// An integer or a pointer, that many steps on.
llvm::Value* advanced(llvm::IRBuilderBase& builder, llvm::Value* counter, llvm::Value* step,
                      llvm::Value* times);

}  // namespace portent
