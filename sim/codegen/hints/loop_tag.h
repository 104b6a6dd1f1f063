#pragma once

#include <functional>
#include <optional>

#include "sim/codegen/decisions/decisions.h"

namespace llvm {
class BasicBlock;
class Function;
class Loop;
class MachineBasicBlock;
class MachineLoop;
}  // namespace llvm

namespace portent {

struct Target;

/// What we know of a loop, kept in its `llvm.loop` metadata so that it follows the loop and its clones.
struct LoopTag {
  unsigned source = 0;  ///< SourceLoop::id
  unsigned line = 0;
  bool selected = false;  ///< the decisions apply to it
  bool main = true;       ///< not a remainder
  VectorWidth width;
  unsigned unroll = 1;
  bool tail_predicated = false;
  unsigned outer_iterations = 1;  ///< that run side by side
  unsigned kernel = 0;  ///< not 0: a pipelined kernel, which keeps its order; the pipeliner numbers them

  bool is_selected_main() const { return selected && main; }
};

/// Source iterations in one iteration of a loop with that tag.
unsigned elements_per_iteration(const LoopTag& tag, const Target& target);

std::optional<LoopTag> read_tag(const llvm::Loop& loop);
void write_tag(llvm::Loop& loop, const LoopTag& tag);

/// The tag on the branch that ends a block.
std::optional<LoopTag> read_tag(const llvm::BasicBlock& latch);

/// The tag of the loop whose latch the block was made from.
std::optional<LoopTag> read_tag(const llvm::MachineBasicBlock& latch);
std::optional<LoopTag> read_tag(const llvm::MachineLoop& loop);

/// Visits the innermost ones, with analyses of its own, so that an optimiser's caches are as they would be
/// without us. `visit` must not change the control flow.
void for_each_tagged_loop(llvm::Function& function, const std::function<void(llvm::Loop&, LoopTag)>& visit);

}  // namespace portent
