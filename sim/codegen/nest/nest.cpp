#include "sim/codegen/nest/nest.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IntrinsicInst.h>

#include "sim/codegen/hints/loop_tag.h"
#include "sim/codegen/rewrite/rewrite.h"

namespace portent {
namespace {

constexpr unsigned largest_nest = 2000;

using Instructions = llvm::SetVector<llvm::Instruction*>;

/// The seeds, and all in the loop that depends on them.
Instructions dependents_of(Instructions found, const llvm::Loop& loop) {
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (llvm::User* user : found[next]->users()) {
      if (auto* instruction = llvm::cast<llvm::Instruction>(user); loop.contains(instruction))
        found.insert(instruction);
    }
  }
  return found;
}

/// Whether the chain does nothing but combine terms with the phi, by one operation whose order is free.
bool is_reduction(llvm::PHINode& phi, const Instructions& chain, const llvm::Loop& loop) {
  const auto in_chain = [&](llvm::Value* value) {
    return chain.contains(llvm::dyn_cast<llvm::Instruction>(value));
  };
  llvm::Value* total = phi.getIncomingValueForBlock(loop.getLoopLatch());
  const llvm::Instruction* model = nullptr;
  return in_chain(total) && llvm::all_of(chain, [&](llvm::Instruction* link) {
           if (link != total && !llvm::all_of(link->users(), in_chain)) return false;
           if (llvm::isa<llvm::PHINode>(link))
             return link == &phi || llvm::all_of(link->operand_values(), in_chain);
           if (model == nullptr) model = link;
           return link->isAssociative() && link->isCommutative() && link->isSameOperationAs(model) &&
                  (!llvm::isa<llvm::CallInst>(link) || link->getOperand(2) == model->getOperand(2)) &&
                  in_chain(link->getOperand(0)) != in_chain(link->getOperand(1));
         });
}

bool is_plain_access(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction) && !instruction.isVolatile() &&
         !instruction.isAtomic() && !llvm::getLoadStoreType(&instruction)->isScalableTy();
}

bool is_pure(const llvm::Instruction& instruction) {
  if (instruction.isTerminator()) return llvm::isa<llvm::BranchInst, llvm::SwitchInst>(instruction);
  return llvm::isa<llvm::NoAliasScopeDeclInst, llvm::AssumeInst>(instruction) ||
         (!instruction.mayReadOrWriteMemory() && !instruction.mayHaveSideEffects() &&
          !llvm::isa<llvm::AllocaInst>(instruction));
}

std::string check_shape(const LoopSite& site, std::vector<llvm::Instruction*>& accesses) {
  const llvm::Loop& outer = site.loop;
  if (!outer.isLoopSimplifyForm() || outer.getExitingBlock() != outer.getLoopLatch() ||
      !llvm::isa<llvm::BranchInst>(outer.getLoopLatch()->getTerminator()) ||
      site.loops.getLoopFor(outer.getLoopLatch()) != &outer || !outer.isSafeToClone())
    return "the outer loop has no single way in and out";
  if (!is_known_before(site.evolution.getBackedgeTakenCount(&outer), site))
    return "the outer loop's trip count is not known before it starts";
  std::size_t size = 0;
  for (llvm::BasicBlock* block : outer.blocks()) {
    if (const auto tag = read_tag(*block); tag && (!tag->main || tag->outer_iterations != 1))
      return "the outer loop holds a loop that has been copied already";
    size += block->size();
    if (size > largest_nest) return "the outer loop is too long to copy";
    for (llvm::Instruction& instruction : *block) {
      if (is_plain_access(instruction)) {
        accesses.push_back(&instruction);
      } else if (!is_pure(instruction)) {
        return "the outer loop holds a call, or an access that must keep its order";
      }
    }
  }
  return "";
}

std::string classify_phis(const LoopSite& site, Nest& nest) {
  const llvm::Loop& outer = site.loop;
  for (llvm::PHINode& phi : outer.getHeader()->phis()) {
    if (const llvm::SCEVAddRecExpr* counter = counter_of(phi, site)) {
      nest.inductions.push_back({&phi, counter->getOperand(1)});
      continue;
    }
    if (outer.isInnermost()) {
      nest.carried.push_back(&phi);
      continue;
    }
    Instructions chain;
    chain.insert(&phi);
    chain = dependents_of(std::move(chain), outer);
    if (is_reduction(phi, chain, outer)) {
      nest.reductions.insert(chain.begin(), chain.end());
      continue;
    }
    for (const llvm::User* user : phi.users()) {
      const auto* instruction = llvm::cast<llvm::Instruction>(user);
      if (outer.contains(instruction) &&
          (instruction->getParent() != outer.getLoopLatch() || llvm::isa<llvm::PHINode>(instruction)))
        return "an outer iteration starts from a result of the one before it";
    }
    nest.carried.push_back(&phi);
  }
  return "";
}

void find_varying(Nest& nest, llvm::ScalarEvolution& evolution) {
  Instructions seeds(nest.carried.begin(), nest.carried.end());
  for (const Nest::Induction& induction : nest.inductions) seeds.insert(induction.phi);
  for (llvm::Instruction* access : nest.memory.accesses()) {
    if (nest.memory.is_written(*access)) seeds.insert(access);
  }
  for (llvm::Instruction* instruction : dependents_of(std::move(seeds), *nest.outer)) {
    if (!nest.reductions.contains(instruction)) nest.varying.insert(instruction);
    if (llvm::isa<llvm::PHINode>(instruction) && evolution.isSCEVable(instruction->getType()) &&
        llvm::isa<llvm::SCEVAddRecExpr>(evolution.getSCEV(instruction)))
      nest.counters.insert(instruction);
  }
}

/// A loop from `p` to `p + n` tests a pointer that varies, but ends at the same time in every outer
/// iteration.
bool branches_alike(const LoopSite& site, const Nest& nest) {
  return llvm::all_of(site.loop.blocks(), [&](llvm::BasicBlock* block) {
    if (!nest.varying.contains(block->getTerminator()) || block == site.loop.getLoopLatch()) return true;
    const llvm::Loop* inner = site.loops.getLoopFor(block);
    return inner->getExitingBlock() == block && llvm::isa<llvm::BranchInst>(block->getTerminator()) &&
           site.evolution.hasLoopInvariantBackedgeTakenCount(inner) &&
           site.evolution.isLoopInvariant(site.evolution.getBackedgeTakenCount(inner), &site.loop);
  });
}

/// Takes the phis of each out of Nest::carried. A plain sum comes last, as it may be the total of another.
void match_recurrences(const LoopSite& site, Nest& nest) {
  for (const bool is_last : {false, true}) {
    for (llvm::PHINode* phi : std::vector(nest.carried)) {
      if (!llvm::is_contained(nest.carried, phi) || !can_be_lane(phi->getType())) continue;
      std::unique_ptr<LaneRecurrence> found = match_extreme(*phi, site);
      if (!found) found = match_running_sum(*phi, site);
      if (!found || (!found->beyond_llvm && !is_last) || (found->may_restart && !nest.memory.can_repeat()))
        continue;
      const auto is_free = [&](llvm::PHINode* own) { return llvm::is_contained(nest.carried, own); };
      if (!llvm::all_of(found->phis, is_free)) continue;
      for (llvm::PHINode* own : found->phis) std::erase(nest.carried, own);
      nest.recurrences.push_back(std::move(found));
    }
  }
}

std::string check_for_lanes(const Nest& nest) {
  if (!nest.carried.empty() || !nest.reductions.empty() || nest.memory.updates_in_place())
    return "an outer iteration adds to a result of the one before it";
  const auto is_vector = [](const llvm::Instruction* value) { return value->getType()->isVectorTy(); };
  if (llvm::any_of(nest.varying, is_vector)) return "the nest holds vectors already";
  const auto is_contiguous = [&](const llvm::Instruction* access) {
    return nest.memory.direction_of(*access) != 0;
  };
  return llvm::any_of(nest.memory.accesses(), is_contiguous)
             ? ""
             : "no access moves by one element in each outer iteration";
}

NestSearch examine(const LoopSite& site, Lockstep form) {
  std::vector<llvm::Instruction*> accesses;
  std::string obstacle = check_shape(site, accesses);
  if (!obstacle.empty()) return {.obstacle = obstacle};
  Nest nest{&site.loop, site.evolution.getBackedgeTakenCount(&site.loop), Footprints(site, accesses)};
  obstacle = classify_phis(site, nest);
  if (!obstacle.empty()) return {.obstacle = obstacle};
  find_varying(nest, site.evolution);
  if (!branches_alike(site, nest))
    return {.obstacle = "a branch or an inner trip count differs from one outer iteration to the next"};
  obstacle = nest.memory.obstacle();
  if (obstacle.empty() && site.loop.isInnermost()) match_recurrences(site, nest);
  if (obstacle.empty() && form == Lockstep::lanes) obstacle = check_for_lanes(nest);
  return obstacle.empty() ? NestSearch{std::move(nest)} : NestSearch{.obstacle = obstacle};
}

}  // namespace

const llvm::SCEVAddRecExpr* counter_of(llvm::Value& value, const LoopSite& site) {
  if (!site.evolution.isSCEVable(value.getType())) return nullptr;
  const auto* counter = llvm::dyn_cast<llvm::SCEVAddRecExpr>(site.evolution.getSCEV(&value));
  const auto is_known = [&](const llvm::SCEV* part) { return is_known_before(part, site); };
  return counter != nullptr && counter->getLoop() == &site.loop && counter->isAffine() &&
                 llvm::all_of(counter->operands(), is_known)
             ? counter
             : nullptr;
}

std::optional<Nest> find_recurrences(const LoopSite& site) {
  std::optional<Nest> nest = examine(site, Lockstep::lanes).nest;
  const auto is_beyond_llvm = [](const auto& recurrence) { return recurrence->beyond_llvm; };
  return nest && llvm::any_of(nest->recurrences, is_beyond_llvm) ? std::move(nest) : std::nullopt;
}

NestSearch find_nest(const LoopSite& site, Lockstep form) {
  std::string obstacle;
  for (llvm::Loop* outer = site.loop.getParentLoop(); outer != nullptr; outer = outer->getParentLoop()) {
    NestSearch found = examine({*outer, site.loops, site.evolution, site.aliases, site.features}, form);
    if (found.nest) return found;
    if (obstacle.empty()) obstacle = found.obstacle;
  }
  return {.obstacle = obstacle.empty() ? "it is not inside another loop" : obstacle};
}

}  // namespace portent
