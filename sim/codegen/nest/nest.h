#pragma once

// Finds an outer loop whose iterations can run side by side: they all take the same branches, and none needs
// what an earlier one has yet to compute. It changes nothing.

#include <llvm/ADT/SmallPtrSet.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/codegen/nest/footprints.h"
#include "sim/codegen/nest/recurrences.h"

namespace llvm {
class SCEVAddRecExpr;
}

namespace portent {

/// What the outer iterations that run together become.
enum class Lockstep : std::uint8_t { copies, lanes };

struct Nest {
  struct Induction {
    llvm::PHINode* phi = nullptr;
    const llvm::SCEV* step = nullptr;
  };

  llvm::Loop* outer = nullptr;
  const llvm::SCEV* backedges = nullptr;
  Footprints memory;
  std::vector<Induction> inductions;
  /// Phis that pass a value from the end of one outer iteration to the end of the next.
  std::vector<llvm::PHINode*> carried;
  /// The phis and operations of reductions that may be reordered. All iterations share one accumulator.
  llvm::SmallPtrSet<llvm::Instruction*, 8> reductions;
  /// What an innermost loop carries, in place of those two.
  std::vector<std::unique_ptr<LaneRecurrence>> recurrences;
  /// All else that differs from one outer iteration to another.
  llvm::SmallPtrSet<llvm::Instruction*, 32> varying;
  /// The phis of inner loops that move by even steps.
  llvm::SmallPtrSet<llvm::Instruction*, 8> counters;
};

struct NestSearch {
  std::optional<Nest> nest;
  std::string obstacle;  ///< of the nearest outer loop, if none will do
};

/// The nearest around `site.loop`.
NestSearch find_nest(const LoopSite& site, Lockstep form);

/// `site.loop` itself, if it can run in lanes and carries a value that LLVM's vectoriser refuses.
std::optional<Nest> find_recurrences(const LoopSite& site);

/// Null unless the value moves with `site.loop` by even steps, which are known before it starts.
const llvm::SCEVAddRecExpr* counter_of(llvm::Value& value, const LoopSite& site);

}  // namespace portent
