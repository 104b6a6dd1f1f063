#include "sim/codegen/hints/loop_hints.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/PatternMatch.h>

#include <algorithm>
#include <bit>
#include <set>

#include "sim/codegen/decisions/decision_log.h"
#include "sim/codegen/driver/scope.h"
#include "sim/codegen/hints/loop_metadata.h"
#include "sim/codegen/hints/loop_tag.h"
#include "sim/codegen/rewrite/rewrite.h"

namespace portent {
namespace {

using namespace llvm::PatternMatch;

constexpr unsigned max_interleave = 16;
/// What a hint overrules: the cost, and a pragma or flag that turns vectorising off.
constexpr llvm::StringLiteral overruled_remarks[]{"VectorizationNotBeneficial",
                                                  "InvalidCost",
                                                  "MissedExplicitlyDisabled",
                                                  "MissedForceOnly",
                                                  "AllDisabled",
                                                  "ScalableVectorizationDisabled"};

/// The step of the counter that the vectoriser gives each loop that it makes.
std::optional<VectorWidth> counter_step(llvm::Loop& loop) {
  for (llvm::PHINode& phi : loop.getHeader()->phis()) {
    llvm::Value* step = nullptr;
    if (!phi.getName().starts_with("index") ||
        !match(phi.getIncomingValueForBlock(loop.getLoopLatch()), m_Add(m_Specific(&phi), m_Value(step)))) {
      continue;
    }
    unsigned lanes = 1;
    std::uint64_t factor = 0;
    for (llvm::Value* rest = nullptr;; step = rest) {
      if (match(step, m_Mul(m_Value(rest), m_ConstantInt(factor)))) {
        lanes *= factor;
      } else if (match(step, m_Shl(m_Value(rest), m_ConstantInt(factor)))) {
        lanes <<= factor;
      } else {
        break;
      }
    }
    if (match(step, m_ConstantInt(factor))) return VectorWidth{lanes * static_cast<unsigned>(factor), false};
    return VectorWidth{lanes, true};
  }
  return std::nullopt;
}

/// A folded tail shows as a lane mask or, on a target without one, as a comparison of a vector of counters.
bool folds_tail(const llvm::Loop& loop) {
  return llvm::any_of(*loop.getHeader(), [](const llvm::Instruction& instruction) {
    const llvm::Value* counters = nullptr;
    return instruction.getName().starts_with("active.lane.mask") ||
           (match(&instruction, m_SpecificICmp(llvm::CmpInst::ICMP_ULE, m_Value(counters), m_Value())) &&
            counters->getName().starts_with("vec.i"));
  });
}

/// The unroller leaves a loop's old metadata on the exits that were its latch, where it would pass for a tag.
void drop_stale_tags(llvm::Function& function) {
  std::set<const llvm::BasicBlock*> latches;
  for_each_tagged_loop(function, [&](llvm::Loop& loop, const LoopTag&) {
    for (const llvm::BasicBlock* block : llvm::predecessors(loop.getHeader())) {
      if (loop.contains(block)) latches.insert(block);
    }
  });
  for (llvm::BasicBlock& block : function) {
    if (!latches.contains(&block) && read_tag(block))
      block.getTerminator()->setMetadata(llvm::LLVMContext::MD_loop, nullptr);
  }
}

std::string first_sentence(llvm::StringRef remark) {
  remark.consume_front("loop not vectorized: ");
  return remark.split('\n').first.split(". ").first.str();
}

/// A factor or a count that the remark names; one that it leaves out is 1.
std::string factor_in(const llvm::DiagnosticInfoIROptimization& remark, llvm::StringRef key) {
  for (const auto& item : remark.getArgs()) {
    if (item.Key == key) return item.Val;
  }
  return "1";
}

}  // namespace

std::vector<std::string> LoopHints::llvm_options() const {
  std::vector<std::string> options;
  for (const unsigned line : compilation_.decisions.lines()) {
    for (const auto& [decision, value] : in_effect(line)) {
      // Otherwise LLVM takes a hint as permission to reassociate floating point.
      if (decision->hint != nullptr) options.emplace_back("hints-allow-reordering=false");
      if (decision->llvm_options != nullptr) llvm::append_range(options, decision->llvm_options(value));
    }
  }
  std::ranges::sort(options);
  options.erase(std::ranges::unique(options).begin(), options.end());
  return options;
}

void LoopHints::enter(llvm::Function& function) {
  written_ = written_loops(function, compilation_.target);
  // The loops of the functions that were left out keep their numbers.
  const auto first = compilation_.source.first_loops.find(function.getName().str());
  if (first != compilation_.source.first_loops.end() && first->second > loops_.size())
    loops_.resize(first->second - 1);
}

void LoopHints::tag(llvm::Loop& loop) {
  const llvm::DebugLoc start = loop.getStartLoc();
  const SourceLoop source{static_cast<unsigned>(loops_.size()) + 1,
                          loop.getHeader()->getParent()->getName().str(), start ? start.getLine() : 0};
  const bool covered = in_scope(*loop.getHeader()->getParent());
  const bool selected = covered && compilation_.options.loop.value_or(source.id) == source.id;
  loops_.push_back({.source = source,
                    .in_scope = covered,
                    .selected = selected,
                    .written = written_.at(loop.getHeader())});
  write_tag(loop, {.source = source.id, .line = source.line, .selected = selected});
}

bool LoopHints::reshape(const LoopSite& site, llvm::AnalysisManager<llvm::Function>& analyses) {
  const LoopTag tag = *read_tag(site.loop);
  bool changed = false;
  for (const auto& [decision, value] : in_effect(tag.line)) {
    if (decision->reshape == nullptr) continue;
    const RewriteResult result = tag.selected ? decision->reshape(value, site, analyses) : RewriteResult();
    changed |= result.applied;
    if (decision->read_outcome != nullptr) continue;
    DecisionRecord& record =
        compilation_.records.try_emplace(decision->name, without_loops(decision->name)).first->second;
    if (tag.selected)
      note(record, loops_[tag.source - 1].source, result.applied, result.applied ? value : "none",
           result.reason);
  }
  return changed;
}

bool LoopHints::hint(const LoopSite& site) {
  llvm::Loop& loop = site.loop;
  const LoopTag tag = *read_tag(loop);
  if (!tag.main) return false;
  OptimisedLoop& source = loops_[tag.source - 1];
  const bool may_interleave = !compilation_.refusals.contains({"interleave", tag.source});
  if (!may_interleave) hint_count(loop, "interleave.count", 1);
  if (!tag.selected) return false;
  source.traits = traits_of(site);
  LoopRequest request;
  for (const auto& [decision, value] : in_effect(tag.line)) {
    if (decision->hint != nullptr && !compilation_.refusals.contains({decision->name, tag.source}))
      decision->hint(value, site, request);
  }
  source.asked_unroll = request.unroll;
  // One that we have widened is not for the vectoriser.
  if (llvm::getBooleanLoopAttribute(&loop, "llvm.loop.isvectorized")) {
    source.may_vectorize = false;
  } else {
    hint_vectorizer(loop, request, may_interleave);
  }
  return request.changed_code;
}

void LoopHints::hint_vectorizer(llvm::Loop& loop, const LoopRequest& request, bool may_interleave) const {
  const auto width = request.width ? request.width : request.rewrite_width;
  const bool scalar = width == VectorWidth{};
  if (width) {
    hint_count(loop, "vectorize.width", width->lanes);
    hint_switch(loop, "vectorize.scalable.enable", width->scalable);
    if (!scalar) hint_switch(loop, "vectorize.enable", true);
  }
  if ((request.unroll || request.rewrite_width) && may_interleave) {
    // A count that the vectoriser cannot interleave by is left to the unroller.
    const unsigned count = request.unroll.value_or(1);
    hint_count(loop, "interleave.count",
               !scalar && std::has_single_bit(count) && count <= max_interleave ? count : 1);
  }
  if (request.predicate_tail && !scalar)
    hint_switch(loop, "vectorize.predicate.enable", *request.predicate_tail);
}

OptimisedLoop* LoopHints::find_loop(const llvm::BasicBlock* block) {
  if (block == nullptr) return nullptr;
  for (const llvm::BasicBlock* latch : llvm::predecessors(block)) {
    if (const auto tag = read_tag(*latch); tag && tag->main && tag->source <= loops_.size())
      return &loops_[tag->source - 1];
  }
  return nullptr;
}

void LoopHints::read_remark(const llvm::DiagnosticInfoIROptimization& remark) {
  const llvm::StringRef name = remark.getRemarkName();
  if (name == "PartialUnrolled")
    unroll_counts_[remark.getCodeRegion()] = std::stoul(factor_in(remark, "UnrollCount"));
  OptimisedLoop* loop = find_loop(remark.getCodeRegion());
  if (loop == nullptr) return;
  if (name == "Vectorized" || name == "Interleaved") {
    const std::string factor = factor_in(remark, "VectorizationFactor");
    llvm::StringRef lanes = factor;
    loop->width.scalable = lanes.consume_front("vscale x ");
    loop->width.lanes = std::stoul(lanes.str());
    loop->interleave = std::stoul(factor_in(remark, "InterleaveCount"));
  } else if (name != "PartialUnrolled" && name != "MissedDetails" && !name.starts_with("Interleaving")) {
    loop->may_vectorize &=
        remark.getPassName() == "loop-unroll" || llvm::is_contained(overruled_remarks, name);
    (remark.getPassName() == "loop-unroll" ? loop->unroller_remarks : loop->vectorizer_remarks)
        .push_back(first_sentence(remark.getMsg()));
  }
}

void LoopHints::after_vectorizer(llvm::Function& function) {
  for_each_tagged_loop(function, [&](llvm::Loop& loop, LoopTag tag) {
    if (!tag.main) return;
    const OptimisedLoop& optimised = loops_[tag.source - 1];
    const llvm::StringRef header = loop.getHeader()->getName();
    const bool was_widened = optimised.width != VectorWidth{} || optimised.interleave > 1;
    const bool is_body = was_widened && header.starts_with("vector.body");
    if (is_body) {
      tag.width = optimised.width;
      tag.unroll = optimised.interleave;
      tag.tail_predicated = folds_tail(loop);
      // LLVM gets this wrong, so the loop is compiled again and the unroller makes the copies.
      if (tag.tail_predicated && tag.width == VectorWidth{})
        compilation_.refusals[{"interleave", tag.source}] =
            "LLVM does not mask the reductions of a scalar loop that it interleaves";
    } else if (was_widened && header.starts_with("vec.epilog.vector.body")) {
      tag.width = counter_step(loop).value_or(VectorWidth{});
    }
    write_tag(loop, tag);
    const bool is_main = is_body || !was_widened;
    if (optimised.asked_unroll) hint_unroll(loop, is_main && tag.unroll == 1 ? *optimised.asked_unroll : 1);
  });
}

void LoopHints::after_unroller(llvm::Function& function) {
  for_each_tagged_loop(function, [&](llvm::Loop& loop, LoopTag tag) {
    const auto found = unroll_counts_.find(loop.getHeader());
    if (found == unroll_counts_.end()) return;
    tag.unroll *= found->second;
    write_tag(loop, tag);
  });
  unroll_counts_.clear();
}

void LoopHints::choose_main_loops(llvm::Function& function) const {
  drop_stale_tags(function);
  std::map<unsigned, unsigned> widest;
  for_each_tagged_loop(function, [&](llvm::Loop&, const LoopTag& tag) {
    if (tag.main)
      widest[tag.source] = std::max(widest[tag.source], elements_per_iteration(tag, compilation_.target));
  });
  for_each_tagged_loop(function, [&](llvm::Loop& loop, LoopTag tag) {
    tag.main = tag.main && elements_per_iteration(tag, compilation_.target) == widest[tag.source];
    if (tag.main) widest[tag.source] = 0;
    write_tag(loop, tag);
  });
}

bool LoopHints::skips(std::string_view pass, const llvm::Function& function) const {
  const auto objects = [&](unsigned line) {
    return llvm::any_of(in_effect(line), [&](const auto& each) {
      return each.first->skips_pass != nullptr && each.first->skips_pass(each.second, pass);
    });
  };
  if (!in_scope(function) || compilation_.decisions.asked.empty()) return false;
  return (!compilation_.options.loop && objects(0)) || llvm::any_of(loops_, [&](const OptimisedLoop& loop) {
           return loop.selected && loop.source.function == function.getName() && objects(loop.source.line);
         });
}

}  // namespace portent
