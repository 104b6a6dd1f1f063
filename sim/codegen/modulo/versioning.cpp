#include "sim/codegen/modulo/versioning.h"

#include <fmt/format.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsARM.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include <map>
#include <utility>

#include "sim/codegen/graph/ir_analyses.h"
#include "sim/codegen/loop_tag.h"
#include "sim/codegen/modulo/main_copy.h"
#include "sim/codegen/modulo/overlap_checks.h"
#include "sim/codegen/modulo/trip_count.h"

namespace portent::modulo {
namespace {

std::optional<std::string> find_obstacle(const llvm::Loop& loop) {
  if (loop.getNumBlocks() != 1) return "its body has branches";
  if (loop.getLoopPreheader() == nullptr || loop.getExitBlock() == nullptr ||
      !llvm::isa<llvm::BranchInst>(loop.getHeader()->getTerminator())) {
    return "it has no single way in and out";
  }
  for (const llvm::Instruction& instruction : *loop.getHeader()) {
    if (instruction.isVolatile() || instruction.isAtomic()) return "it has a volatile or atomic access";
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call == nullptr || llvm::isa<llvm::IntrinsicInst>(call)) continue;
    if (call->isInlineAsm()) return "it has inline assembly";
    const llvm::Function* callee = call->getCalledFunction();
    return callee == nullptr ? "it calls through a pointer"
                             : fmt::format("it calls {}", callee->getName().str());
  }
  return std::nullopt;
}

/// A copy that no analysis sees through.
llvm::Value* opaque(llvm::IRBuilder<>& builder, llvm::Value* value) {
  auto* type = llvm::FunctionType::get(value->getType(), {value->getType()}, false);
  llvm::CallInst* call = builder.CreateCall(llvm::InlineAsm::get(type, "", "=r,0", false), {value});
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  return call;
}

/// A phi of a loop of one block that falls by `step` in each iteration.
llvm::PHINode* add_down_counter(llvm::BasicBlock& body, llvm::BasicBlock& entry, llvm::Value* start,
                                unsigned step) {
  auto* counter = llvm::PHINode::Create(start->getType(), 2, "left", body.begin());
  llvm::IRBuilder<> builder(body.getTerminator());
  counter->addIncoming(start, &entry);
  counter->addIncoming(builder.CreateSub(counter, llvm::ConstantInt::get(start->getType(), step)), &body);
  return counter;
}

void govern_by_counter(llvm::BasicBlock& body, llvm::BasicBlock& entry, llvm::Value* count) {
  auto* branch = llvm::cast<llvm::BranchInst>(body.getTerminator());
  llvm::Value* left = add_down_counter(body, entry, count, 1)->getIncomingValueForBlock(&body);
  llvm::Value* old_condition = branch->getCondition();
  if (branch->getSuccessor(0) != &body) branch->swapSuccessors();
  branch->setCondition(llvm::IRBuilder<>(branch).CreateIsNotNull(left));
  llvm::RecursivelyDeleteTriviallyDeadInstructions(old_condition);
}

class Versioner {
 public:
  Versioner(llvm::Loop& loop, IrAnalyses& analyses, const TripCount& count, KernelShape shape)
      : loop_(loop),
        evolution_(analyses.evolution),
        count_(count),
        shape_(shape),
        tag_(*read_tag(loop)),
        body_(*loop.getHeader()),
        entry_(*loop.getLoopPreheader()),
        exit_(*loop.getExitBlock()),
        expander_(evolution_, "pipeline"),
        checks_(LoopAccesses(body_, analyses), evolution_, expander_),
        builder_(entry_.getTerminator()) {}

  Versioning run(unsigned kernel) {
    for (const llvm::SCEV* count : {count_.whole, count_.exact}) {
      if (count != nullptr && !expander_.isSafeToExpandAt(count, entry_.getTerminator())) {
        return {.refusal = "its trip count cannot be worked out safely before it starts"};
      }
    }
    const Versioning result{.most_iterations = evolution_.getUnsignedRangeMax(count_.whole).getZExtValue(),
                            .overlap_checks = checks_.count()};
    compute_counts();
    LoopTag tag = tag_;
    tag.kernel = kernel;
    tag.tail_predicated = false;
    write_tag(loop_, tag);
    add_main_copy();
    tag = tag_;
    tag.main = false;
    write_tag(loop_, tag);
    connect_remainder();
    finish_main_copy();
    for (llvm::BasicBlock* block : {&entry_, main_exit_}) llvm::ConstantFoldTerminator(block);
    return result;
  }

 private:
  llvm::Value* expand(const llvm::SCEV* expression) {
    return expander_.expandCodeFor(expression, nullptr, entry_.getTerminator());
  }

  llvm::Value* constant(unsigned value) const {
    return llvm::ConstantInt::get(count_.whole->getType(), value);
  }

  llvm::BasicBlock* add_block(const char* name) const {
    return llvm::BasicBlock::Create(body_.getContext(), name, body_.getParent(), &body_);
  }

  /// All that needs scalar evolution, before the function changes.
  void compute_counts() {
    whole_ = expand(count_.whole);
    if (count_.exact != nullptr) exact_ = expand(count_.exact);
    enter_main_ = builder_.CreateICmpUGE(whole_, constant(shape_.fewest_iterations()));
    if (checks_.count() != 0) {
      enter_main_ =
          builder_.CreateAnd(enter_main_, checks_.emit(count_.whole, expander_, entry_.getTerminator()));
    }
    for (llvm::PHINode* mask : count_.carried_masks) {
      enter_main_ =
          builder_.CreateAnd(enter_main_, builder_.CreateAndReduce(mask->getIncomingValueForBlock(&entry_)));
    }
    find_tail_mask();
    expander_.clear();
  }

  /// The vectoriser's mask of an MVE loop. LLVM makes a tail-predicated loop of it only if it can see where
  /// the index starts, so the remainder states it as `vctp` of the elements left.
  void find_tail_mask() {
    if (!body_.getModule()->getTargetTriple().isThumb() || !tag_.tail_predicated || exact_ == nullptr ||
        count_.masks.size() != 1 ||
        count_.masks.front()->getIntrinsicID() != llvm::Intrinsic::get_active_lane_mask) {
      return;
    }
    llvm::IntrinsicInst* mask = count_.masks.front();
    const auto* index = llvm::cast<llvm::SCEVAddRecExpr>(evolution_.getSCEV(mask->getArgOperand(0)));
    const unsigned lanes = llvm::cast<llvm::FixedVectorType>(mask->getType())->getNumElements();
    if (!vctp_by_lanes.contains(lanes) ||
        index->getStepRecurrence(evolution_) != evolution_.getSCEV(constant(lanes)))
      return;
    tail_mask_ = mask;
    tail_elements_ =
        expand(evolution_.getMinusSCEV(evolution_.getSCEV(mask->getArgOperand(1)), index->getStart()));
  }

  void add_main_copy() {
    main_entry_ = add_block("pipeline.entry");
    main_ = llvm::CloneBasicBlock(&body_, copies_, ".main", body_.getParent());
    main_->moveBefore(&body_);
    main_exit_ = add_block("pipeline.exit");
    copies_[&entry_] = main_entry_;
    copies_[&body_] = main_;
    copies_[&exit_] = main_exit_;
    llvm::remapInstructionsInBlocks({main_}, copies_);
    checks_.annotate(copies_);

    builder_.SetInsertPoint(main_entry_);
    passes_ =
        builder_.CreateUDiv(builder_.CreateSub(whole_, constant(shape_.stages - 1)), constant(shape_.unroll));
    builder_.SetInsertPoint(builder_.CreateBr(main_));
    counter_start_ = opaque(builder_, passes_);
  }

  /// Frozen, or scalar evolution would work the value out from the main copy's false trip count.
  llvm::Value* after_main(llvm::Value* original) {
    llvm::Value* copy = copies_.lookup(original);
    if (copy == nullptr) return original;
    return copy->getType()->isIntOrPtrTy() ? builder_.CreateFreeze(copy) : copy;
  }

  void connect_remainder() {
    llvm::BasicBlock* remainder_entry = add_block("remainder.entry");
    llvm::ReplaceInstWithInst(entry_.getTerminator(),
                              llvm::BranchInst::Create(main_entry_, remainder_entry, enter_main_));
    body_.replacePhiUsesWith(&entry_, remainder_entry);
    const auto resume = [&](llvm::Value* fresh, llvm::Value* continued) {
      auto* phi = llvm::PHINode::Create(fresh->getType(), 2, "resume", remainder_entry);
      phi->addIncoming(fresh, &entry_);
      phi->addIncoming(continued, main_exit_);
      return phi;
    };

    builder_.SetInsertPoint(main_exit_);
    for (llvm::PHINode& phi : body_.phis()) {
      phi.setIncomingValueForBlock(remainder_entry, resume(phi.getIncomingValueForBlock(remainder_entry),
                                                           after_main(phi.getIncomingValueForBlock(&body_))));
    }
    if (exact_ == nullptr) {
      builder_.CreateBr(remainder_entry);
    } else {
      llvm::Value* done = builder_.CreateAdd(builder_.CreateMul(passes_, constant(shape_.unroll)),
                                             constant(shape_.stages - 1));
      llvm::Value* left = builder_.CreateSub(exact_, done);
      for (llvm::PHINode& phi : exit_.phis())
        phi.addIncoming(after_main(phi.getIncomingValueForBlock(&body_)), main_exit_);
      if (tail_mask_ != nullptr) {
        const unsigned lanes = llvm::cast<llvm::FixedVectorType>(tail_mask_->getType())->getNumElements();
        llvm::Value* elements = builder_.CreateSub(tail_elements_, builder_.CreateMul(done, constant(lanes)));
        llvm::Value* counter =
            add_down_counter(body_, *remainder_entry, resume(tail_elements_, elements), lanes);
        new_tail_mask_ = llvm::IRBuilder<>(tail_mask_).CreateIntrinsic(vctp_by_lanes.at(lanes), {counter});
      }
      builder_.CreateCondBr(builder_.CreateIsNull(left), &exit_, remainder_entry);
      remainder_count_ = resume(exact_, left);
    }
    llvm::BranchInst::Create(&body_, remainder_entry);
    remainder_entry_ = remainder_entry;
  }

  void finish_main_copy() {
    const auto activate = [&](llvm::Instruction* mask) {
      copies_[mask]->replaceAllUsesWith(llvm::Constant::getAllOnesValue(mask->getType()));
    };
    llvm::for_each(count_.masks, activate);
    llvm::for_each(count_.carried_masks, activate);
    govern_by_counter(*main_, *main_entry_, counter_start_);
    separate_store_pointers(*main_);
    simplify_unmasked(*main_);

    if (tail_mask_ != nullptr) {
      tail_mask_->replaceAllUsesWith(new_tail_mask_);
      llvm::RecursivelyDeleteTriviallyDeadInstructions(tail_mask_);
    }
    if (remainder_count_ != nullptr) govern_by_counter(body_, *remainder_entry_, remainder_count_);
    llvm::DeleteDeadPHIs(&body_);
    llvm::DeleteDeadPHIs(main_);
  }

  static inline const std::map<unsigned, llvm::Intrinsic::ID> vctp_by_lanes{
      {2, llvm::Intrinsic::arm_mve_vctp64},
      {4, llvm::Intrinsic::arm_mve_vctp32},
      {8, llvm::Intrinsic::arm_mve_vctp16},
      {16, llvm::Intrinsic::arm_mve_vctp8}};

  llvm::Loop& loop_;
  llvm::ScalarEvolution& evolution_;
  const TripCount& count_;
  KernelShape shape_;
  LoopTag tag_;
  llvm::BasicBlock& body_;
  llvm::BasicBlock& entry_;
  llvm::BasicBlock& exit_;
  llvm::SCEVExpander expander_;
  OverlapChecks checks_;
  llvm::IRBuilder<> builder_;
  llvm::ValueToValueMapTy copies_;

  llvm::BasicBlock* main_entry_ = nullptr;
  llvm::BasicBlock* main_ = nullptr;
  llvm::BasicBlock* main_exit_ = nullptr;
  llvm::BasicBlock* remainder_entry_ = nullptr;
  llvm::Value* whole_ = nullptr;
  llvm::Value* exact_ = nullptr;
  llvm::Value* enter_main_ = nullptr;
  llvm::Value* passes_ = nullptr;
  llvm::Value* counter_start_ = nullptr;
  llvm::Value* remainder_count_ = nullptr;
  llvm::IntrinsicInst* tail_mask_ = nullptr;
  llvm::Value* tail_elements_ = nullptr;
  llvm::Value* new_tail_mask_ = nullptr;
};

}  // namespace

Versioning version_loop(llvm::BasicBlock& header, unsigned kernel, KernelShape shape) {
  IrAnalyses analyses(*header.getParent());
  llvm::Loop& loop = *analyses.loops.getLoopFor(&header);
  llvm::simplifyLoop(&loop, &analyses.dominators, &analyses.loops, &analyses.evolution, nullptr, nullptr,
                     false);
  if (auto obstacle = find_obstacle(loop)) return {.refusal = std::move(obstacle)};
  llvm::formLCSSA(loop, analyses.dominators, &analyses.loops, &analyses.evolution);
  const std::optional<TripCount> count = find_trip_count(loop, analyses.evolution);
  if (!count) return {.refusal = "its trip count is not known when it starts"};
  return Versioner(loop, analyses, *count, shape).run(kernel);
}

}  // namespace portent::modulo
