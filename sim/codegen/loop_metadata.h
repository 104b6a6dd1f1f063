#pragma once

#include <optional>
#include <string_view>

#include "sim/codegen/loop_tag.h"

namespace llvm {
class BasicBlock;
}

namespace portent {

/// The tag on the branch that ends a block.
std::optional<LoopTag> read_tag(const llvm::BasicBlock& latch);

/// Hints to LLVM's loop passes, named without the prefix "llvm.loop.". Each replaces any of its name.
void hint_count(llvm::Loop& loop, std::string_view name, unsigned count);
void hint_switch(llvm::Loop& loop, std::string_view name, bool on);

/// Replaces every hint to the unroller. A count of 1 turns it off.
void hint_unroll(llvm::Loop& loop, unsigned count);

}  // namespace portent
