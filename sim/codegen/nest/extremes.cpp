// Each lane keeps its best value and when it found it. The lanes that tie for the best are then told apart by
// that time, so the position, and the sign of a zero, are those that the scalar loop finds.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IntrinsicInst.h>

#include "sim/codegen/nest/lockstep.h"
#include "sim/codegen/nest/recurrences.h"

namespace portent {
namespace {

using llvm::CmpInst;

bool seeks_greatest(CmpInst::Predicate predicate) {
  return CmpInst::isIntPredicate(predicate)
             ? llvm::ICmpInst::isGT(predicate) || llvm::ICmpInst::isGE(predicate)
             : (predicate & CmpInst::FCMP_OGT) != 0;
}

bool feeds_only(const llvm::Value& next, const llvm::PHINode& phi, const llvm::Loop& loop) {
  return llvm::all_of(next.users(), [&](const llvm::User* user) {
    return user == &phi || !loop.contains(llvm::cast<llvm::Instruction>(user));
  });
}

class Extreme final : public LaneRecurrence {
 public:
  bool match(llvm::PHINode& best, const LoopSite& site) {
    const llvm::Loop& loop = site.loop;
    llvm::Value* next = best.getIncomingValueForBlock(loop.getLoopLatch());
    const auto comparing = llvm::find_if(best.users(), llvm::IsaPred<CmpInst>);
    if (comparing == best.user_end() || !best.hasNUses(2) || !llvm::is_contained(best.users(), next) ||
        !feeds_only(*next, best, loop))
      return false;
    compare_ = llvm::cast<CmpInst>(*comparing);
    const bool best_first = compare_->getOperand(0) == &best;
    candidate_ = compare_->getOperand(best_first ? 1 : 0);
    predicate_ = best_first ? compare_->getSwappedPredicate() : compare_->getPredicate();
    phis = {&best};
    if (!llvm::all_of(compare_->users(), [&](llvm::User* user) { return match_update(*user, site); }) ||
        !updates_if_)
      return false;
    if (!*updates_if_) predicate_ = CmpInst::getInversePredicate(predicate_);
    if (!CmpInst::isStrictPredicate(predicate_) && !CmpInst::isNonStrictPredicate(predicate_)) return false;
    // Such a test lets a NaN replace the best so far, and the next value replace the NaN.
    may_restart = CmpInst::isUnordered(predicate_) && !compare_->hasNoNaNs();
    if (llvm::is_contained(compare_->users(), next)) return true;
    const auto* intrinsic = llvm::dyn_cast<llvm::MinMaxIntrinsic>(next);
    return intrinsic != nullptr && llvm::is_contained(intrinsic->args(), candidate_) &&
           intrinsic->getPredicate() == CmpInst::getStrictPredicate(predicate_);
  }

  void prepare(const std::function<llvm::Value*(const llvm::SCEV*)>& expand) override {
    for (Position& position : positions_) {
      position.start = expand(position.counter->getStart());
      position.step = expand(position.counter->getOperand(1));
    }
  }

  std::vector<llvm::Instruction*> separate(const LaneLoop& loop) override {
    llvm::IRBuilder<>& builder = loop.builder;
    if (llvm::isa<llvm::ICmpInst>(compare_)) compare_->dropPoisonGeneratingFlags();
    builder.SetInsertPoint(loop.latch->getTerminator());
    std::vector<llvm::Instruction*> added;
    const auto carry = [&](llvm::Type* type, const std::function<llvm::Value*(llvm::Value*)>& update) {
      llvm::PHINode* phi = llvm::PHINode::Create(type, 2, "", loop.to_do->getIterator());
      auto* next = llvm::cast<llvm::Instruction>(update(phi));
      phi->addIncoming(llvm::Constant::getNullValue(type), loop.entry);
      phi->addIncoming(next, loop.latch);
      added.insert(added.end(), {phi, next});
      return next;
    };
    llvm::Value* now = builder.CreateTrunc(loop.to_do, builder.getInt32Ty());
    found_at_ = carry(now->getType(), [&](llvm::Value* before) {
      return *updates_if_ ? builder.CreateSelect(compare_, now, before)
                          : builder.CreateSelect(compare_, before, now);
    });
    if (!may_restart) return added;
    auto* is_nan = builder.Insert(new llvm::FCmpInst(CmpInst::FCMP_UNO, candidate_, candidate_));
    added.push_back(is_nan);
    saw_nan_ = carry(now->getType(), [&](llvm::Value* before) {
      added.push_back(builder.Insert(new llvm::SExtInst(is_nan, now->getType())));
      return builder.CreateOr(before, added.back());
    });
    return added;
  }

  void join(const LaneLoop& loop, JoinedLanes& joined) override {
    llvm::IRBuilder<>& builder = loop.builder;
    const auto splat = [&](llvm::Value* value) { return builder.CreateVectorSplat(loop.lanes, value); };
    llvm::Value* values = loop.vector_of(phis.front()->getIncomingValueForBlock(loop.latch));
    llvm::Value* found_at = loop.vector_of(found_at_);
    llvm::Value* iterations = builder.CreateAdd(
        builder.CreateSub(splat(builder.CreateTrunc(loop.trips, builder.getInt32Ty())), found_at),
        builder.CreateStepVector(found_at->getType()));
    llvm::Value* best = splat(best_of(values, builder));
    llvm::Value* is_best = builder.CreateCmp(is_float() ? CmpInst::FCMP_OEQ : CmpInst::ICMP_EQ, values, best);
    // The lanes that are out of the running get -1, which loses both ways.
    llvm::Value* running =
        builder.CreateSelect(builder.CreateAnd(is_best, builder.CreateIsNotNull(found_at)), iterations,
                             llvm::Constant::getAllOnesValue(found_at->getType()));
    llvm::Value* winner = CmpInst::isStrictPredicate(predicate_) ? builder.CreateIntMinReduce(running, false)
                                                                 : builder.CreateIntMaxReduce(running, true);
    llvm::Value* none = builder.CreateIsNeg(winner);
    const auto result = [&](llvm::PHINode* phi, llvm::Value* value) {
      joined.results[phi] = builder.CreateSelect(none, phi->getIncomingValueForBlock(loop.entry), value);
    };
    result(phis.front(), builder.CreateExtractElement(values, builder.CreateAnd(winner, loop.lanes - 1)));
    for (const Position& position : positions_)
      result(position.phi, advanced(builder, position.start, position.step, winner));
    if (saw_nan_ == nullptr) return;
    joined.unsound = builder.CreateOr(
        builder.CreateIsNotNull(builder.CreateOrReduce(loop.vector_of(saw_nan_))), joined.unsound);
  }

 private:
  /// An index or a pointer that is recorded with the best value.
  struct Position {
    llvm::PHINode* phi = nullptr;
    const llvm::SCEVAddRecExpr* counter = nullptr;
    llvm::Value* start = nullptr;
    llvm::Value* step = nullptr;
  };

  bool is_float() const { return CmpInst::isFPPredicate(predicate_); }

  llvm::Value* best_of(llvm::Value* values, llvm::IRBuilder<>& builder) const {
    const bool greatest = seeks_greatest(predicate_);
    if (is_float()) return greatest ? builder.CreateFPMaxReduce(values) : builder.CreateFPMinReduce(values);
    return greatest ? builder.CreateIntMaxReduce(values, CmpInst::isSigned(predicate_))
                    : builder.CreateIntMinReduce(values, CmpInst::isSigned(predicate_));
  }

  /// A user of the comparison must choose between a phi's old value and a new one.
  bool match_update(llvm::User& user, const LoopSite& site) {
    const llvm::Loop& loop = site.loop;
    auto* select = llvm::dyn_cast<llvm::SelectInst>(&user);
    if (select == nullptr || select->getCondition() != compare_) return false;
    for (const bool updates_if : {true, false}) {
      auto* phi = llvm::dyn_cast<llvm::PHINode>(select->getOperand(updates_if ? 2 : 1));
      if (phi == nullptr || phi->getParent() != loop.getHeader() ||
          phi->getIncomingValueForBlock(loop.getLoopLatch()) != select)
        continue;
      if (updates_if_.value_or(updates_if) != updates_if) return false;
      updates_if_ = updates_if;
      llvm::Value* value = select->getOperand(updates_if ? 1 : 2);
      if (phi == phis.front()) return value == candidate_;
      const auto* counter = counter_of(*value, site);
      phis.push_back(phi);
      positions_.push_back({phi, counter});
      return counter != nullptr && phi->hasOneUse() && feeds_only(*select, *phi, loop);
    }
    return false;
  }

  CmpInst* compare_ = nullptr;
  llvm::Value* candidate_ = nullptr;
  CmpInst::Predicate predicate_{};  ///< of the candidate and the best, when the candidate replaces it
  std::optional<bool> updates_if_;  ///< what the comparison then gives
  std::vector<Position> positions_;
  llvm::Instruction* found_at_ = nullptr;  ///< LaneLoop::to_do at the last replacement, or 0
  llvm::Instruction* saw_nan_ = nullptr;
};

}  // namespace

std::unique_ptr<LaneRecurrence> match_extreme(llvm::PHINode& phi, const LoopSite& site) {
  auto extreme = std::make_unique<Extreme>();
  return extreme->match(phi, site) ? std::move(extreme) : nullptr;
}

}  // namespace portent
