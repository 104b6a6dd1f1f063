#pragma once

#include <map>

#include "isa/target.h"

namespace llvm {
class BasicBlock;
class Function;
}  // namespace llvm

namespace portent {

/// The elements that one iteration of each innermost loop handles as it is written, by its header. It is
/// more than one where the author used intrinsics, or unrolled by hand.
std::map<const llvm::BasicBlock*, unsigned> source_steps(llvm::Function& function, const Target& target);

}  // namespace portent
