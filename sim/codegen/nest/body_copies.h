#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>

#include <vector>

#include "sim/codegen/nest/nest.h"

namespace portent {

/// Rewrites a nest's body to do the work of several outer iterations. Its blocks and branches stay as they
/// are, and what does not vary is computed once. It leaves dead code for the caller to remove.
class BodyCopies {
 public:
  /// `steps` are those of the nest's inductions.
  BodyCopies(const Nest& nest, Lockstep form, unsigned count, const std::vector<llvm::Value*>& steps);

  /// `blocks` are the nest's, each after those that dominate it.
  void rewrite(const std::vector<llvm::BasicBlock*>& blocks);

  /// What a value of the old body is in the last of the iterations.
  llvm::Value* last(llvm::Value* value) const { return copy_of(value, count_ - 1); }

  /// And in all of them.
  llvm::Value* vector_of(llvm::Value* value, llvm::IRBuilder<>& builder) const;

  /// Marks the new accesses as apart, and removes the instructions that vectors have replaced.
  void finish();

 private:
  llvm::Value* copy_of(llvm::Value* value, unsigned copy) const;
  void make_copy(llvm::Instruction& instruction, unsigned copy);
  void jam_block(llvm::BasicBlock& block, const std::vector<llvm::Instruction*>& work);
  void add_terms(llvm::Instruction& link);
  void complete(llvm::PHINode& phi);

  // In lanes.cpp.
  void widen_block(llvm::BasicBlock& block, const std::vector<llvm::Instruction*>& work);
  llvm::Value* widen(llvm::Instruction& instruction);
  llvm::Value* widen_access(llvm::Instruction& access);
  llvm::Value* widen_call(llvm::CallInst& call);
  llvm::Value* vector_of(llvm::Value* value) { return vector_of(value, builder_); }
  bool holds_data(llvm::Instruction& instruction) const;

  const Nest& nest_;
  Lockstep form_;
  unsigned count_;
  llvm::IRBuilder<> builder_;
  llvm::DenseMap<llvm::Value*, std::vector<llvm::Value*>> copies_;  ///< one scalar for each iteration
  llvm::MapVector<llvm::Value*, llvm::Value*> vectors_;
  llvm::DenseMap<llvm::Value*, llvm::Instruction*> vector_accesses_;
  llvm::SmallPtrSet<llvm::Value*, 32> data_;  ///< as against counters and addresses, which stay scalar
};

}  // namespace portent
