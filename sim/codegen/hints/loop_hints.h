#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sim/codegen/decisions/decision_table.h"
#include "sim/codegen/passes.h"

namespace llvm {
class BasicBlock;
class DiagnosticInfoIROptimization;
class Function;
class Loop;
}  // namespace llvm

namespace portent {

struct LoopSite;
struct LoopTag;

/// Runs beside LLVM's optimiser. It tags each source loop, turns what the decisions ask into LLVM's loop
/// metadata, and keeps the tags true as the vectoriser and the unroller change the loops.
class LoopHints {
 public:
  explicit LoopHints(Compilation& compilation) : compilation_(compilation), loops_(compilation.loops) {
    for (const unsigned line : compilation.decisions.lines())
      in_effect_[line] = decisions_in_effect(compilation.decisions.at_line(line));
  }

  std::vector<std::string> llvm_options() const;

  /// Ahead of the vectoriser: this, then each of the next three for every innermost loop.
  void enter(llvm::Function& function);
  void tag(llvm::Loop& loop);
  /// These two return whether they changed any instruction.
  bool reshape(const LoopSite& site, llvm::AnalysisManager<llvm::Function>& analyses);
  bool hint(const LoopSite& site);
  void read_remark(const llvm::DiagnosticInfoIROptimization& remark);
  void after_vectorizer(llvm::Function& function);
  void after_unroller(llvm::Function& function);
  /// Marks, of the loops that came from each source loop, the widest as its main loop.
  void choose_main_loops(llvm::Function& function) const;

  /// Whether a decision keeps that pass from the function.
  bool skips(std::string_view pass, const llvm::Function& function) const;

 private:
  using InEffect = std::vector<std::pair<const DecisionInfo*, std::string>>;

  void hint_vectorizer(llvm::Loop& loop, const LoopRequest& request, bool may_interleave) const;
  const InEffect& in_effect(unsigned line) const {
    return in_effect_.at(in_effect_.contains(line) ? line : 0);
  }
  OptimisedLoop* find_loop(const llvm::BasicBlock* block);

  Compilation& compilation_;
  std::vector<OptimisedLoop>& loops_;
  std::map<unsigned, InEffect> in_effect_;                     ///< by line
  WrittenLoops written_;                                       ///< of the function last entered
  std::map<const llvm::BasicBlock*, unsigned> unroll_counts_;  ///< by header, during one run of the unroller
};

}  // namespace portent
