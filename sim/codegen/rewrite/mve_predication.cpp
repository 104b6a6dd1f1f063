#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsARM.h>
#include <llvm/IR/PatternMatch.h>

#include "sim/codegen/rewrite/accumulation.h"
#include "sim/codegen/rewrite/reduction_forms.h"

namespace portent {
namespace {

using namespace llvm::PatternMatch;

/// reduce(extend(select(mask, x, 0))) becomes reduce(select(mask, extend(x), 0)), which is one instruction.
void select_after_extending(llvm::Instruction& reduction) {
  llvm::IRBuilder<> builder(&reduction);
  llvm::Value* term = reduction.getOperand(0);
  llvm::Value* outer_mask = nullptr;
  llvm::Value* active = nullptr;
  if (match(term, m_Select(m_Value(outer_mask), m_Value(active), m_Zero()))) {
    term = active;
  } else {
    outer_mask = nullptr;
  }
  llvm::Value* mask = nullptr;
  if (!match(term, m_ZExtOrSExt(m_Select(m_Value(mask), m_Value(active), m_Zero())))) return;
  if (outer_mask != nullptr) {
    if (outer_mask->getType() != mask->getType()) return;
    mask = builder.CreateLogicalAnd(outer_mask, mask);
  }
  llvm::Value* extended =
      builder.CreateCast(llvm::cast<llvm::CastInst>(term)->getOpcode(), active, term->getType());
  reduction.setOperand(0,
                       builder.CreateSelect(mask, extended, llvm::Constant::getNullValue(term->getType())));
}

/// MVE has no population count; a predicated sum of ones takes its place.
void count_by_summing(llvm::Instruction& count, llvm::Value* mask) {
  const unsigned lanes = llvm::cast<llvm::FixedVectorType>(mask->getType())->getNumElements();
  if (lanes != 4 && lanes != 8 && lanes != 16) return;
  llvm::IRBuilder<> builder(&count);
  auto* type = llvm::FixedVectorType::get(builder.getIntNTy(128 / lanes), lanes);
  llvm::Value* sum =
      builder.CreateIntrinsic(llvm::Intrinsic::arm_mve_addv_predicated, {type, mask->getType()},
                              {llvm::ConstantInt::get(type, 1), builder.getInt32(1), mask});
  count.replaceAllUsesWith(builder.CreateZExtOrTrunc(sum, count.getType()));
}

}  // namespace

void predicate_mve_sums(const LoopSite& site) {
  for (llvm::BasicBlock* block : site.loop.blocks()) {
    // Backwards, so that a count is met together with its extension.
    for (llvm::Instruction& instruction : llvm::reverse(*block)) {
      if (match(&instruction, m_Intrinsic<llvm::Intrinsic::vector_reduce_add>()))
        select_after_extending(instruction);
      if (llvm::Value* mask = counted_mask(instruction)) count_by_summing(instruction, mask);
    }
  }
}

}  // namespace portent
