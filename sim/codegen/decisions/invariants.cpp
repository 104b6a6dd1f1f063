// `invariants`: a loop that loads or stores one address throughout must do so in every iteration while its
// other accesses might overlap that address. `hoist` tests for overlap before the loop, and gives the case
// without any a copy that keeps the value in a register.
#include <fmt/format.h>
#include <llvm/Analysis/LoopAccessAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/LoopVersioning.h>

#include "sim/codegen/decisions/decision_table.h"
#include "sim/codegen/hints/loop_metadata.h"
#include "sim/codegen/hints/loop_tag.h"
#include "sim/codegen/rewrite/rewrite.h"

namespace portent {
namespace {

constexpr unsigned most_overlap_tests = 32;

RewriteResult version_for_hoisting(std::string_view /*value*/, const LoopSite& site,
                                   llvm::FunctionAnalysisManager& analyses) {
  llvm::Loop& loop = site.loop;
  const auto is_invariant = [&](const llvm::Instruction& instruction) {
    const llvm::Value* address = llvm::getLoadStorePointerOperand(&instruction);
    return address != nullptr && loop.isLoopInvariant(address);
  };
  if (llvm::none_of(loop.blocks(),
                    [&](const llvm::BasicBlock* block) { return llvm::any_of(*block, is_invariant); }))
    return {false, "no access keeps one address throughout the loop"};
  if (!loop.isLoopSimplifyForm() || loop.getExitingBlock() == nullptr || loop.getExitBlock() == nullptr ||
      !loop.isSafeToClone())
    return {false, "the loop has no single way in and out"};

  llvm::Function& function = *loop.getHeader()->getParent();
  auto& dominators = analyses.getResult<llvm::DominatorTreeAnalysis>(function);
  llvm::LoopAccessInfoManager& all_accesses = analyses.getResult<llvm::LoopAccessAnalysis>(function);
  all_accesses.clear();
  const llvm::LoopAccessInfo& accesses = all_accesses.getInfo(loop, /*AllowPartial=*/true);
  const auto& tests = accesses.getRuntimePointerChecking()->getChecks();
  if (tests.empty() || accesses.hasConvergentOp())
    return {false, "its accesses have no bounds that could be tested"};
  if (tests.size() > most_overlap_tests)
    return {false,
            fmt::format("it would need {} tests, and the limit is {}", tests.size(), most_overlap_tests)};

  llvm::formLCSSARecursively(loop, dominators, &site.loops, &site.evolution);
  llvm::LoopVersioning versioning(accesses, tests, &loop, &site.loops, &dominators, &site.evolution);
  versioning.versionLoop();
  versioning.annotateLoopWithNoAlias();

  llvm::Loop& fallback = *versioning.getNonVersionedLoop();
  LoopTag tag = *read_tag(loop);
  tag.main = false;
  write_tag(fallback, tag);
  hint_count(fallback, "isvectorized", 1);
  hint_unroll(fallback, 1);
  return {true,
          fmt::format("a copy of the loop runs where its arrays do not overlap (tests: {})", tests.size())};
}

}  // namespace

DecisionInfo invariants_decision() {
  return {
      .name = "invariants",
      .summary = "whether to test for overlap, so that a fixed address can stay in a register",
      .values = {"llvm", "hoist"},
      .reshape = version_for_hoisting,
      .family = MoveFamily::preparation,
      .moves =
          [](const TunedVariant& from) {
            std::vector<Move> moves;
            if (from.loop.traits.has_invariant_accesses) add_moves(moves, "invariants", {"hoist"});
            return moves;
          },
  };
}

}  // namespace portent
