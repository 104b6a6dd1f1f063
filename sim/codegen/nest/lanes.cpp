// The part of BodyCopies that makes vectors, with a lane for each outer iteration. Every lane is also to be
// had as a scalar, so whatever has no vector form is copied for each.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

#include "sim/codegen/nest/body_copies.h"

namespace portent {

bool BodyCopies::holds_data(llvm::Instruction& instruction) const {
  if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction) || instruction.getType()->isFloatingPointTy())
    return true;
  if (llvm::isa<llvm::PHINode>(instruction)) return !nest_.counters.contains(&instruction);
  return llvm::any_of(instruction.operand_values(),
                      [&](llvm::Value* operand) { return data_.contains(operand); });
}

llvm::Value* BodyCopies::vector_of(llvm::Value* value, llvm::IRBuilder<>& builder) const {
  if (llvm::Value* vector = vectors_.lookup(value)) return vector;
  if (!copies_.contains(value)) return builder.CreateVectorSplat(count_, value);
  llvm::Value* vector = llvm::PoisonValue::get(llvm::FixedVectorType::get(value->getType(), count_));
  for (unsigned lane = 0; lane < count_; ++lane)
    vector = builder.CreateInsertElement(vector, copy_of(value, lane), lane);
  return vector;
}

llvm::Value* BodyCopies::widen_access(llvm::Instruction& access) {
  llvm::Type* element = llvm::getLoadStoreType(&access);
  const int direction = nest_.memory.direction_of(access);
  if (direction == 0 || !can_be_lane(element) || !access.getDataLayout().typeSizeEqualsStoreSize(element))
    return nullptr;
  llvm::Value* address = copy_of(llvm::getLoadStorePointerOperand(&access), direction > 0 ? 0 : count_ - 1);
  const auto in_order = [&](llvm::Value* vector) {
    return direction > 0 ? vector : builder_.CreateVectorReverse(vector);
  };
  const llvm::Align alignment = llvm::getLoadStoreAlignment(&access);
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&access)) {
    return vector_accesses_[&access] =
               builder_.CreateAlignedStore(in_order(vector_of(store->getValueOperand())), address, alignment);
  }
  return in_order(vector_accesses_[&access] = builder_.CreateAlignedLoad(
                      llvm::FixedVectorType::get(element, count_), address, alignment));
}

llvm::Value* BodyCopies::widen_call(llvm::CallInst& call) {
  const llvm::Intrinsic::ID id = call.getIntrinsicID();
  if (!llvm::isTriviallyVectorizable(id)) return nullptr;
  std::vector<llvm::Value*> arguments;
  for (const auto& [index, argument] : llvm::enumerate(call.args())) {
    const bool stays_scalar = llvm::isVectorIntrinsicWithScalarOpAtArg(id, index, nullptr);
    if (stays_scalar && copies_.contains(argument)) return nullptr;
    arguments.push_back(stays_scalar ? argument.get() : vector_of(argument));
  }
  return builder_.CreateIntrinsic(llvm::FixedVectorType::get(call.getType(), count_), id, arguments);
}

/// Null if it has no vector form.
llvm::Value* BodyCopies::widen(llvm::Instruction& instruction) {
  if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)) return widen_access(instruction);
  if (!can_be_lane(instruction.getType())) return nullptr;
  auto* type = llvm::FixedVectorType::get(instruction.getType(), count_);
  if (llvm::isa<llvm::PHINode>(instruction)) return builder_.CreatePHI(type, 2);
  auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (!llvm::all_of(call != nullptr ? call->args() : instruction.operands(),
                    [](const llvm::Use& operand) { return can_be_lane(operand->getType()); }))
    return nullptr;
  if (call != nullptr) {
    auto* vector = llvm::dyn_cast_if_present<llvm::Instruction>(widen_call(*call));
    if (vector != nullptr) vector->copyIRFlags(call);
    return vector;
  }
  if (!llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CastInst, llvm::CmpInst, llvm::SelectInst,
                 llvm::FreezeInst>(instruction))
    return nullptr;
  llvm::Instruction* vector = instruction.clone();
  vector->dropUnknownNonDebugMetadata();
  vector->mutateType(type);
  for (llvm::Use& operand : vector->operands()) operand = vector_of(operand);
  return builder_.Insert(vector);
}

void BodyCopies::widen_block(llvm::BasicBlock& block, const std::vector<llvm::Instruction*>& work) {
  for (llvm::Instruction* instruction : work) {
    builder_.SetInsertPoint(instruction);
    const bool is_data = holds_data(*instruction);
    llvm::Value* vector = is_data ? widen(*instruction) : nullptr;
    if (is_data) data_.insert(instruction);
    if (vector == nullptr) {
      builder_.SetInsertPoint(instruction->getNextNode());
      for (unsigned lane = 0; lane < count_; ++lane) make_copy(*instruction, lane);
      continue;
    }
    vectors_[instruction] = vector;
    if (vector->getType()->isVoidTy()) continue;
    if (llvm::isa<llvm::PHINode>(instruction)) builder_.SetInsertPoint(block.getFirstInsertionPt());
    for (unsigned lane = 0; lane < count_; ++lane)
      copies_[instruction].push_back(builder_.CreateExtractElement(vector, lane));
  }
}

}  // namespace portent
