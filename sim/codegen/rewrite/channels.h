#pragma once

#include <array>
#include <string>
#include <vector>

#include "sim/codegen/rewrite/gathers.h"

namespace llvm {
class CastInst;
class Instruction;
class Value;
}  // namespace llvm

namespace portent {

/// A vector of interleaved elements that is split four ways, each part widened to four times its bits.
struct ChannelSplit {
  llvm::Value* source = nullptr;
  std::array<llvm::CastInst*, channel_count> casts{};  ///< all `zext` or all `uitofp`
};

struct ChannelSplits {
  std::vector<ChannelSplit> legal;
  std::string obstacle;  ///< why a split is not among them; empty if the loop has no other
};

/// From `deinterleave4`, and from four shuffles of one fixed-width vector.
ChannelSplits find_channel_splits(const LoopSite& site);

/// Returns why it cannot carry out the split, having changed no result, or "".
std::string split_by_table(const LoopSite& site, const ChannelSplit& split, bool fold_reversal);

void split_by_bottom_top(const ChannelSplit& split);

/// Rewrites sums of vectors widened to twice their bits as bottom and top adds; returns how many.
unsigned sum_by_bottom_top(const LoopSite& site);

/// Gives the uses of a split's cast the same values from lanes that are already wide.
void replace_cast(llvm::CastInst& cast, llvm::Value* wide_integers);

}  // namespace portent
