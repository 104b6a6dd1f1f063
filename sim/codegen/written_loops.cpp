#include "sim/codegen/written_loops.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <algorithm>
#include <optional>
#include <set>

namespace portent {
namespace {

constexpr std::uint64_t longest_step = 1 << 16;

struct Access {
  llvm::Value* pointer = nullptr;
  llvm::Type* moved = nullptr;
};

std::optional<Access> access_of(llvm::Instruction& instruction) {
  if (llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction))
    return Access{pointer, llvm::getLoadStoreType(&instruction)};
  auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (call == nullptr || !call->mayReadOrWriteMemory()) return std::nullopt;
  const auto* pointer =
      llvm::find_if(call->args(), [](llvm::Value* argument) { return argument->getType()->isPointerTy(); });
  if (pointer == call->arg_end()) return std::nullopt;
  llvm::Type* moved = call->getType()->isVoidTy() ? call->getArgOperand(0)->getType() : call->getType();
  if (moved->isStructTy()) moved = moved->getStructElementType(0);
  return moved->isVectorTy() ? std::optional(Access{*pointer, moved}) : std::nullopt;
}

class StepFinder {
 public:
  StepFinder(llvm::Loop& loop, llvm::ScalarEvolution& evolution, unsigned vscale)
      : loop_(loop), evolution_(evolution), vscale_(vscale) {}

  unsigned elements() const {
    std::map<std::uint64_t, std::uint64_t> bytes_by_stride;
    std::optional<std::uint64_t> lanes;
    unsigned widest = 1;
    for (llvm::BasicBlock* block : loop_.blocks()) {
      for (llvm::Instruction& instruction : *block) {
        const std::optional<Access> access = access_of(instruction);
        const std::uint64_t stride = access ? step_of(access->pointer) : 0;
        if (const auto* vector = access ? llvm::dyn_cast<llvm::VectorType>(access->moved) : nullptr;
            vector != nullptr && !loop_.isLoopInvariant(access->pointer)) {
          const llvm::ElementCount count = vector->getElementCount();
          widest = std::max(widest, count.getKnownMinValue() * (count.isScalable() ? vscale_ : 1));
        }
        if (stride == 0) continue;
        const std::uint64_t element =
            block->getDataLayout().getTypeStoreSize(access->moved->getScalarType()).getKnownMinValue();
        bytes_by_stride[stride] += element;
        if (!access->moved->isVectorTy() || element == 0 || stride % element != 0) continue;
        lanes = std::min(lanes.value_or(longest_step), stride / element);
      }
    }
    const std::uint64_t counter = counter_step();
    // Beside vectors, a counter that steps by one counts trips.
    if (lanes) return counter > 1 ? counter : *lanes;
    // Where nothing counts the trips, the data decide the step, as in a string search.
    if (bytes_by_stride.empty())
      return widest == 1 && evolution_.hasLoopInvariantBackedgeTakenCount(&loop_) ? counter : widest;
    // The step down a column says nothing of elements.
    const bool gapless =
        llvm::any_of(bytes_by_stride, [](const auto& stream) { return stream.first <= stream.second; });
    return gapless ? counter : 1;
  }

 private:
  /// The magnitude; 0 if it is not a small constant on this target.
  std::uint64_t magnitude(const llvm::SCEV* value) const {
    if (const auto* constant = llvm::dyn_cast<llvm::SCEVConstant>(value)) {
      const std::uint64_t size = constant->getAPInt().abs().getLimitedValue();
      return size <= longest_step ? size : 0;
    }
    if (llvm::isa<llvm::SCEVVScale>(value)) return vscale_;
    if (!llvm::isa<llvm::SCEVMulExpr, llvm::SCEVIntegralCastExpr>(value)) return 0;
    std::uint64_t product = 1;
    for (const llvm::SCEV* factor : value->operands()) {
      product *= magnitude(factor);
      if (product > longest_step) return 0;
    }
    return product;
  }

  std::uint64_t step_of(llvm::Value* value) const {
    if (!evolution_.isSCEVable(value->getType())) return 0;
    llvm::SmallVector<const llvm::SCEVPredicate*> no_wrapping;
    const auto* moving =
        evolution_.convertSCEVToAddRecWithPredicates(evolution_.getSCEV(value), &loop_, no_wrapping);
    return moving != nullptr && moving->getLoop() == &loop_ ? magnitude(moving->getStepRecurrence(evolution_))
                                                            : 0;
  }

  std::uint64_t counter_step() const {
    std::optional<std::uint64_t> least;
    for (llvm::PHINode& phi : loop_.getHeader()->phis()) {
      const std::uint64_t step = phi.getType()->isIntegerTy() ? step_of(&phi) : 0;
      if (step != 0) least = std::min(least.value_or(step), step);
    }
    return least.value_or(1);
  }

  llvm::Loop& loop_;
  llvm::ScalarEvolution& evolution_;
  unsigned vscale_;
};

/// Its counter or pointer starts where another path left off.
bool resumes(const llvm::Loop& loop, const llvm::Loop& earlier, llvm::ScalarEvolution& evolution,
             const llvm::DominatorTree& dominators) {
  const llvm::BasicBlock* entry = loop.getLoopPredecessor();
  if (entry == nullptr || loop.getParentLoop() != earlier.getParentLoop()) return false;
  return llvm::any_of(loop.getHeader()->phis(), [&](llvm::PHINode& phi) {
    if (!evolution.isSCEVable(phi.getType())) return false;
    const auto* moving = llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(&phi));
    return moving != nullptr && llvm::SCEVExprContains(moving->getStart(), [&](const llvm::SCEV* term) {
             const auto* unknown = llvm::dyn_cast<llvm::SCEVUnknown>(term);
             const auto* merge = unknown ? llvm::dyn_cast<llvm::PHINode>(unknown->getValue()) : nullptr;
             return merge != nullptr && !dominators.dominates(merge, earlier.getHeader());
           });
  });
}

}  // namespace

WrittenLoops written_loops(llvm::Function& function, const Target& target) {
  // Analyses of our own, so that the optimiser's caches are as they would be without us.
  const llvm::TargetLibraryInfoImpl library(function.getParent()->getTargetTriple());
  llvm::TargetLibraryInfo calls(library);
  llvm::AssumptionCache assumptions(function);
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo nest(dominators);
  llvm::ScalarEvolution evolution(function, calls, assumptions, dominators, nest);

  const auto loops = nest.getLoopsInPreorder();
  std::set<const llvm::DILocation*> outer_statements;
  for (const llvm::Loop* loop : loops) {
    if (!loop->isInnermost() && loop->getStartLoc()) outer_statements.insert(loop->getStartLoc().get());
  }
  WrittenLoops written;
  const llvm::Loop* previous = nullptr;
  for (llvm::Loop* loop : loops) {
    if (!loop->isInnermost()) continue;
    WrittenLoop& found = written[loop->getHeader()];
    found = {StepFinder(*loop, evolution, target.vector_bits / 128).elements(),
             outer_statements.contains(loop->getStartLoc().get())};
    if (previous != nullptr && resumes(*loop, *previous, evolution, dominators)) {
      WrittenLoop& before = written[previous->getHeader()];
      before.incidental |= before.step < found.step;
      found.incidental |= found.step < before.step;
    }
    previous = loop;
  }
  return written;
}

}  // namespace portent
