#include "sim/codegen/optimise.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>

#include "isa/support/error.h"
#include "sim/codegen/llvm_host.h"
#include "sim/codegen/loop_tag.h"
#include "sim/codegen/rewrite/rewrite.h"

namespace portent {
namespace {

/// Passes the remarks of the vectoriser and the unroller to Steering.
class RemarkListener : public llvm::DiagnosticHandler {
 public:
  explicit RemarkListener(Steering& steering) : steering_(steering) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo& diagnostic) override {
    const auto* remark = llvm::dyn_cast<llvm::DiagnosticInfoIROptimization>(&diagnostic);
    if (remark == nullptr) return DiagnosticHandler::handleDiagnostics(diagnostic);
    const llvm::StringRef pass = remark->getPassName();
    // The vectoriser's remarks on a hinted loop carry no pass name.
    if (pass.empty() || pass == "loop-vectorize" || pass == "loop-unroll") steering_.hear(*remark);
    return true;
  }
  bool isAnyRemarkEnabled() const override { return true; }

 private:
  Steering& steering_;
};

struct EnterLoops : llvm::PassInfoMixin<EnterLoops> {
  Steering& steering;

  llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) const {
    auto& evolution = analyses.getResult<llvm::ScalarEvolutionAnalysis>(function);
    for (llvm::Loop* loop : analyses.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder()) {
      if (loop->isInnermost()) steering.enter(*loop, evolution);
    }
    return llvm::PreservedAnalyses::all();
  }
};

llvm::Function& function_in(const llvm::Any& unit) {
  return *const_cast<llvm::Function*>(llvm::any_cast<const llvm::Function*>(unit));
}

/// LLVM has no extension point between its vectoriser and its unroller; these callbacks touch only metadata.
void attach(Steering& steering, llvm::PassInstrumentationCallbacks& callbacks) {
  callbacks.registerAfterPassCallback(
      [&](llvm::StringRef pass, const llvm::Any& unit, const llvm::PreservedAnalyses&) {
        if (pass == "LoopVectorizePass") steering.after_vectorizer(function_in(unit));
        if (pass == "LoopUnrollPass") steering.after_unroller(function_in(unit));
      });
  callbacks.registerShouldRunOptionalPassCallback([&](llvm::StringRef pass, const llvm::Any& unit) {
    const auto* const* function = llvm::any_cast<const llvm::Function*>(&unit);
    if (function != nullptr && (*function)->hasOptNone()) return false;
    return pass != "SLPVectorizerPass" || steering.allows_block_vectorizer(**function);
  });
}

llvm::PipelineTuningOptions tuning_for(const BuildSettings& settings) {
  llvm::PipelineTuningOptions tuning;
  tuning.LoopVectorization = settings.vectorize_loops;
  tuning.SLPVectorization = settings.vectorize_blocks;
  tuning.LoopUnrolling = tuning.LoopInterleaving = settings.unroll_loops;
  return tuning;
}

llvm::OptimizationLevel level_for(const BuildSettings& settings) {
  using Level = llvm::OptimizationLevel;
  if (settings.size_level != 0) return settings.size_level == 1 ? Level::Os : Level::Oz;
  return std::array{Level::O0, Level::O1, Level::O2, Level::O3}[settings.speed_level];
}

class Optimiser {
 public:
  Optimiser(llvm::Module& module, const Target& target, Steering& steering)
      : module_(module),
        machine_(make_target_machine(module, target)),
        builder_(machine_.get(), tuning_for(read_settings(module)), std::nullopt, &callbacks_) {
    attach(steering, callbacks_);
    builder_.registerVectorizerStartEPCallback(
        [&](llvm::FunctionPassManager& passes, llvm::OptimizationLevel) {
          passes.addPass(EnterLoops{{}, steering});
        });
    builder_.registerModuleAnalyses(modules_);
    builder_.registerCGSCCAnalyses(call_graph_);
    builder_.registerFunctionAnalyses(functions_);
    builder_.registerLoopAnalyses(loops_);
    builder_.crossRegisterProxies(loops_, functions_, call_graph_, modules_);
  }

  void run_default_pipeline() {
    builder_.buildPerModuleDefaultPipeline(level_for(read_settings(module_))).run(module_, modules_);
  }

 private:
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

Optimised optimise(llvm::Module& module, const Target& target, const Decisions& decisions,
                   const CompileOptions& scope) {
  Steering steering(decisions, scope, target);
  const ScopedOptions options(steering.llvm_options());
  llvm::LLVMContext& context = module.getContext();
  context.setDiagnosticHandler(std::make_unique<RemarkListener>(steering));
  Optimised result;
  {
    const ErrorTrap trap(context);
    Optimiser optimiser(module, target, steering);
    optimiser.run_default_pipeline();
    for (llvm::Function& function : module) {
      if (!function.isDeclaration()) steering.choose_main_loops(function);
    }
    trap.rethrow(module.getModuleIdentifier());
  }
  context.setDiagnosticHandler(std::make_unique<llvm::DiagnosticHandler>());
  result.loops = steering.loops();
  return result;
}

}  // namespace portent
