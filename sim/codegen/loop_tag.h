#pragma once

#include <optional>

#include "sim/codegen/decisions.h"

namespace llvm {
class Loop;
class MachineBasicBlock;
class MachineLoop;
}  // namespace llvm

namespace portent {

/// What we know of a loop, kept in its `llvm.loop` metadata so that it follows the loop and its clones.
struct LoopTag {
  unsigned source = 0;  ///< SourceLoop::id
  unsigned line = 0;
  bool selected = false;  ///< the decisions apply to it
  bool main = true;       ///< not a remainder
  VectorWidth width;
  unsigned unroll = 1;
  bool tail_predicated = false;
  unsigned kernel = 0;  ///< not 0: a pipelined kernel, which keeps its order; the pipeliner numbers them
};

std::optional<LoopTag> read_tag(const llvm::Loop& loop);
void write_tag(llvm::Loop& loop, const LoopTag& tag);

/// The tag of the loop whose latch the block was made from.
std::optional<LoopTag> read_tag(const llvm::MachineBasicBlock& latch);
std::optional<LoopTag> read_tag(const llvm::MachineLoop& loop);

}  // namespace portent
