#pragma once

// Values that an innermost loop carries from one iteration to the next, which LLVM's vectoriser refuses. Each
// lane can keep one of its own, and the lanes can be joined after the loop into exactly the scalar result.

#include <llvm/IR/IRBuilder.h>

#include <functional>
#include <map>
#include <memory>
#include <vector>

namespace llvm {
class SCEV;
}

namespace portent {

struct LoopSite;

inline bool can_be_lane(const llvm::Type* type) {
  return (type->isIntegerTy() || type->isFloatingPointTy()) && type->getScalarSizeInBits() <= 64;
}

/// A loop on its way to vectors.
struct LaneLoop {
  llvm::IRBuilder<>& builder;
  unsigned lanes = 1;
  llvm::BasicBlock* entry = nullptr;
  llvm::BasicBlock* latch = nullptr;
  llvm::Value* trips = nullptr;    ///< below 2^31
  llvm::PHINode* to_do = nullptr;  ///< the trips that are left at the top of an iteration
  llvm::Value* left = nullptr;     ///< and at its end
  std::function<llvm::Value*(llvm::Value*)> vector_of;
};

struct JoinedLanes {
  std::map<llvm::PHINode*, llvm::Value*> results;
  llvm::Value* unsound = nullptr;  ///< if true at run time, the scalar loop must start again
};

class LaneRecurrence {
 public:
  virtual ~LaneRecurrence() = default;

  /// Those of the loop's header that it accounts for.
  std::vector<llvm::PHINode*> phis;
  bool beyond_llvm = true;
  bool may_restart = false;

  /// Ahead of any change, to compute what it needs before the loop.
  virtual void prepare(const std::function<llvm::Value*(const llvm::SCEV*)>& /*expand*/) {}
  /// Edits the scalar body into that of one lane. Returns the instructions that it added.
  virtual std::vector<llvm::Instruction*> separate(const LaneLoop& loop) = 0;
  /// Once the body is widened, with the builder after the loop.
  virtual void join(const LaneLoop& loop, JoinedLanes& joined) = 0;
};

/// A minimum or a maximum, perhaps with its position. Null if the phi is none.
std::unique_ptr<LaneRecurrence> match_extreme(llvm::PHINode& phi, const LoopSite& site);

/// An integer sum that is multiplied in each iteration, as a hash is, or itself summed, as in Adler-32.
std::unique_ptr<LaneRecurrence> match_running_sum(llvm::PHINode& phi, const LoopSite& site);

}  // namespace portent
