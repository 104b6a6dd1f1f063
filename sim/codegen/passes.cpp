// The whole compiler after clang's front end, as one list of passes.
#include "sim/codegen/passes.h"

#include <fmt/format.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <algorithm>

#include "isa/program/function_names.h"
#include "isa/support/error.h"
#include "sim/codegen/arch/back_end_facts.h"
#include "sim/codegen/decisions/decision_log.h"
#include "sim/codegen/decisions/decision_table.h"
#include "sim/codegen/driver/llvm_host.h"
#include "sim/codegen/driver/object.h"
#include "sim/codegen/driver/optimise.h"
#include "sim/codegen/driver/scope.h"

namespace portent {
namespace {

void require_chosen_loops(Compilation& compilation) {
  const auto refuse = [&](const std::string& missing) {
    std::vector<std::string> known;
    for (const OptimisedLoop& loop : compilation.loops) {
      if (!loop.in_scope) continue;
      known.push_back(fmt::format("{} ({}, line {})", loop.source.id, source_name(loop.source.function),
                                  loop.source.line));
    }
    return Error({compilation.source.file},
                 fmt::format("there is no loop {}; {}{}", missing,
                             known.empty() ? "no loop is left after optimisation" : "choose from ",
                             fmt::join(known, ", ")));
  };
  if (compilation.options.loop && std::ranges::none_of(compilation.loops, &OptimisedLoop::selected))
    throw refuse(std::to_string(*compilation.options.loop));
  for (const unsigned line : compilation.decisions.lines()) {
    const auto is_there = [&](const OptimisedLoop& loop) {
      return loop.selected && loop.source.line == line;
    };
    if (line != 0 && std::ranges::none_of(compilation.loops, is_there))
      throw refuse(fmt::format("at line {}", line));
  }
}

void drop_other_functions(Compilation& compilation) {
  if (compilation.options.function_only) isolate(*compilation.module, compilation.options.function);
}

void keep_ir(Compilation& compilation) {
  if (!compilation.options.keep_ir) return;
  llvm::raw_string_ostream stream(compilation.result.ir);
  compilation.module->print(stream, nullptr);
}

void generate_machine_code(Compilation& compilation) {
  BackEnd back_end = [&](const BackEndHooks& hooks) {
    return run_back_end(*compilation.module, compilation.target, hooks);
  };
  for (const DecisionInfo* decision : decisions_in_effect_anywhere(compilation.decisions)) {
    if (decision->run_back_end == nullptr) continue;
    back_end = [&compilation, outer = decision->run_back_end, inner = back_end](const BackEndHooks& hooks) {
      return outer(compilation, hooks, inner);
    };
  }
  compilation.code =
      back_end(compilation.options.hooks != nullptr ? *compilation.options.hooks : BackEndHooks{});
}

void describe_source_loops(Compilation& compilation) {
  for (TaggedLoop& tagged : compilation.code.loops) {
    const OptimisedLoop& source = compilation.loops.at(tagged.loop.source.id - 1);
    tagged.loop.elements_per_iteration *= source.written.step;
    tagged.loop.incidental = source.written.incidental;
    tagged.loop.traits = source.traits;
    tagged.loop.traits.interleaved = source.interleave > 1;
    tagged.loop.traits.may_vectorize |= tagged.loop.width != VectorWidth{} || source.may_vectorize;
  }
}

/// After the object is made, so that nothing that is timed depends on it.
void spell_for_gnu_as(Compilation& compilation) {
  std::string& text = compilation.result.assembly;
  text = back_end_facts(compilation.target.architecture).for_gnu_as(text, compilation.target);
}

void log_decisions(Compilation& compilation) { compilation.result.decisions = decision_log(compilation); }

using CompilerPass = void (*)(Compilation&);

/// Beside each are the hooks of DecisionInfo that it calls.
constexpr CompilerPass passes[]{
    optimise,               // LLVM's optimiser: llvm_options, skips_pass, reshape, hint
    rewrite_loops,          // rewrite
    require_chosen_loops,   //
    drop_other_functions,   //
    keep_ir,                //
    generate_machine_code,  // LLVM's back end, with the architecture's workarounds: run_back_end
    describe_source_loops,  //
    assemble_module,        //
    spell_for_gnu_as,       //
    log_decisions,          // read_outcome
};

/// False if a pass refused a loop. That loop was hinted for a rewrite that did not happen, so the source must
/// be compiled again.
bool try_passes(Compilation& compilation, llvm::LLVMContext& context) {
  const auto module = parse_module(compilation.source.bitcode, compilation.source.file, context);
  compilation.module = module.get();
  const std::size_t refusals = compilation.refusals.size();
  return std::ranges::all_of(passes, [&](CompilerPass pass) {
    pass(compilation);
    return compilation.refusals.size() == refusals;
  });
}

}  // namespace

Compiled run_passes(Compilation compilation) {
  run_guarded(compilation.source.file, [&] {
    const ScopedOptions options(compilation.source.llvm_options);
    llvm::LLVMContext context;
    while (!try_passes(compilation, context)) {
      compilation.loops.clear();
      compilation.records.clear();
    }
  });
  return std::move(compilation.result);
}

}  // namespace portent
