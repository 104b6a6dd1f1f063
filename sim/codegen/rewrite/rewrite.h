#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "sim/codegen/decisions/decisions.h"

namespace llvm {
class AAResults;
class LoadInst;
class Loop;
class LoopInfo;
class ScalarEvolution;
}  // namespace llvm

namespace portent {

/// Of NEON and MVE, and of SVE at its shortest.
inline constexpr unsigned vector_register_bits = 128;
inline constexpr unsigned vector_register_bytes = vector_register_bits / 8;

struct VectorFeatures {
  bool neon = false;
  bool sve = false;
  bool sve2 = false;
  bool mve = false;
};

/// An innermost loop, and what a rewrite may know of it.
struct LoopSite {
  llvm::Loop& loop;
  llvm::LoopInfo& loops;
  llvm::ScalarEvolution& evolution;
  llvm::AAResults& aliases;
  VectorFeatures features;
};

/// The bytes by which a load's address advances each iteration, if that is constant.
std::optional<std::int64_t> stride_of(const LoopSite& site, llvm::LoadInst& load);

/// A rewrite takes a vectorised loop with a preheader and exits of its own. It adds no block, keeps the
/// loop's results even when it declines, and leaves dead code for the caller to remove.
struct RewriteResult {
  bool applied = false;
  std::string reason;  ///< what was done, or why not
};

/// Makes a scalar loop's wide minimum or maximum of narrow data a narrow one, which is widened after the
/// loop. Returns whether it changed anything.
bool narrow_extremes(const LoopSite& site);

}  // namespace portent
