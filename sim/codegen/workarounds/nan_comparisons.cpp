// MVE's `vcmp lt` and `le` hold for a NaN, so LLVM builds `x < s` as `s > x`. Where s is a scalar it then
// turns the comparison round again, to have s in a core register. We hide that s is a scalar.

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <map>

#include "sim/codegen/rewrite/rewrite.h"
#include "sim/codegen/workarounds/workarounds.h"

namespace portent {
namespace {

/// With the scalar on the right.
bool is_turned_round(llvm::CmpInst::Predicate predicate) {
  using enum llvm::CmpInst::Predicate;
  return llvm::is_contained({FCMP_OLT, FCMP_OLE, FCMP_UGT, FCMP_UGE, FCMP_ONE, FCMP_UEQ, FCMP_ORD, FCMP_UNO},
                            predicate);
}

/// The same vector, made of a register that the back end knows nothing about.
llvm::Value* hidden_splat(llvm::Value* scalar, llvm::FixedVectorType* type, llvm::Instruction* before) {
  llvm::IRBuilder<> builder(before);
  const unsigned in_register = vector_register_bits / type->getScalarSizeInBits();
  llvm::Value* whole = builder.CreateVectorSplat(in_register, scalar);
  auto* identity = llvm::FunctionType::get(whole->getType(), {whole->getType()}, false);
  llvm::CallInst* hidden = builder.CreateCall(llvm::InlineAsm::get(identity, "", "=w,0", false), {whole});
  hidden->setDoesNotAccessMemory();
  std::vector<int> lanes(type->getNumElements());
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) lanes[lane] = static_cast<int>(lane % in_register);
  return builder.CreateShuffleVector(hidden, lanes);
}

void hide_scalars(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  std::map<std::pair<llvm::Value*, llvm::Instruction*>, llvm::Value*> made;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* compare = llvm::dyn_cast<llvm::FCmpInst>(&instruction);
    auto* type = compare == nullptr
                     ? nullptr
                     : llvm::dyn_cast<llvm::FixedVectorType>(compare->getOperand(0)->getType());
    if (type == nullptr || compare->hasNoNaNs() || type->getScalarSizeInBits() > 32) continue;
    for (llvm::Use& operand : compare->operands()) {
      llvm::Value* scalar = llvm::getSplatValue(operand);
      if (scalar == nullptr || !is_turned_round(operand.getOperandNo() == 1 ? compare->getPredicate()
                                                                            : compare->getSwappedPredicate()))
        continue;
      const llvm::Loop* loop = loops.getLoopFor(compare->getParent());
      const bool is_hoisted = loop != nullptr && loop->isLoopInvariant(scalar);
      llvm::Instruction* place =
          is_hoisted ? dominators[loop->getHeader()]->getIDom()->getBlock()->getTerminator() : compare;
      llvm::Value*& hidden = made[{operand, place}];
      if (hidden == nullptr) hidden = hidden_splat(scalar, type, place);
      operand = hidden;
    }
  }
}

}  // namespace

void keep_nans_unordered(BackEndHooks& hooks) {
  hooks.prepare.emplace_back([](llvm::Module& module, const llvm::TargetMachine&) {
    for (llvm::Function& function : module) {
      if (!function.isDeclaration() &&
          function.getFnAttribute("target-features").getValueAsString().contains("+mve.fp"))
        hide_scalars(function);
    }
  });
}

}  // namespace portent
