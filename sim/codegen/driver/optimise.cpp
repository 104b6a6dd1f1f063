#include "sim/codegen/driver/optimise.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>

#include <functional>
#include <memory>

#include "isa/support/error.h"
#include "isa/support/llvm_guard.h"
#include "sim/codegen/decisions/decision_log.h"
#include "sim/codegen/driver/build_settings.h"
#include "sim/codegen/driver/llvm_host.h"
#include "sim/codegen/driver/scope.h"
#include "sim/codegen/hints/loop_hints.h"
#include "sim/codegen/hints/loop_tag.h"
#include "sim/codegen/rewrite/rewrite.h"

namespace portent {
namespace {

/// Passes the remarks of the vectoriser and the unroller to LoopHints.
class RemarkListener : public llvm::DiagnosticHandler {
 public:
  explicit RemarkListener(LoopHints& hints) : hints_(hints) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo& diagnostic) override {
    const auto* remark = llvm::dyn_cast<llvm::DiagnosticInfoIROptimization>(&diagnostic);
    if (remark == nullptr) return DiagnosticHandler::handleDiagnostics(diagnostic);
    const llvm::StringRef pass = remark->getPassName();
    // The vectoriser's remarks on a hinted loop carry no pass name.
    if (pass.empty() || pass == "loop-vectorize" || pass == "loop-unroll") hints_.read_remark(*remark);
    return true;
  }
  bool isAnyRemarkEnabled() const override { return true; }

 private:
  LoopHints& hints_;
};

LoopSite site_of(llvm::Loop& loop, llvm::FunctionAnalysisManager& analyses,
                 const llvm::TargetMachine& machine) {
  llvm::Function& function = *loop.getHeader()->getParent();
  const auto has = [&](llvm::Triple::ArchType architecture, llvm::StringRef feature) {
    return machine.getTargetTriple().getArch() == architecture &&
           machine.getSubtargetImpl(function)->checkFeatures(feature);
  };
  return {loop,
          analyses.getResult<llvm::LoopAnalysis>(function),
          analyses.getResult<llvm::ScalarEvolutionAnalysis>(function),
          analyses.getResult<llvm::AAManager>(function),
          {.neon = has(llvm::Triple::aarch64, "+neon"),
           .sve = has(llvm::Triple::aarch64, "+sve"),
           .sve2 = has(llvm::Triple::aarch64, "+sve2"),
           .mve = has(llvm::Triple::thumb, "+mve")}};
}

struct MarkScope : llvm::PassInfoMixin<MarkScope> {
  const std::string& symbol;

  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& /*analyses*/) const {
    mark_scope(module, symbol);
    return llvm::PreservedAnalyses::all();
  }
};

struct EnterLoops : llvm::PassInfoMixin<EnterLoops> {
  LoopHints& hints;
  const llvm::TargetMachine& machine;
  llvm::PassBuilder& builder;

  llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) const {
    hints.enter(function);
    const auto innermost = [&] {
      auto loops = analyses.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder();
      llvm::erase_if(loops, [](const llvm::Loop* loop) { return !loop->isInnermost(); });
      return loops;
    };
    bool changed = false;
    for (llvm::Loop* loop : innermost()) hints.tag(*loop);
    for (llvm::Loop* loop : innermost())
      changed |= hints.reshape(site_of(*loop, analyses, machine), analyses);
    if (changed) {
      analyses.invalidate(function, llvm::PreservedAnalyses::none());
      llvm::FunctionPassManager passes;
      llvm::cantFail(builder.parsePassPipeline(
          passes, "adce,early-cse<memssa>,dse,loop-mssa(licm),early-cse<memssa>,loop-simplify"));
      passes.run(function, analyses);
    }
    for (llvm::Loop* loop : innermost()) changed |= hints.hint(site_of(*loop, analyses, machine));
    return changed ? llvm::PreservedAnalyses::none() : llvm::PreservedAnalyses::all();
  }
};

llvm::Function& function_in(const llvm::Any& unit) {
  return *const_cast<llvm::Function*>(llvm::any_cast<const llvm::Function*>(unit));
}

/// LLVM has no extension point between its vectoriser and its unroller; these callbacks touch only metadata.
void attach(LoopHints& hints, llvm::PassInstrumentationCallbacks& callbacks) {
  callbacks.registerAfterPassCallback(
      [&](llvm::StringRef pass, const llvm::Any& unit, const llvm::PreservedAnalyses&) {
        if (pass == "LoopVectorizePass") hints.after_vectorizer(function_in(unit));
        if (pass == "LoopUnrollPass") hints.after_unroller(function_in(unit));
      });
  callbacks.registerShouldRunOptionalPassCallback([&](llvm::StringRef pass, const llvm::Any& unit) {
    const auto* const* function = llvm::any_cast<const llvm::Function*>(&unit);
    return function == nullptr || !hints.skips(pass, **function);
  });
}

/// Keeps passes from `optnone` functions, and gives each a time limit.
void limit_each_pass(llvm::PassInstrumentationCallbacks& callbacks) {
  callbacks.registerShouldRunOptionalPassCallback([](llvm::StringRef, const llvm::Any& unit) {
    const auto* const* function = llvm::any_cast<const llvm::Function*>(&unit);
    return function == nullptr || !(*function)->hasOptNone();
  });
  callbacks.registerBeforeNonSkippedPassCallback([](llvm::StringRef pass, const llvm::Any& unit) {
    if (const auto* const* function = llvm::any_cast<const llvm::Function*>(&unit)) {
      limit_llvm_step(pass_time_limit(**function), pass);
    } else if (llvm::any_cast<const llvm::Loop*>(&unit) == nullptr) {  // loop passes share their function's
      end_llvm_step();
    }
  });
}

bool holds_vectors(const llvm::Loop& loop) {
  return llvm::any_of(loop.blocks(), [](const llvm::BasicBlock* block) {
    return llvm::any_of(
        *block, [](const llvm::Instruction& instruction) { return instruction.getType()->isVectorTy(); });
  });
}

RewriteResult attempt(const DecisionInfo& decision, std::string_view value, const LoopSite& site,
                      const OptimisedLoop& optimised) {
  if (!site.loop.isLoopSimplifyForm()) return {false, "the loop has no single entry"};
  RewriteResult result = decision.rewrite(value, site);
  if (!result.applied && !holds_vectors(site.loop)) {
    result.reason += "; it is not vectorised";
    if (!optimised.vectorizer_remarks.empty()) result.reason += ": " + optimised.vectorizer_remarks.front();
  }
  return result;
}

class Optimiser {
 public:
  Optimiser(llvm::Module& module, const Target& target)
      : module_(module),
        machine_(make_target_machine(module_, target)),
        builder_(machine_.get(), BuildSettings(module_).tuning(), std::nullopt, &callbacks_) {
    limit_each_pass(callbacks_);
    functions_.registerPass([&] {
      return llvm::TargetLibraryAnalysis(
          llvm::TargetLibraryInfoImpl(module_.getTargetTriple(), machine_->Options.VecLib));
    });
    builder_.registerModuleAnalyses(modules_);
    builder_.registerCGSCCAnalyses(call_graph_);
    builder_.registerFunctionAnalyses(functions_);
    builder_.registerLoopAnalyses(loops_);
    builder_.crossRegisterProxies(loops_, functions_, call_graph_, modules_);
  }

  void run_simplification() {
    llvm::ModulePassManager passes;
    llvm::cantFail(
        builder_.parsePassPipeline(passes, "memprof-remove-attributes,annotation2metadata,forceattrs"));
    passes.addPass(builder_.buildModuleSimplificationPipeline(BuildSettings(module_).level(),
                                                              llvm::ThinOrFullLTOPhase::None));
    passes.run(module_, modules_);
  }

  void run_default_pipeline(const Compilation& compilation, LoopHints& hints) {
    attach(hints, callbacks_);
    // After inlining, so that only the calls that remain widen the scope.
    builder_.registerOptimizerEarlyEPCallback(
        [&](llvm::ModulePassManager& passes, llvm::OptimizationLevel, llvm::ThinOrFullLTOPhase) {
          passes.addPass(MarkScope{{}, compilation.options.function});
        });
    builder_.registerVectorizerStartEPCallback(
        [&](llvm::FunctionPassManager& passes, llvm::OptimizationLevel) {
          passes.addPass(llvm::LoopSimplifyPass());
          passes.addPass(EnterLoops{{}, hints, *machine_, builder_});
        });
    const llvm::OptimizationLevel level = BuildSettings(module_).level();
    (compilation.source.simplified
         ? builder_.buildModuleOptimizationPipeline(level, llvm::ThinOrFullLTOPhase::None)
         : builder_.buildPerModuleDefaultPipeline(level))
        .run(module_, modules_);
  }

  DecisionRecord rewrite(Compilation& compilation, const DecisionInfo& decision) {
    auto& refusals = compilation.refusals;
    DecisionRecord record = without_loops(decision.name);
    const auto is_due = [&](const llvm::Loop* loop) {
      const auto tag = read_tag(*loop);
      return tag && tag->is_selected_main() && loop->isInnermost() &&
             !refusals.contains({decision.name, tag->source}) &&
             !compilation.decisions.at_line(tag->line).is_default(decision.name);
    };
    for (llvm::Function& function : module_) {
      if (function.isDeclaration() || llvm::none_of(loops_of(function), is_due)) continue;
      run_named_passes("loop-simplify", function);
      for (llvm::Loop* loop : loops_of(function)) {
        if (!is_due(loop)) continue;
        const OptimisedLoop& source = compilation.loops[read_tag(*loop)->source - 1];
        const std::string value = compilation.decisions.at_line(source.source.line).value(decision.name);
        const RewriteResult result = attempt(decision, value, site_of(*loop, functions_, *machine_), source);
        if (result.applied) {
          note(record, source.source, true, value, result.reason);
        } else {
          refusals[{decision.name, source.source.id}] = result.reason;
        }
      }
      functions_.invalidate(function, llvm::PreservedAnalyses::none());
      run_named_passes("instsimplify,adce,early-cse", function);
      check(!llvm::verifyFunction(function), "a rewrite leaves valid IR");
    }
    for (const auto& [key, reason] : refusals) {
      if (key.first == decision.name)
        note(record, compilation.loops[key.second - 1].source, false, "none", reason);
    }
    return record;
  }

 private:
  llvm::SmallVector<llvm::Loop*, 4> loops_of(llvm::Function& function) {
    return functions_.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder();
  }

  void run_named_passes(llvm::StringRef names, llvm::Function& function) {
    llvm::FunctionPassManager passes;
    llvm::cantFail(builder_.parsePassPipeline(passes, names));
    passes.run(function, functions_);
  }

  llvm::Module& module_;
  std::unique_ptr<llvm::TargetMachine> machine_;
  llvm::PassInstrumentationCallbacks callbacks_;
  llvm::PassBuilder builder_;
  llvm::LoopAnalysisManager loops_;
  llvm::FunctionAnalysisManager functions_;
  llvm::CGSCCAnalysisManager call_graph_;
  llvm::ModuleAnalysisManager modules_;
};

}  // namespace

bool simplify(llvm::Module& module, const Target& target) {
  if (BuildSettings(module).level() == llvm::OptimizationLevel::O0) return false;
  const ErrorTrap trap(module.getContext());
  Optimiser(module, target).run_simplification();
  end_llvm_step();
  trap.rethrow(module.getModuleIdentifier());
  return true;
}

void optimise(Compilation& compilation) {
  llvm::Module& module = *compilation.module;
  LoopHints hints(compilation);
  const ScopedOptions options(hints.llvm_options());
  module.getContext().setDiagnosticHandler(std::make_unique<RemarkListener>(hints));
  {
    const ErrorTrap trap(module.getContext());
    Optimiser(module, compilation.target).run_default_pipeline(compilation, hints);
    end_llvm_step();
    trap.rethrow(module.getModuleIdentifier());
  }
  module.getContext().setDiagnosticHandler(std::make_unique<llvm::DiagnosticHandler>());
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) hints.choose_main_loops(function);
  }
}

void rewrite_loops(Compilation& compilation) {
  for (const DecisionInfo* decision : decisions_in_effect_anywhere(compilation.decisions)) {
    if (decision->rewrite != nullptr)
      compilation.records[decision->name] =
          Optimiser(*compilation.module, compilation.target).rewrite(compilation, *decision);
  }
  end_llvm_step();
}

}  // namespace portent
