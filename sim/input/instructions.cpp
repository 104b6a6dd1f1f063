#include "sim/input/instructions.h"

#include <fmt/format.h>
#include <llvm/TargetParser/Triple.h>
#include <spdlog/spdlog.h>

#include <utility>

#include "isa/assemble/compiler.h"
#include "isa/program/function_names.h"
#include "sim/input/workload_input.h"

namespace portent {
namespace {

Program program_of(const Request& request, const CoreDescription& core, const Decisions& decisions) {
  const InputKind kind = input_kind(request.input);
  if (kind == InputKind::recording)
    throw Error({request.input.string()}, "'portent run' lists a trace's instructions");
  const bool built_outside =
      kind == InputKind::machine_code || (kind == InputKind::source && !users_compiler(request).empty());
  if (built_outside && decisions.asked.empty()) {
    std::vector<Program> members = programs_of(request, core.target);
    for (Program& member : std::span(members).subspan(1)) {
      std::ranges::move(member.instructions, std::back_inserter(members[0].instructions));
      std::ranges::move(member.symbols, std::back_inserter(members[0].symbols));
    }
    return std::move(members[0]);
  }
  const auto input = open_input(request, core);
  input->check_decisions(decisions);
  const auto* workload = dynamic_cast<const WorkloadInput*>(input.get());
  if (input->assembly() != nullptr && !decisions.asked.empty())
    return read_object(input->generate(decisions, false).object, input->assembly()->source().path,
                       core.target);
  if (workload != nullptr && input->source() == nullptr) {
    if (is_compilable(workload->defining_source()) || workload->defining_source().extension() == ".a")
      return read_object(*workload->build({}).inputs.objects.front().object, workload->defining_source(),
                         core.target);
    return load_program(workload->defining_source(), core.target, workload->workload().flags);
  }
  return read_object(input->generate(decisions, false).object, input->source()->file, core.target);
}

/// With no other function, the code stays to be refused.
void leave_out_foreign_code(Program& program) {
  std::map<std::string, std::string> left_out = functions_beyond(program.instructions, program.target);
  for (const Instruction& instruction : program.instructions) {
    if (!instruction.view.opcode.empty() || left_out.contains(instruction.function)) continue;
    left_out[instruction.function] =
        fmt::format("{}: {} is left out: {}", to_string(instruction.location),
                    instruction.function.empty() ? "what lies outside functions"
                                                 : "'" + source_name(instruction.function) + "'",
                    explain_undecoded(instruction, program.target));
  }
  const auto is_left_out = [&](const Instruction& instruction) {
    return left_out.contains(instruction.function);
  };
  if (std::ranges::all_of(program.instructions, is_left_out)) return;
  std::erase_if(program.instructions, is_left_out);
  for (const auto& [function, warning] : left_out) spdlog::warn("{}", warning);
}

}  // namespace

std::vector<Instruction> instructions_of(const Request& request, const CoreDescription& core,
                                         const Decisions& decisions) {
  Program program = program_of(request, core, decisions);
  if (!request.selection.function.empty()) {
    std::vector<std::string> functions;
    for (const Symbol& symbol : program.symbols) {
      if (symbol.function) functions.push_back(symbol.name);
    }
    const std::string function = resolve_function(allowing_underscore(request.selection.function, functions),
                                                  functions, {program.file});
    std::erase_if(program.instructions,
                  [&](const Instruction& instruction) { return instruction.function != function; });
  } else {
    leave_out_foreign_code(program);
  }
  if (program.instructions.empty()) throw Error({program.file}, "it holds no instruction");
  require_decoded(program.instructions, core.target);
  return std::move(program.instructions);
}

void check_triple(const Request& request, const Target& target) {
  if (request.triple.empty()) return;
  const llvm::Triple given(llvm::Triple::normalize(request.triple));
  const llvm::Triple ours(triple(target));
  const llvm::Triple::ArchType named = given.getArch() != llvm::Triple::UnknownArch
                                           ? given.getArch()
                                           : llvm::Triple::getArchTypeForLLVMName(request.triple);
  if (named == ours.getArch() || (named == llvm::Triple::arm && ours.isThumb())) return;
  throw Error(fmt::format("-mtriple or -march names '{}', but {} runs {}. A flag for the compiler follows --",
                          request.triple, target.name, to_string(target.architecture)));
}

std::vector<Program> programs_of(const Request& request, const Target& target) {
  check_triple(request, target);
  std::vector<std::string> flags = request.compiler_flags;
  if (!is_compilable(request.input)) {
    if (llvm::Triple(llvm::Triple::normalize(request.triple)).isOSDarwin())
      flags.emplace_back("--target=arm64-apple-macos");
    return load_programs(request.input, target, flags);
  }
  flags.insert(flags.begin(), "-O3");
  std::vector<Program> programs;
  programs.push_back(read_object(compile_object(users_compiler(request), target, request.input, flags),
                                 request.input, target));
  return programs;
}

}  // namespace portent
