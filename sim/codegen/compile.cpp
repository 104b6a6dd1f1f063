#include "sim/codegen/compile.h"

#include <llvm/IR/Module.h>

#include "isa/program/function_names.h"
#include "models/description/description.h"
#include "sim/codegen/driver/llvm_host.h"
#include "sim/codegen/driver/optimise.h"
#include "sim/codegen/driver/scope.h"
#include "sim/codegen/passes.h"
#include "sim/schedule/modulo/modulo_schedule.h"

namespace portent {

Compiled compile(const SourceModule& source, const CoreDescription& core, const Decisions& decisions,
                 const CompileOptions& options) {
  CompileOptions scope = options;
  if (!scope.function.empty())
    scope.function = resolve_function(scope.function, source.functions, {source.file});
  const std::string name = std::filesystem::path(source.file).filename();
  return run_passes({source, core.target, &core, decisions.in_source(name, true), scope});
}

LoopFacts EmittedLoop::facts() const {
  return {traits,
          width,
          unroll,
          outer_iterations,
          elements_per_iteration,
          instructions,
          spills,
          tail_predicated,
          schedule ? schedule->ii : 0,
          schedule ? schedule->unroll : 1};
}

SourceModule prepare_source(const SourceModule& source, const Target& target,
                            std::span<const std::string> roots, bool keep_numbers) {
  SourceModule prepared = source;
  run_guarded(source.file, [&] {
    const ScopedOptions options(source.llvm_options);
    llvm::LLVMContext context;
    const auto module = parse_module(source.bitcode, source.file, context);
    prepared.partial = drop_unneeded(*module, roots, Sharing::functions_and_variables);
    prepared.simplified = simplify(*module, target);
    prepared.partial |= drop_unneeded(*module, roots, Sharing::variables);
    prepared.bitcode = to_bitcode(*module);
    if (!keep_numbers || !prepared.partial) return;
    const auto whole = parse_module(source.bitcode, source.file, context);
    const Decisions none;
    Compilation compilation{.source = source, .target = target, .decisions = none, .module = whole.get()};
    optimise(compilation);
    for (const OptimisedLoop& loop : compilation.loops)
      prepared.first_loops.emplace(loop.source.function, loop.source.id);
  });
  return prepared;
}

std::string compile_reference(const SourceModule& source, const Target& target) {
  Decisions plain;
  plain.set("vectorize", "off");
  plain.set("unroll", "off");
  // Without `letp`, a fault in making such loops cannot be common to the reference and a variant.
  const BackEndHooks hooks{.options = {"arm-loloops-disable-tailpred"}};
  return run_passes({source, target, nullptr, plain, {.hooks = &hooks}}).object;
}

}  // namespace portent
