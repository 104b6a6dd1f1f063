#include "sim/codegen/nest/body_copies.h"

#include <llvm/Analysis/LoopInfo.h>

#include "sim/codegen/nest/lockstep.h"

namespace portent {

llvm::Value* advanced(llvm::IRBuilderBase& builder, llvm::Value* counter, llvm::Value* step,
                      llvm::Value* times) {
  llvm::Value* distance = builder.CreateMul(step, builder.CreateZExtOrTrunc(times, step->getType()));
  return counter->getType()->isPointerTy() ? builder.CreatePtrAdd(counter, distance)
                                           : builder.CreateAdd(counter, distance);
}

BodyCopies::BodyCopies(const Nest& nest, Lockstep form, unsigned count,
                       const std::vector<llvm::Value*>& steps)
    : nest_(nest), form_(form), count_(count), builder_(&*nest.outer->getHeader()->getFirstInsertionPt()) {
  for (const auto& [induction, step] : llvm::zip(nest.inductions, steps)) {
    std::vector<llvm::Value*>& own = copies_[induction.phi] = {induction.phi};
    for (unsigned copy = 1; copy < count; ++copy)
      own.push_back(advanced(builder_, induction.phi, step, builder_.getInt32(copy)));
  }
  for (llvm::PHINode* phi : nest.carried) copies_[phi] = {phi};
}

llvm::Value* BodyCopies::copy_of(llvm::Value* value, unsigned copy) const {
  const auto found = copies_.find(value);
  return found == copies_.end() ? value : found->second.at(copy);
}

/// The first copy is the instruction itself.
void BodyCopies::make_copy(llvm::Instruction& instruction, unsigned copy) {
  llvm::Instruction* made = &instruction;
  if (copy != 0 && llvm::isa<llvm::PHINode>(instruction)) {
    made = instruction.clone();
    made->insertBefore(instruction.getParent()->getFirstNonPHIIt());
  } else if (copy != 0) {
    made = instruction.clone();
    made->insertBefore(builder_.GetInsertPoint());
    for (llvm::Use& operand : made->operands()) operand = copy_of(operand, copy);
  }
  copies_[&instruction].push_back(made);
}

/// Whole copies follow each other, so that the accesses of one block keep the order of their iterations.
void BodyCopies::jam_block(llvm::BasicBlock& block, const std::vector<llvm::Instruction*>& work) {
  std::vector<llvm::Instruction*> links;
  for (llvm::Instruction& instruction : block) {
    if (nest_.reductions.contains(&instruction) && !llvm::isa<llvm::PHINode>(instruction))
      links.push_back(&instruction);
  }
  builder_.SetInsertPoint(block.getTerminator());
  for (unsigned copy = 0; copy < count_; ++copy) {
    if (copy != 0 && &block == nest_.outer->getLoopLatch()) {
      for (llvm::PHINode* phi : nest_.carried)
        copies_[phi].push_back(copy_of(phi->getIncomingValueForBlock(&block), copy - 1));
    }
    for (llvm::Instruction* instruction : work) make_copy(*instruction, copy);
  }
  for (llvm::Instruction* link : links) add_terms(*link);
}

/// The terms of all iterations are combined first, which keeps the accumulator's chain as short as it was.
void BodyCopies::add_terms(llvm::Instruction& link) {
  if (!llvm::isa<llvm::FPMathOperator>(link)) link.dropPoisonGeneratingAnnotations();
  link.moveBefore(builder_.GetInsertPoint());
  const bool accumulator_first =
      nest_.reductions.contains(llvm::dyn_cast<llvm::Instruction>(link.getOperand(0)));
  llvm::Use& term = link.getOperandUse(accumulator_first ? 1 : 0);
  llvm::Value* terms = term;
  for (unsigned copy = 1; copy < count_; ++copy) {
    llvm::Instruction* combined = link.clone();
    combined->insertBefore(link.getIterator());
    combined->setOperand(0, terms);
    combined->setOperand(1, copy_of(term, copy));
    terms = combined;
  }
  term = terms;
}

void BodyCopies::complete(llvm::PHINode& phi) {
  auto* vector = llvm::cast_if_present<llvm::PHINode>(vectors_.lookup(&phi));
  for (unsigned edge = 0; edge < phi.getNumIncomingValues(); ++edge) {
    llvm::BasicBlock* from = phi.getIncomingBlock(edge);
    if (vector == nullptr) {
      for (unsigned copy = 1; copy < count_; ++copy)
        llvm::cast<llvm::PHINode>(copy_of(&phi, copy))
            ->setIncomingValue(edge, copy_of(phi.getIncomingValue(edge), copy));
    } else if (vector->getBasicBlockIndex(from) >= 0) {  // a switch may have several edges to one block
      vector->addIncoming(vector->getIncomingValueForBlock(from), from);
    } else {
      builder_.SetInsertPoint(from->getTerminator());
      vector->addIncoming(vector_of(phi.getIncomingValue(edge)), from);
    }
  }
}

void BodyCopies::rewrite(const std::vector<llvm::BasicBlock*>& blocks) {
  std::vector<llvm::PHINode*> phis;
  for (llvm::BasicBlock* block : blocks) {
    std::vector<llvm::Instruction*> work;
    for (llvm::Instruction& instruction : *block) {
      if (!nest_.varying.contains(&instruction) || instruction.isTerminator() ||
          copies_.contains(&instruction))
        continue;
      work.push_back(&instruction);
      if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) phis.push_back(phi);
    }
    if (form_ == Lockstep::copies) {
      jam_block(*block, work);
    } else {
      widen_block(*block, work);
    }
  }
  for (llvm::PHINode* phi : phis) complete(*phi);
}

void BodyCopies::finish() {
  std::vector<std::vector<llvm::Instruction*>> accesses;
  for (llvm::Instruction* access : nest_.memory.accesses()) {
    std::vector<llvm::Instruction*>& made = accesses.emplace_back();
    if (llvm::Instruction* vector = vector_accesses_.lookup(access)) {
      made = {vector};
      continue;
    }
    for (unsigned copy = 0; copy < (nest_.varying.contains(access) ? count_ : 1); ++copy)
      made.push_back(llvm::cast<llvm::Instruction>(copy_of(access, copy)));
  }
  nest_.memory.annotate(accesses, form_ == Lockstep::copies);
  for (const auto& [scalar, vector] : vectors_) {
    if (!scalar->getType()->isVoidTy()) scalar->replaceAllUsesWith(copy_of(scalar, 0));
  }
  for (const auto& [scalar, vector] : vectors_) llvm::cast<llvm::Instruction>(scalar)->eraseFromParent();
}

}  // namespace portent
