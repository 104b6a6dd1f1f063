// Runs LLVM's assembler with an observer in front of the target's parser, which gives each byte its line.

#include "isa/assemble/assembler.h"

#include <fmt/format.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/MC/MCAsmBackend.h>
#include <llvm/MC/MCAssembler.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCObjectStreamer.h>
#include <llvm/MC/MCObjectWriter.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <utility>

#include "isa/assemble/observer.h"
#include "isa/support/llvm_guard.h"

namespace portent {
namespace {

constexpr std::uint64_t max_assembler_memory = std::uint64_t{1} << 30;

/// LLVM expands a macro's arguments, and walks an expression, with no bound of its own.
std::string explain_collapse(const std::string& reason, std::chrono::milliseconds limit) {
  if (reason == llvm_crashed) return "this crashes the assembler; is an expression nested too deeply?";
  if (reason == llvm_out_of_memory) {
    return fmt::format(
        "the assembler ran out of memory, of which it may use {} MiB; does a macro's argument grow without "
        "end?",
        max_assembler_memory >> 20);
  }
  if (reason.starts_with("it hangs"))
    return fmt::format(
        "this takes the assembler more than the limit of {} s; does a macro's argument or an expression grow "
        "without end?",
        limit.count() / 1000);
  return "the assembler stopped here: " + reason;
}

/// Fills one of `assembly` and `surveyed`.
std::optional<AssemblyFailure> run_parser(const AssemblyJob& job, Assembly* assembly,
                                          DefinedLabels* surveyed) {
  const Machine& machine = machine_for(job.target, job.triple);
  const llvm::Target& backend = *machine.backend;
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(job.text, job.file), {});
  sources.setIncludeDirs(job.include_directories);
  AssemblyObserver* listener = nullptr;
  sources.setDiagHandler([](const llvm::SMDiagnostic& diagnostic,
                            void* to) { (*static_cast<AssemblyObserver**>(to))->diagnose(diagnostic); },
                         static_cast<void*>(&listener));

  // Local labels are kept: they name loops, and a fragment may branch to one that it does not define. In
  // Mach-O each would split its section, so the observer lists them instead.
  llvm::MCTargetOptions options = machine.options;
  options.MCSaveTempLabels = !machine.triple.isOSBinFormatMachO();
  llvm::MCContext context(machine.triple, machine.syntax.get(), machine.registers.get(),
                          machine.subtarget.get(), &sources, &options);
  context.setUseNamesOnTempLabels(true);
  context.setDiagnosticHandler(
      [&](const llvm::SMDiagnostic& diagnostic, auto&&...) { listener->diagnose(diagnostic); });
  const std::unique_ptr<llvm::MCObjectFileInfo> sections(backend.createMCObjectFileInfo(context, false));
  context.setObjectFileInfo(sections.get());
  context.setGenDwarfForAssembly(job.to_link && surveyed == nullptr);
  // LLVM drops this prefix from the file's name; with none it would drop an absolute path's first slash.
  context.setCompilationDir((std::filesystem::current_path() / "").native());
  if (context.getGenDwarfForAssembly()) context.setGenDwarfRootFile(job.file, job.text);

  llvm::SmallString<0> object;
  llvm::raw_svector_ostream out(object);
  std::unique_ptr<llvm::MCAsmBackend> encoding(
      backend.createMCAsmBackend(*machine.subtarget, *machine.registers, options));
  std::unique_ptr<llvm::MCObjectWriter> writer = encoding->createObjectWriter(out);
  const std::unique_ptr<llvm::MCStreamer> streamer(backend.createMCObjectStreamer(
      machine.triple, context, std::move(encoding), std::move(writer),
      std::unique_ptr<llvm::MCCodeEmitter>(backend.createMCCodeEmitter(*machine.instructions, context)),
      *machine.subtarget));
  const std::unique_ptr<llvm::MCAsmParser> parser(
      llvm::createMCAsmParser(sources, context, *streamer, *machine.syntax));
  AssemblyObserver observer(machine, *parser, job, surveyed);
  listener = &observer;

  bool failed = false;
  const auto run = [&] {
    limit_llvm_step(observer.statement_time(), "a statement");
    failed = parser->Run(false, surveyed != nullptr);
  };
  if (const auto reason = guard_llvm(run, {.memory_bytes = max_assembler_memory})) {
    return AssemblyFailure{.location = observer.current_line(),
                           .message = explain_collapse(*reason, observer.statement_time()),
                           .is_limit = true};
  }
  if (surveyed != nullptr || observer.failure()) return observer.failure();
  if (failed) return AssemblyFailure{{job.file}, "does not assemble"};
  observer.fill(*assembly, static_cast<llvm::MCObjectStreamer&>(*streamer).getAssembler());
  assembly->object = object.str();
  return std::nullopt;
}

}  // namespace

std::optional<AssemblyFailure> try_assemble(const AssemblyJob& job, Assembly& assembly) {
  return run_parser(job, &assembly, nullptr);
}

std::optional<AssemblyFailure> survey_assembly(const AssemblyJob& job, DefinedLabels& labels) {
  return run_parser(job, nullptr, &labels);
}

}  // namespace portent
