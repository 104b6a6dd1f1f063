#include "sim/codegen/nest/footprints.h"

#include <fmt/format.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "sim/codegen/rewrite/rewrite.h"

namespace portent {
namespace {

using llvm::SCEV;

constexpr unsigned most_conflicts = 32;

std::uint64_t bytes_of(const llvm::Instruction& access) {
  return access.getDataLayout().getTypeStoreSize(llvm::getLoadStoreType(&access)).getFixedValue();
}

/// Moves the bounds outwards by `count` steps of either sign.
void stretch(const SCEV*& lowest, const SCEV*& end, const SCEV* step, const SCEV* count,
             llvm::ScalarEvolution& evolution) {
  const SCEV* zero = evolution.getZero(step->getType());
  count = evolution.getTruncateOrZeroExtend(count, step->getType());
  lowest = evolution.getAddExpr(lowest, evolution.getMulExpr(evolution.getSMinExpr(step, zero), count));
  end = evolution.getAddExpr(end, evolution.getMulExpr(evolution.getSMaxExpr(step, zero), count));
}

NestAccess pattern_of(llvm::Instruction& access, const LoopSite& site) {
  llvm::ScalarEvolution& evolution = site.evolution;
  NestAccess pattern{&access, evolution.getSCEVAtScope(llvm::getLoadStorePointerOperand(&access),
                                                       site.loops.getLoopFor(access.getParent()))};
  const SCEV* offset = evolution.removePointerBase(pattern.address);
  const SCEV* outer_step = evolution.getZero(offset->getType());
  const SCEV* lowest = outer_step;
  const SCEV* end = evolution.getConstant(offset->getType(), bytes_of(access));
  bool bounded = true;
  while (!is_known_before(offset, site)) {
    const auto* moving = llvm::dyn_cast<llvm::SCEVAddRecExpr>(offset);
    if (moving == nullptr || !site.loop.contains(moving->getLoop())) return pattern;
    const SCEV* step = moving->getStepRecurrence(evolution);
    if (!is_known_before(step, site)) return pattern;
    offset = moving->getStart();
    if (moving->getLoop() == &site.loop) {
      outer_step = step;
      continue;
    }
    pattern.inner_steps.push_back(step);
    const SCEV* backedges = evolution.getBackedgeTakenCount(moving->getLoop());
    bounded &= is_known_before(backedges, site);
    if (bounded) stretch(lowest, end, step, backedges, evolution);
  }
  if (!is_known_before(evolution.getPointerBase(pattern.address), site)) return pattern;
  pattern.outer_step = outer_step;
  if (!bounded) return pattern;
  pattern.lowest = evolution.getAddExpr(offset, lowest);
  pattern.end = evolution.getAddExpr(offset, end);
  return pattern;
}

/// The scopes of an inlined function's `restrict` hold within one call, and say nothing across iterations.
bool declares_scopes(const llvm::Loop& loop) {
  return llvm::any_of(loop.blocks(), [](const llvm::BasicBlock* block) {
    return llvm::any_of(*block, llvm::IsaPred<llvm::NoAliasScopeDeclInst>);
  });
}

}  // namespace

bool is_known_before(const SCEV* value, const LoopSite& site) {
  return !llvm::isa<llvm::SCEVCouldNotCompute>(value) && site.evolution.isLoopInvariant(value, &site.loop) &&
         llvm::SCEVExpander(site.evolution, "nest")
             .isSafeToExpandAt(value, site.loop.getLoopPreheader()->getTerminator());
}

bool Footprints::Stream::is_bounded() const {
  return llvm::all_of(members, [](const NestAccess& member) { return member.lowest != nullptr; });
}

bool Footprints::Stream::is_one_address() const {
  return llvm::all_of(members, [&](const NestAccess& member) {
    return member.address == members.front().address &&
           bytes_of(*member.access) == bytes_of(*members.front().access);
  });
}

Footprints::Footprints(const LoopSite& site, const std::vector<llvm::Instruction*>& accesses)
    : outer_(&site.loop) {
  for (llvm::Instruction* access : accesses) {
    NestAccess pattern = pattern_of(*access, site);
    const SCEV* base = site.evolution.getPointerBase(pattern.address);
    const auto known = llvm::find_if(streams_, [&](const Stream& stream) {
      return stream.base == base && stream.step == pattern.outer_step;
    });
    Stream& stream =
        known != streams_.end() ? *known : streams_.emplace_back(Stream{base, pattern.outer_step});
    stream.written |= llvm::isa<llvm::StoreInst>(access);
    stream.members.push_back(std::move(pattern));
  }
  for (const Stream& stream : streams_) {
    if (stream.written && obstacle_.empty()) obstacle_ = check_against_itself(stream, site);
  }
  if (obstacle_.empty()) find_conflicts(site);
}

std::string Footprints::check_against_itself(const Stream& stream, const LoopSite& site) const {
  if (!stream.is_bounded()) return "a store has no bounds that are known before the nest starts";
  if (!stream.step->isZero()) return "";
  // The copies of a block run in the order of their iterations. That is enough if one block makes all the
  // accesses, and never comes back to an address within an outer iteration.
  const NestAccess& first = stream.members.front();
  const llvm::BasicBlock* block = first.access->getParent();
  const unsigned depth = site.loops.getLoopDepth(block) - outer_->getLoopDepth();
  const auto* step =
      first.inner_steps.size() == 1 ? llvm::dyn_cast<llvm::SCEVConstant>(first.inner_steps.front()) : nullptr;
  const bool moves_on = depth == 1 && step != nullptr &&
                        step->getAPInt().abs().uge(bytes_of(*first.access)) &&
                        !site.evolution.isLoopInvariant(first.address, site.loops.getLoopFor(block));
  const auto is_in_block = [&](const NestAccess& member) { return member.access->getParent() == block; };
  return stream.is_one_address() && llvm::all_of(stream.members, is_in_block) && (depth == 0 || moves_on)
             ? ""
             : "an outer iteration uses what the one before it stored";
}

void Footprints::find_conflicts(const LoopSite& site) {
  llvm::BatchAAResults aliases(site.aliases);
  aliases.enableCrossIterationMode();
  const bool scopes_hold = !declares_scopes(*outer_);
  const auto location = [&](const NestAccess& pattern) {
    llvm::AAMDNodes tags = pattern.access->getAAMetadata();
    if (!scopes_hold) tags.Scope = tags.NoAlias = nullptr;
    return llvm::MemoryLocation::getBeforeOrAfter(llvm::getLoadStorePointerOperand(pattern.access), tags);
  };
  const auto may_meet = [&](const Stream& one, const Stream& other) {
    return llvm::any_of(one.members, [&](const NestAccess& first) {
      return llvm::any_of(other.members, [&](const NestAccess& second) {
        return !aliases.isNoAlias(location(first), location(second));
      });
    });
  };
  for (unsigned second = 0; second < streams_.size(); ++second) {
    for (unsigned first = 0; first < second; ++first) {
      const Stream& one = streams_[first];
      const Stream& other = streams_[second];
      if ((!one.written && !other.written) || !may_meet(one, other)) continue;
      if (!one.is_bounded() || !other.is_bounded())
        obstacle_ = "a load may overlap a store, and has no bounds that are known before the nest starts";
      conflicts_.emplace_back(first, second);
    }
  }
  if (conflicts_.size() > most_conflicts)
    obstacle_ = fmt::format("it would need {} tests, and the limit is {}", conflicts_.size(), most_conflicts);
}

const Footprints::Stream& Footprints::stream_of(const llvm::Instruction& access) const {
  return *llvm::find_if(streams_, [&](const Stream& stream) {
    return std::ranges::count(stream.members, &access, &NestAccess::access) != 0;
  });
}

std::vector<llvm::Instruction*> Footprints::accesses() const {
  std::vector<llvm::Instruction*> all;
  for (const Stream& stream : streams_) {
    for (const NestAccess& member : stream.members) all.push_back(member.access);
  }
  return all;
}

bool Footprints::updates_in_place() const {
  return llvm::any_of(streams_, [](const Stream& stream) { return stream.written && stream.step->isZero(); });
}

bool Footprints::can_repeat() const {
  return llvm::none_of(accesses(), [&](const llvm::Instruction* access) {
    return llvm::isa<llvm::LoadInst>(access) && is_written(*access);
  });
}

int Footprints::direction_of(const llvm::Instruction& access) const {
  const auto* step = llvm::dyn_cast_if_present<llvm::SCEVConstant>(stream_of(access).step);
  if (step == nullptr || step->getAPInt().abs() != bytes_of(access)) return 0;
  return step->getAPInt().isNegative() ? -1 : 1;
}

llvm::Value* Footprints::emit_tests(unsigned together, const SCEV* backedges,
                                    llvm::SCEVExpander& expander) const {
  llvm::ScalarEvolution& evolution = *expander.getSE();
  llvm::Instruction* before = outer_->getLoopPreheader()->getTerminator();
  llvm::IRBuilder<> builder(before);
  const auto at_most = [&](const SCEV* low, const SCEV* high) -> llvm::Value* {
    if (const auto known = evolution.evaluatePredicate(llvm::CmpInst::ICMP_ULE, low, high))
      return builder.getInt1(*known);
    llvm::Value* left = expander.expandCodeFor(low, nullptr, before);
    return builder.CreateICmpULE(left, expander.expandCodeFor(high, nullptr, before));
  };
  const auto first_bounds = [&](const Stream& stream) {
    std::pair bounds(stream.members.front().lowest, stream.members.front().end);
    const auto outermost = [&](const SCEV* one, const SCEV* other, bool upwards) {
      if (const auto above = evolution.computeConstantDifference(one, other))
        return above->isNegative() == upwards ? other : one;
      return upwards ? evolution.getSMaxExpr(one, other) : evolution.getSMinExpr(one, other);
    };
    for (const NestAccess& member : stream.members)
      bounds = {outermost(bounds.first, member.lowest, false), outermost(bounds.second, member.end, true)};
    return bounds;
  };
  const auto all_bounds = [&](const Stream& stream) {
    auto [lowest, end] = first_bounds(stream);
    stretch(lowest, end, stream.step, backedges, evolution);
    return std::pair(evolution.getAddExpr(stream.base, lowest), evolution.getAddExpr(stream.base, end));
  };

  llvm::Value* all_apart = builder.getTrue();
  const auto require_either = [&](llvm::Value* one, llvm::Value* other) {
    all_apart = builder.CreateAnd(builder.CreateOr(one, other), all_apart);
  };
  for (const Stream& stream : streams_) {
    if (!stream.written || stream.step->isZero()) continue;
    // Outer iterations take rows, each beyond the last, or columns that fit between two inner steps.
    const SCEV* stride = evolution.getAbsExpr(stream.step, false);
    const auto [lowest, end] = first_bounds(stream);
    llvm::Value* rows = at_most(evolution.getMinusSCEV(end, lowest), stride);
    llvm::Value* columns = builder.getFalse();
    const NestAccess& first = stream.members.front();
    const auto* constant = llvm::dyn_cast<llvm::SCEVConstant>(stride);
    if (stream.is_one_address() && first.inner_steps.size() == 1 && constant != nullptr &&
        constant->getAPInt().uge(bytes_of(*first.access)) && constant->getAPInt().isIntN(16)) {
      columns = at_most(evolution.getConstant(constant->getAPInt() * together),
                        evolution.getAbsExpr(first.inner_steps.front(), false));
    }
    require_either(rows, columns);
  }
  for (const auto& [first, second] : conflicts_) {
    const auto [first_begin, first_end] = all_bounds(streams_[first]);
    const auto [second_begin, second_end] = all_bounds(streams_[second]);
    llvm::Value* below = at_most(first_end, second_begin);
    require_either(below, at_most(second_end, first_begin));
  }
  return all_apart;
}

void Footprints::annotate(const std::vector<std::vector<llvm::Instruction*>>& copies, bool one_each) const {
  llvm::LLVMContext& context = outer_->getHeader()->getContext();
  llvm::MDBuilder metadata(context);
  llvm::MDNode* domain = metadata.createAnonymousAliasScopeDomain();
  std::vector<llvm::Metadata*> scopes;
  std::vector<std::pair<llvm::Instruction*, std::size_t>> members;
  auto next = copies.begin();
  for (const Stream& stream : streams_) {
    const std::size_t first = scopes.size();
    for (std::size_t count = stream.members.size(); count > 0; --count) {
      for (const auto& [index, copy] : llvm::enumerate(*next++)) {
        const std::size_t scope = first + (one_each && stream.written && !stream.step->isZero() ? index : 0);
        if (scope == scopes.size()) scopes.push_back(metadata.createAnonymousAliasScope(domain));
        members.emplace_back(copy, scope);
      }
    }
    // Streams are known to be apart for one run of the nest, and copies for one iteration of its new loop.
    llvm::IRBuilder<> builder(scopes.size() > first + 1 ? &*outer_->getHeader()->getFirstInsertionPt()
                                                        : outer_->getLoopPreheader()->getTerminator());
    for (llvm::Metadata* scope : llvm::drop_begin(scopes, first))
      builder.CreateNoAliasScopeDeclaration(llvm::MDNode::get(context, scope));
  }
  for (const auto& [access, scope] : members) {
    std::vector<llvm::Metadata*> others = scopes;
    std::erase(others, scopes[scope]);
    access->setMetadata(llvm::LLVMContext::MD_alias_scope, llvm::MDNode::get(context, scopes[scope]));
    access->setMetadata(llvm::LLVMContext::MD_noalias, llvm::MDNode::get(context, others));
  }
}

}  // namespace portent
