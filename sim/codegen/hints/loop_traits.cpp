#include "sim/codegen/hints/loop_traits.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>

#include <algorithm>
#include <bit>
#include <set>

#include "sim/codegen/nest/nest.h"
#include "sim/codegen/rewrite/channels.h"
#include "sim/codegen/rewrite/rewrite.h"

namespace portent {

std::optional<std::int64_t> stride_of(const LoopSite& site, llvm::LoadInst& load) {
  const auto* address =
      llvm::dyn_cast<llvm::SCEVAddRecExpr>(site.evolution.getSCEV(load.getPointerOperand()));
  if (address == nullptr || address->getLoop() != &site.loop) return std::nullopt;
  const auto* step = llvm::dyn_cast<llvm::SCEVConstant>(address->getStepRecurrence(site.evolution));
  return step == nullptr ? std::nullopt : std::optional(step->getAPInt().getSExtValue());
}

SourceLoopTraits traits_of(const LoopSite& site) {
  const llvm::Loop& loop = site.loop;
  SourceLoopTraits traits{.has_conditions = loop.getNumBlocks() > 1,
                          .may_jam = find_nest(site, Lockstep::copies).nest.has_value(),
                          .may_vectorize_outer = find_nest(site, Lockstep::lanes).nest.has_value(),
                          .has_neon = site.features.neon,
                          .has_sve = site.features.sve,
                          .has_sve2 = site.features.sve2,
                          .has_lane_masks = site.features.sve || site.features.mve,
                          .may_vectorize = find_recurrences(site).has_value()};
  std::set<unsigned> sizes;
  const auto note_size = [&](llvm::Type* type) {
    if (type->isIntegerTy() || type->isFloatingPointTy())
      sizes.insert(std::bit_ceil(std::clamp(type->getScalarSizeInBits(), 8U, 64U)));
  };
  for (llvm::PHINode& phi : loop.getHeader()->phis()) {
    if (site.evolution.isSCEVable(phi.getType()) &&
        llvm::isa<llvm::SCEVAddRecExpr>(site.evolution.getSCEV(&phi)))
      continue;
    traits.accumulates = true;
    note_size(phi.getType());
  }
  for (llvm::BasicBlock* block : loop.blocks()) {
    for (llvm::Instruction& instruction : *block) {
      traits.has_conditions |=
          llvm::isa<llvm::SelectInst>(instruction) && !instruction.getType()->isVectorTy();
      // Arithmetic on widened data sets the width too, but indices do not.
      if (llvm::isa<llvm::CastInst>(instruction) && instruction.getType()->getScalarSizeInBits() <= 32)
        note_size(instruction.getType());
      const llvm::Value* address = llvm::getLoadStorePointerOperand(&instruction);
      if (address == nullptr) continue;
      traits.has_invariant_accesses |= loop.isLoopInvariant(address);
      note_size(llvm::getLoadStoreType(&instruction));
      auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
      if (load != nullptr && (load->getType()->isIntegerTy(8) || load->getType()->isIntegerTy(16)))
        traits.has_channels |=
            stride_of(site, *load) == channel_count * load->getType()->getIntegerBitWidth() / 8;
    }
  }
  if (sizes.empty()) return traits;
  traits.narrowest_bits = *sizes.begin();
  traits.widest_bits = *sizes.rbegin();
  return traits;
}

}  // namespace portent
