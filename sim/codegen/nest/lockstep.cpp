// Builds this around the nest, whose own blocks become the new one:
//
//        tests ----------------.
//          |                   |
//        new nest -> middle -> old nest
//                      |       |
//                      '---> exit
#include "sim/codegen/nest/lockstep.h"

#include <fmt/format.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "sim/codegen/hints/loop_metadata.h"
#include "sim/codegen/hints/loop_tag.h"
#include "sim/codegen/nest/body_copies.h"

namespace portent {
namespace {

/// LLVM's MVE back end fuses a multiply-add only if it fits one register. This makes it fuse wider ones too.
void keep_fused(const llvm::Loop& loop) {
  for (llvm::BasicBlock* block : loop.blocks()) {
    for (llvm::Instruction& instruction : *block) {
      auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
      if (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::fmuladd &&
          !call->getType()->isDoubleTy())
        call->setCalledFunction(llvm::Intrinsic::getOrInsertDeclaration(
            call->getModule(), llvm::Intrinsic::fma, call->getType()));
    }
  }
}

class LockstepNest {
 public:
  LockstepNest(const LoopSite& site, llvm::DominatorTree& dominators, Nest& nest, Lockstep form,
               unsigned count)
      : site_(site),
        dominators_(dominators),
        nest_(nest),
        outer_(*nest.outer),
        form_(form),
        count_(count),
        repeats_last_(form == Lockstep::lanes && nest.recurrences.empty() && nest.memory.can_repeat()),
        builder_(outer_.getLoopPreheader()->getTerminator()) {
    for (llvm::PHINode& phi : outer_.getHeader()->phis()) header_phis_.push_back(&phi);
  }

  void build() {
    llvm::Value* may_enter = emit_tests();
    route_results_through_exit();
    keep_old_nest(may_enter);
    drop_assumptions();
    if (form_ == Lockstep::lanes && site_.features.mve) keep_fused(outer_);
    LaneLoop loop{.builder = builder_,
                  .lanes = count_,
                  .entry = outer_.getLoopPreheader(),
                  .latch = latch_,
                  .trips = trips_};
    loop.to_do = llvm::PHINode::Create(trips_->getType(), 2, "nest.left", outer_.getHeader()->begin());
    for (const auto& recurrence : nest_.recurrences) nest_.varying.insert_range(recurrence->separate(loop));

    llvm::LoopBlocksRPO order(&outer_);
    order.perform(&site_.loops);
    BodyCopies body(nest_, form_, count_, steps_);
    body.rewrite({order.begin(), order.end()});
    llvm::Value* advance = count_trips(loop);
    fill_middle(loop, body, advance);
    body.finish();
    tag_inner_loops();
    dominators_.recalculate(*exit_->getParent());
    site_.evolution.forgetAllLoops();
  }

 private:
  llvm::Value* together() const { return llvm::ConstantInt::get(trips_->getType(), count_); }

  llvm::Value* emit_tests() {
    llvm::SCEVExpander expander(site_.evolution, "nest", /*PreserveLCSSA=*/false);
    const auto expand = [&](const llvm::SCEV* value) {
      return expander.expandCodeFor(value, nullptr, builder_.GetInsertPoint());
    };
    llvm::Value* backedges = expand(nest_.backedges);
    if (backedges->getType()->getIntegerBitWidth() < 32)
      backedges = builder_.CreateZExt(backedges, builder_.getInt32Ty());
    // A count that wraps to 0 goes to the old nest.
    trips_ = builder_.CreateAdd(backedges, llvm::ConstantInt::get(backedges->getType(), 1));
    for (const Nest::Induction& induction : nest_.inductions) steps_.push_back(expand(induction.step));
    llvm::Value* apart = nest_.memory.emit_tests(count_, nest_.backedges, expander);
    for (const auto& recurrence : nest_.recurrences) recurrence->prepare(expand);
    if (!nest_.recurrences.empty())
      apart = builder_.CreateAnd(
          builder_.CreateICmpULE(trips_, llvm::ConstantInt::get(trips_->getType(), INT32_MAX)), apart);
    return builder_.CreateAnd(builder_.CreateICmpUGE(trips_, together()), apart);
  }

  void route_results_through_exit() {
    for (llvm::BasicBlock* block : outer_.blocks()) {
      for (llvm::Instruction& result : *block) {
        const auto is_later = [&](llvm::Use& use) {
          const auto* user = llvm::cast<llvm::Instruction>(use.getUser());
          return !outer_.contains(user) && !(llvm::isa<llvm::PHINode>(user) && user->getParent() == exit_);
        };
        if (llvm::none_of(result.uses(), is_later)) continue;
        llvm::PHINode* phi = llvm::PHINode::Create(result.getType(), 2, "", exit_->begin());
        phi->addIncoming(&result, latch_);
        result.replaceUsesWithIf(phi, is_later);
      }
    }
  }

  void keep_old_nest(llvm::Value* may_enter) {
    llvm::BasicBlock* entry = llvm::SplitBlock(tests_, tests_->getTerminator(), &dominators_, &site_.loops);
    llvm::SmallVector<llvm::BasicBlock*> blocks;
    old_nest_ = llvm::cloneLoopWithPreheader(exit_, tests_, &outer_, old_, ".rest", &site_.loops,
                                             &dominators_, blocks);
    llvm::remapInstructionsInBlocks(blocks, old_);
    llvm::ReplaceInstWithInst(tests_->getTerminator(),
                              llvm::BranchInst::Create(entry, blocks.front(), may_enter));
    for (llvm::PHINode& phi : exit_->phis()) {
      llvm::Value* result = phi.getIncomingValue(0);
      phi.addIncoming(old_.count(result) != 0 ? &*old_[result] : result, old_nest_->getLoopLatch());
    }
  }

  /// They speak of one iteration.
  void drop_assumptions() {
    for (llvm::BasicBlock* block : outer_.blocks()) {
      for (llvm::Instruction& instruction : llvm::make_early_inc_range(*block)) {
        if (!llvm::isa<llvm::NoAliasScopeDeclInst, llvm::AssumeInst>(instruction)) continue;
        nest_.varying.erase(&instruction);
        instruction.eraseFromParent();
      }
    }
  }

  /// Gives the new loop its exit test, and returns the iterations by which it moves on. Where they may run
  /// twice, the last vector steps back to end with the loop, and leaves no remainder.
  llvm::Value* count_trips(LaneLoop& loop) {
    llvm::BasicBlock* header = outer_.getHeader();
    middle_ = llvm::BasicBlock::Create(header->getContext(), "nest.middle", header->getParent(),
                                       old_nest_->getLoopPreheader());
    if (llvm::Loop* parent = outer_.getParentLoop()) parent->addBasicBlockToLoop(middle_, site_.loops);

    auto* branch = llvm::cast<llvm::BranchInst>(latch_->getTerminator());
    builder_.SetInsertPoint(branch);
    llvm::Value* left = loop.left = builder_.CreateNUWSub(loop.to_do, together());
    llvm::Value* advance =
        repeats_last_ ? builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, left, together()) : together();
    loop.to_do->addIncoming(trips_, loop.entry);
    loop.to_do->addIncoming(repeats_last_ ? builder_.CreateNUWSub(loop.to_do, advance) : left, latch_);
    branch->setCondition(repeats_last_ ? builder_.CreateIsNotNull(left)
                                       : builder_.CreateICmpUGE(left, together()));
    if (branch->getSuccessor(0) != header) branch->swapSuccessors();
    branch->setSuccessor(1, middle_);
    return advance;
  }

  void fill_middle(LaneLoop& loop, const BodyCopies& body, llvm::Value* advance) {
    builder_.SetInsertPoint(middle_);
    loop.vector_of = [&](llvm::Value* value) { return body.vector_of(value, builder_); };
    JoinedLanes joined{.unsound = builder_.getFalse()};
    for (const auto& recurrence : nest_.recurrences) recurrence->join(loop, joined);
    pass_on_results(body, joined, advance);
    if (repeats_last_) {
      builder_.CreateBr(exit_);
    } else {
      builder_.CreateCondBr(builder_.CreateOr(builder_.CreateIsNotNull(loop.left), joined.unsound),
                            old_nest_->getLoopPreheader(), exit_);
    }
  }

  /// To the exit, to the next iteration, and to the old nest.
  void pass_on_results(const BodyCopies& body, const JoinedLanes& joined, llvm::Value* advance) {
    for (llvm::PHINode& phi : exit_->phis()) {
      llvm::Value* result = phi.getIncomingValue(0);
      const auto own = llvm::find_if(joined.results, [&](const auto& each) {
        return each.first->getIncomingValueForBlock(latch_) == result;
      });
      phi.setIncomingValue(0, own == joined.results.end() ? body.last(result) : own->second);
      phi.setIncomingBlock(0, middle_);
    }
    llvm::IRBuilder<> at_latch(latch_->getTerminator());
    llvm::BasicBlock* old_entry = old_nest_->getLoopPreheader();
    for (llvm::PHINode* phi : header_phis_) {
      llvm::Value* next = joined.results.contains(phi) ? joined.results.at(phi) : nullptr;
      if (next == nullptr) {
        const auto induction = std::ranges::find(nest_.inductions, phi, &Nest::Induction::phi);
        next = induction == nest_.inductions.end()
                   ? body.last(phi->getIncomingValueForBlock(latch_))
                   : advanced(at_latch, phi, steps_[induction - nest_.inductions.begin()], advance);
        phi->setIncomingValueForBlock(latch_, next);
      }
      if (repeats_last_) continue;
      auto* old_phi = llvm::cast<llvm::PHINode>(old_[phi]);
      llvm::Value* start = old_phi->getIncomingValueForBlock(old_entry);
      llvm::PHINode* resume = llvm::PHINode::Create(phi->getType(), 2, "", old_entry->begin());
      resume->addIncoming(start, tests_);
      resume->addIncoming(
          joined.unsound == builder_.getFalse() ? next : builder_.CreateSelect(joined.unsound, start, next),
          middle_);
      old_phi->setIncomingValueForBlock(old_entry, resume);
    }
  }

  void tag_inner_loops() {
    for (const auto& [loop, old] : llvm::zip(outer_.getLoopsInPreorder(), old_nest_->getLoopsInPreorder())) {
      std::optional<LoopTag> tag = read_tag(*loop);
      if (!tag || !loop->isInnermost()) continue;
      LoopTag remainder = *tag;
      remainder.main = false;
      write_tag(*old, remainder);
      (loop == &outer_ ? tag->width.lanes : tag->outer_iterations) = count_;
      write_tag(*loop, *tag);
      if (form_ == Lockstep::lanes) hint_count(*loop, "isvectorized", 1);
    }
  }

  const LoopSite& site_;
  llvm::DominatorTree& dominators_;
  Nest& nest_;
  llvm::Loop& outer_;
  Lockstep form_;
  unsigned count_;
  bool repeats_last_;
  llvm::IRBuilder<> builder_;
  llvm::BasicBlock* tests_ = outer_.getLoopPreheader();
  llvm::BasicBlock* latch_ = outer_.getLoopLatch();
  llvm::BasicBlock* exit_ = outer_.getExitBlock();
  llvm::BasicBlock* middle_ = nullptr;
  std::vector<llvm::PHINode*> header_phis_;  ///< as written
  llvm::Value* trips_ = nullptr;
  std::vector<llvm::Value*> steps_;
  llvm::Loop* old_nest_ = nullptr;
  llvm::ValueToValueMapTy old_;
};

}  // namespace

bool vectorize_recurrences(const LoopSite& site, llvm::DominatorTree& dominators, unsigned lanes) {
  std::optional<Nest> nest = find_recurrences(site);
  if (nest) LockstepNest(site, dominators, *nest, Lockstep::lanes, lanes).build();
  return nest.has_value();
}

RewriteResult run_in_lockstep(const LoopSite& site, llvm::DominatorTree& dominators, Lockstep form,
                              unsigned count) {
  if (const unsigned done = read_tag(site.loop)->outer_iterations; done != 1)
    return {false, fmt::format("it runs {} outer iterations together already", done)};
  NestSearch found = find_nest(site, form);
  if (!found.nest) return {false, found.obstacle};
  const llvm::DebugLoc start = found.nest->outer->getStartLoc();
  LockstepNest(site, dominators, *found.nest, form, count).build();
  return {true, fmt::format("{} iterations of {} run together", count,
                            start ? fmt::format("the loop at line {}", start.getLine()) : "an outer loop")};
}

}  // namespace portent
