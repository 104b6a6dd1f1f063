// Integer arithmetic wraps, so these sums may be regrouped. With N lanes, lane l takes every Nth term:
//
//   h = h * c + t    each lane multiplies by c^N, and counts c^(N-1-l) times in the result
//   a += t; b += a   a term is in its lane's b once for every N times that it should be, give or take l
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/PatternMatch.h>

#include "sim/codegen/nest/recurrences.h"
#include "sim/codegen/rewrite/rewrite.h"

namespace portent {
namespace {

class RunningSum final : public LaneRecurrence {
 public:
  bool match(llvm::PHINode& sum, const llvm::Loop& loop) {
    using namespace llvm::PatternMatch;
    if (!sum.getType()->isIntegerTy()) return false;
    llvm::Value* next = sum.getIncomingValueForBlock(loop.getLoopLatch());
    phis = {&sum};
    for (llvm::PHINode& total : loop.getHeader()->phis()) {
      llvm::Value* term = nullptr;
      llvm::Value* update = total.getIncomingValueForBlock(loop.getLoopLatch());
      if (&total == &sum || total_update_ != nullptr || !total.hasOneUse() ||
          !llvm::PatternMatch::match(update, m_c_Add(m_Specific(&total), m_Value(term))) ||
          (term != &sum && term != next))
        continue;
      total_update_ = llvm::cast<llvm::Instruction>(update);
      totals_new_sum_ = term == next;
      phis.push_back(&total);
      if (only_user(*total_update_, loop, true) != &total) return false;
    }
    for (llvm::Instruction* link = only_user(sum, loop, false); link != &sum;
         link = only_user(*link, loop, link == next)) {
      if (link == nullptr) return false;
      if (links_.empty() && llvm::PatternMatch::match(link, m_Mul(m_Specific(&sum), m_ConstantInt()))) {
        factor_ = llvm::cast<llvm::ConstantInt>(link->getOperand(1));
      } else if (link->getOpcode() != llvm::Instruction::Add) {
        return false;
      }
      links_.push_back(link);
    }
    beyond_llvm = factor_ != nullptr || total_update_ != nullptr;
    return !links_.empty() && (factor_ == nullptr || total_update_ == nullptr);
  }

  std::vector<llvm::Instruction*> separate(const LaneLoop& loop) override {
    for (llvm::Instruction* link : links_) link->dropPoisonGeneratingFlags();
    if (total_update_ != nullptr) total_update_->dropPoisonGeneratingFlags();
    if (factor_ != nullptr) links_.front()->setOperand(1, power(loop.lanes));
    for (llvm::PHINode* phi : phis) {
      starts_.push_back(phi->getIncomingValueForBlock(loop.entry));
      phi->setIncomingValueForBlock(loop.entry, llvm::Constant::getNullValue(phi->getType()));
    }
    return {};
  }

  void join(const LaneLoop& loop, JoinedLanes& joined) override {
    llvm::IRBuilder<>& builder = loop.builder;
    llvm::Type* type = phis.front()->getType();
    llvm::Value* sums = loop.vector_of(links_.back());
    const auto weighted = [&](llvm::Value* vector, const std::function<llvm::Constant*(int)>& weight) {
      std::vector<llvm::Constant*> weights(loop.lanes);
      for (unsigned lane = 0; lane < loop.lanes; ++lane) weights[lane] = weight(static_cast<int>(lane));
      return builder.CreateMul(vector, llvm::ConstantVector::get(weights));
    };
    const int last = static_cast<int>(loop.lanes) - 1;
    if (factor_ != nullptr) {
      auto* lanes = llvm::cast<llvm::PHINode>(loop.vector_of(phis.front()));
      lanes->setIncomingValueForBlock(
          loop.entry,
          llvm::IRBuilder<>(loop.entry->getTerminator())
              .CreateInsertElement(llvm::Constant::getNullValue(sums->getType()), starts_.front(), last));
      joined.results[phis.front()] =
          builder.CreateAddReduce(weighted(sums, [&](int lane) { return power(last - lane); }));
      return;
    }
    joined.results[phis.front()] = builder.CreateAdd(starts_.front(), builder.CreateAddReduce(sums));
    if (total_update_ == nullptr) return;
    const auto number = [&](int value) {
      return llvm::ConstantInt::getSigned(type, value, /*ImplicitTrunc=*/true);
    };
    llvm::Value* totals = weighted(loop.vector_of(total_update_), [&](int) { return number(last + 1); });
    llvm::Value* corrections =
        weighted(sums, [&](int lane) { return number((totals_new_sum_ ? 0 : last) - lane); });
    llvm::Value* of_terms = builder.CreateAddReduce(builder.CreateAdd(totals, corrections));
    llvm::Value* done = builder.CreateZExtOrTrunc(builder.CreateSub(loop.trips, loop.left), type);
    joined.results[phis.back()] = builder.CreateAdd(
        builder.CreateAdd(starts_.back(), builder.CreateMul(done, starts_.front())), of_terms);
  }

 private:
  /// Null unless it has just one, beside the total and, if it `may_leave`, what follows the loop.
  llvm::Instruction* only_user(llvm::Instruction& value, const llvm::Loop& loop, bool may_leave) const {
    llvm::Instruction* found = nullptr;
    for (llvm::User* each : value.users()) {
      auto* user = llvm::cast<llvm::Instruction>(each);
      if (user == total_update_ || (may_leave && !loop.contains(user))) continue;
      if (found != nullptr || !loop.contains(user)) return nullptr;
      found = user;
    }
    return found;
  }

  llvm::Constant* power(unsigned exponent) const {
    return llvm::ConstantInt::get(factor_->getType(), llvm::APIntOps::pow(factor_->getValue(), exponent));
  }

  std::vector<llvm::Instruction*> links_;  ///< from the phi to its next value
  llvm::ConstantInt* factor_ = nullptr;
  llvm::Instruction* total_update_ = nullptr;
  bool totals_new_sum_ = false;
  std::vector<llvm::Value*> starts_;
};

}  // namespace

std::unique_ptr<LaneRecurrence> match_running_sum(llvm::PHINode& phi, const LoopSite& site) {
  auto sum = std::make_unique<RunningSum>();
  return sum->match(phi, site.loop) ? std::move(sum) : nullptr;
}

}  // namespace portent
