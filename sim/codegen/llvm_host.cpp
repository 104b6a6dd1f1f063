#include "sim/codegen/llvm_host.h"

#include <fmt/format.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <algorithm>
#include <vector>

#include "isa/support/error.h"
#include "isa/support/llvm_guard.h"

namespace portent {
namespace {

void register_back_ends() {
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64Target();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64AsmPrinter();
  LLVMInitializeAArch64AsmParser();
  LLVMInitializeARMTargetInfo();
  LLVMInitializeARMTarget();
  LLVMInitializeARMTargetMC();
  LLVMInitializeARMAsmPrinter();
  LLVMInitializeARMAsmParser();
  LLVMInitializeSystemZTargetInfo();
  LLVMInitializeSystemZTarget();
  LLVMInitializeSystemZTargetMC();
  LLVMInitializeSystemZAsmPrinter();
  LLVMInitializeSystemZAsmParser();
}

/// The options in force, outermost scope first.
std::vector<std::string> options_in_force;

llvm::cl::Option* find_option(llvm::StringRef setting) {
  return llvm::cl::getRegisteredOptions().lookup(setting.split('=').first);
}

bool apply_option(llvm::StringRef setting) {
  llvm::cl::Option* option = find_option(setting);
  return option != nullptr && !option->addOccurrence(0, option->ArgStr, setting.split('=').second);
}

void restore_options(std::size_t count) {
  for (const std::string& setting : options_in_force) find_option(setting)->reset();
  options_in_force.resize(count);
  for (const std::string& setting : options_in_force) apply_option(setting);
}

unsigned module_flag(const llvm::Module& module, llvm::StringRef name) {
  return llvm::mdconst::extract<llvm::ConstantInt>(module.getModuleFlag(name))->getZExtValue();
}

}  // namespace

void run_guarded(const std::string& file, const std::function<void()>& work) {
  register_back_ends();
  const std::size_t option_count = options_in_force.size();
  // A crash runs no destructor.
  const llvm::scope_exit restore([&] { restore_options(option_count); });
  if (const auto reason = guard_llvm(work)) throw Error({file}, "LLVM could not compile this: " + *reason);
}

ScopedOptions::ScopedOptions(std::span<const std::string> options) : outer_count_(options_in_force.size()) {
  for (const std::string& setting : options) {
    if (!apply_option(setting)) {
      restore_options(outer_count_);
      throw Error(fmt::format("LLVM does not accept the option '-{}'", setting));
    }
    options_in_force.push_back(setting);
  }
}

ScopedOptions::~ScopedOptions() { restore_options(outer_count_); }

ErrorTrap::ErrorTrap(llvm::LLVMContext& context) : context_(context) {
  const auto keep_error = [](const llvm::DiagnosticInfo* diagnostic, void* text) {
    auto& first_error = *static_cast<std::string*>(text);
    if (diagnostic->getSeverity() != llvm::DS_Error || !first_error.empty()) return;
    llvm::raw_string_ostream stream(first_error);
    llvm::DiagnosticPrinterRawOStream printer(stream);
    diagnostic->print(printer);
  };
  context.setDiagnosticHandlerCallBack(keep_error, &first_error_);
}

ErrorTrap::~ErrorTrap() { context_.setDiagnosticHandlerCallBack(nullptr); }

void ErrorTrap::rethrow(const std::string& file) const {
  if (!first_error_.empty()) throw Error({file}, llvm::StringRef(first_error_).rtrim().str());
}

std::unique_ptr<llvm::Module> parse_module(std::string_view bytes, const std::string& file,
                                           llvm::LLVMContext& context) {
  llvm::SMDiagnostic problem;
  const auto terminated = llvm::MemoryBuffer::getMemBufferCopy(bytes, file);
  auto module = llvm::parseIR(*terminated, problem, context);
  if (!module)
    throw Error({file, static_cast<unsigned>(std::max(problem.getLineNo(), 0))}, problem.getMessage().str());
  return module;
}

std::string to_bitcode(const llvm::Module& module) {
  std::string bitcode;
  llvm::raw_string_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(module, stream, /*ShouldPreserveUseListOrder=*/true);
  return bitcode;
}

std::unique_ptr<llvm::Module> copy_module(const llvm::Module& module) {
  return parse_module(to_bitcode(module), module.getModuleIdentifier(), module.getContext());
}

std::unique_ptr<llvm::TargetMachine> make_target_machine(const llvm::Module& module, const Target& target) {
  const BuildSettings settings = read_settings(module);
  llvm::TargetOptions options;
  options.AllowFPOpFusion = settings.fuse_freely ? llvm::FPOpFusion::Fast : llvm::FPOpFusion::Standard;
  options.UseInitArray = true;
  options.MCOptions.AsmVerbose = true;
  options.MCOptions.PreserveAsmComments = true;
  const auto relocation =
      module.getPICLevel() == llvm::PICLevel::NotPIC ? llvm::Reloc::Static : llvm::Reloc::PIC_;

  std::string problem;
  const llvm::Target* back_end = llvm::TargetRegistry::lookupTarget(module.getTargetTriple(), problem);
  if (back_end == nullptr) throw Error(problem);
  return std::unique_ptr<llvm::TargetMachine>(back_end->createTargetMachine(
      module.getTargetTriple(), target.cpu, fmt::format("{}", fmt::join(target.features, ",")), options,
      relocation, module.getCodeModel(), static_cast<llvm::CodeGenOptLevel>(settings.speed_level)));
}

BuildSettings read_settings(const llvm::Module& module) {
  return {.speed_level = module_flag(module, "portent.speed_level"),
          .size_level = module_flag(module, "portent.size_level"),
          .vectorize_loops = module_flag(module, "portent.vectorize_loops") != 0,
          .vectorize_blocks = module_flag(module, "portent.vectorize_blocks") != 0,
          .unroll_loops = module_flag(module, "portent.unroll_loops") != 0,
          .fuse_freely = module_flag(module, "portent.fuse_freely") != 0};
}

void write_settings(llvm::Module& module, const BuildSettings& settings) {
  const auto write = [&](llvm::StringRef name, std::uint32_t value) {
    module.setModuleFlag(llvm::Module::Max, name, value);
  };
  write("portent.speed_level", settings.speed_level);
  write("portent.size_level", settings.size_level);
  write("portent.vectorize_loops", settings.vectorize_loops);
  write("portent.vectorize_blocks", settings.vectorize_blocks);
  write("portent.unroll_loops", settings.unroll_loops);
  write("portent.fuse_freely", settings.fuse_freely);
}

}  // namespace portent
