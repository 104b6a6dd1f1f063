#pragma once

#include <optional>
#include <set>
#include <utility>
#include <vector>

namespace llvm {
class BasicBlock;
class Constant;
class Instruction;
class IRBuilderBase;
class Loop;
class Type;
class Value;
}  // namespace llvm

namespace portent {

/// An operation whose operands may be regrouped, with the intrinsic that applies it across a vector.
class Combiner {
 public:
  /// Of a step such as `add` or `smin`, or of a reduction. Floating point must allow reassociation.
  static std::optional<Combiner> of(const llvm::Value& value);

  bool is_step(const llvm::Value& value) const;
  bool is_reduction(const llvm::Value& value) const;
  bool is_sum() const;
  bool is_integer_min_max() const;
  unsigned reduction_intrinsic() const { return reduction_; }

  llvm::Constant* identity(llvm::Type* type) const;
  llvm::Value* step(llvm::IRBuilderBase& builder, llvm::Value* left, llvm::Value* right) const;
  llvm::Value* reduce(llvm::IRBuilderBase& builder, llvm::Value* vector) const;

 private:
  Combiner(unsigned reduction, const llvm::Instruction& model) : reduction_(reduction), model_(&model) {}

  unsigned reduction_;
  const llvm::Instruction* model_;  ///< lends its fast-math flags
};

/// The vector that a reduction reads, and the scalar that it starts from (null but for floating point).
std::pair<llvm::Value*, llvm::Value*> reduction_operands(const llvm::Instruction& reduction);

/// The vector of booleans whose true lanes `value` counts, or null. LLVM writes such a sum as a population
/// count.
llvm::Value* counted_mask(llvm::Value& value);

/// Everything that is computed from a vector which is only ever accumulated and then reduced. No result
/// depends on which lane holds what, unless a select masks lanes.
struct Accumulation {
  Combiner combiner;
  std::set<llvm::Value*> vectors;
  std::vector<llvm::Instruction*> reductions;
  bool masked = false;
};

/// Nothing if the vector, or one made from it, has any other use.
std::optional<Accumulation> accumulation_of(llvm::Instruction& vector);

/// Whether the lanes of `vector` may change places. If so, clears the flags that regrouping could make false.
bool free_lane_order(llvm::Instruction& vector);

/// The block that a loop leaves to, if it leaves only from its latch; otherwise null.
llvm::BasicBlock* exit_after_latch(const llvm::Loop& loop);

/// Whether anything in the loop but the accumulator reads the value that goes round to it.
bool is_read_in_loop(const llvm::Loop& loop, const llvm::Value& update, const llvm::Value& accumulator);

/// Splits each multiply-add that may be reassociated, so that its sum shows as a step. It fuses again later.
void split_multiply_adds(llvm::Loop& loop);

}  // namespace portent
