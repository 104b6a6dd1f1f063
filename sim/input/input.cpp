#include "sim/input/input.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include "isa/assemble/compiler.h"
#include "isa/program/function_names.h"
#include "isa/support/file_guard.h"
#include "isa/support/files.h"
#include "sim/codegen/decisions/decision_table.h"
#include "sim/input/input_kinds.h"
#include "sim/input/instructions.h"

namespace portent {
namespace {

/// An option that would be ignored is refused, or the user would believe that it had been obeyed.
void check_options_apply(const Request& request, InputKind kind) {
  const auto refuse_if = [&](bool given, std::string_view option, std::string_view reason) {
    if (given) throw Error({request.input.string()}, fmt::format("{} {}", option, reason));
  };
  refuse_if(kind != InputKind::workload && !is_assembly_text(request.input) &&
                (request.no_alias || request.returns_nothing || !request.reserved.empty()),
            "--reserve, --no-alias or --void", "is for rescheduling assembly");
  refuse_if(kind != InputKind::workload && !request.params.empty(), "--param", "needs a workload (.yaml)");
  for (const std::string& setting : request.settings) {
    refuse_if(kind != InputKind::workload && setting.starts_with("memory"), "--memory",
              "needs a workload (.yaml)");
    refuse_if(kind != InputKind::workload && kind != InputKind::source, "--compiler",
              "needs a source or a workload");
  }
  if (kind != InputKind::workload && kind != InputKind::recording) return;
  constexpr std::string_view loop_mode_only = "is for loop mode; this input is measured as a whole call";
  refuse_if(request.iterations.has_value(), "--iterations", loop_mode_only);
  refuse_if(!request.selection.region.empty(), "--region", loop_mode_only);
  refuse_if(!request.selection.taken.empty(), "--taken", loop_mode_only);
  refuse_if(request.selection.whole, "--whole", loop_mode_only);
  if (kind != InputKind::recording) return;
  constexpr std::string_view recorded = "cannot change a recorded trace";
  refuse_if(request.selection.loop.has_value(), "--loop", recorded);
  refuse_if(!request.selection.function.empty(), "--function", recorded);
  refuse_if(!request.compiler_flags.empty(), "a compiler flag", recorded);
}

}  // namespace

InputKind input_kind(const std::filesystem::path& input) {
  const std::string extension = llvm::StringRef(input.extension().string()).lower();
  if (std::error_code not_a_path; std::filesystem::is_regular_file(input / "workload.yaml", not_a_path))
    return InputKind::workload;
  if (extension == ".yaml" || extension == ".yml") return InputKind::workload;
  if (extension == ".ptrace") return InputKind::recording;
  return is_compilable(input) ? InputKind::source : InputKind::machine_code;
}

std::vector<std::string> users_compiler(const Request& request) {
  Compiler compiler;
  if (std::ranges::any_of(request.compiler_flags, is_pass_plugin)) compiler = {"clang-22"};
  for (llvm::StringRef setting : request.settings) {
    if (setting.consume_front("compiler=")) compiler = parse_compiler(setting.str(), ".");
  }
  return compiler;
}

std::unique_ptr<Input> open_input(const Request& request, const CoreDescription& core) {
  const InputKind kind = input_kind(request.input);
  check_options_apply(request, kind);
  check_triple(request, core.target);
  note_input(request.input);
  if (kind == InputKind::source && users_compiler(request).empty()) return open_source(request, core);
  if (kind == InputKind::workload) return open_workload(request, core);
  if (is_assembly_text(request.input)) return open_assembly_text(request, core);
  return kind == InputKind::recording ? open_recording(request, core) : open_machine_code(request, core);
}

CompileOptions Input::compile_options() const {
  CompileOptions options{.function = chosen_function(), .loop = request_.selection.loop};
  if (!options.function.empty() && source() != nullptr) {
    if (!match_function(options.function, source()->functions, {source()->file}) &&
        did_you_mean(options.function, source()->functions).empty()) {
      throw Error({source()->file}, fmt::format("no function is named '{}'; clang emits none that is static, "
                                                "inline or a template unless it is used",
                                                options.function));
    }
    options.function = resolve_function(options.function, source()->functions, {source()->file});
  }
  return options;
}

void Input::set_effort(const Effort& effort) {
  verifies_ = effort.verify;
  request_.analysis.perturbed = effort.perturbed;
  if (!effort.test_causes)
    request_.analysis = {
        .elements = request_.analysis.elements, .test_causes = false, .perturbed = effort.perturbed};
}

Compiled Input::compile_source(const SourceModule& source, const Decisions& decisions,
                               const CompileOptions& options) const {
  // LLVM opens the files that inline assembly includes.
  const std::string text = read_bytes(source.file);
  std::optional<ReadWatch> includes;
  if (llvm::StringRef(text).contains_insensitive("incbin") ||
      llvm::StringRef(text).contains_insensitive(".include"))
    includes.emplace();
  return compile(source, core_, decisions, options);
}

Compiled Input::generate(const Decisions& decisions, bool keep_ir) const {
  if (assembly_ && keep_ir) throw Error({request_.input.string()}, "assembly has no LLVM IR; write .s or .o");
  if (assembly_ && request_.function_only)
    throw Error({request_.input.string()},
                "--function-only needs C, C++ or LLVM IR; assembly is written as your whole file");
  if (assembly_) return assembly_->compiled(decisions);
  if (source() == nullptr) refuse_decisions();
  check_decisions(decisions);
  CompileOptions options = compile_options();
  options.keep_ir = keep_ir;
  options.function_only = request_.function_only;
  return compile_source(*source(), decisions, options);
}

std::vector<GeneratedFile> Input::generate_files(const Decisions& decisions, bool keep_ir) const {
  return {{request_.input, generate(decisions, keep_ir)}};
}

Compiled Input::compile_variant(const Decisions& decisions) const {
  return compile_source(variant_source(), decisions, compile_options());
}

void Input::prepare_own_source(std::vector<std::string> roots) {
  if (source() == nullptr) refuse_decisions();
  compile_options();  // refuses a function that is not there
  roots_ = std::move(roots);
  // A workload's results name no loop by its number.
  const bool shows_numbers = request_.selection.loop || input_kind(request_.input) == InputKind::source;
  prepared_ = prepare_source(*source(), core_.target, roots_, shows_numbers);
}

void Input::prepare_search(const Decisions& fixed) {
  const std::string function = compile_options().function;
  prepare_own_source(function.empty() ? std::vector<std::string>() : std::vector{function});
  check_decisions(fixed);
  compile_variant(fixed);  // refuses a loop that is not there
  prepare_ranking(nullptr);
}

Probe Input::probe(const Decisions& /*decisions*/, const Screen& /*screen*/) { refuse_decisions(); }

std::optional<ClangRecipe> Input::clang_recipe(const Decisions& decisions) const {
  const Decisions own = decisions.in_source(std::filesystem::path(source()->file).filename().string(), true);
  const auto has_pragma = [](const DecisionInfo* decision) { return decision->pragma != nullptr; };
  if (own.asked.empty() || own.asked.size() != decisions.asked.size() ||
      !std::ranges::all_of(decisions_in_effect_anywhere(own), has_pragma))
    return std::nullopt;
  Compiled wanted = compile_variant(own);
  if (const auto loop = request_.selection.loop)
    std::erase_if(wanted.loops, [&](const EmittedLoop& each) { return each.source.id != *loop; });
  return checked_clang_recipe(*source(), core_.target, own, wanted, roots_);
}

void Input::check_decisions(const Decisions& decisions) const {
  if (assembly_) return assembly_->check(decisions);
  if (source() == nullptr && !decisions.asked.empty()) refuse_decisions();
  for (const auto& [key, value] : decisions.asked) {
    const std::string name = DecisionKey::parse(key).place.source;
    if (!name.empty() && name != std::filesystem::path(source()->file).filename())
      throw Error({request_.input.string()},
                  fmt::format("'{}' names {}, which is not a source of this input", key, name));
  }
}

void Input::refuse_decisions() const {
  if (has_users_compiler()) {
    throw Error({request_.input.string()},
                "decisions and generated code come from Portent's own passes, which another compiler or "
                "-fpass-plugin replaces; leave that out, or weigh flags with 'portent compare'");
  }
  if (is_assembly_text(request_.input)) {
    throw Error({request_.input.string()},
                "this is a disassembler's listing, which can be timed but not rewritten; give the assembly "
                "or the source");
  }
  throw Error({request_.input.string()},
              "decisions need C, C++, LLVM IR or assembly (.s or .S), and this is none of them; "
              "to weigh versions of your own, give them all to 'portent compare'");
}

void describe_generated(Result& result, const Decisions& decisions, const Compiled& compiled,
                        const EmittedLoop* loop) {
  result.with = decisions.asked;
  result.decisions = compiled.decisions;
  GeneratedCode& generated = result.generated.emplace();
  result.code_bytes = compiled.code_bytes;
  if (loop == nullptr) return;
  generated.spills = loop->spills;
  generated.copies = loop->copies;
  generated.elements_per_iteration = loop->elements_per_iteration;
  generated.schedule = loop->schedule;
  result.loop = {loop->source.id, loop->source.line, loop->role == LoopRole::main ? "main" : "remainder"};
}

}  // namespace portent
