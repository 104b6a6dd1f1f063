#include "sim/codegen/front_end.h"

#include <fmt/format.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Target/TargetMachine.h>

#include <algorithm>
#include <map>
#include <optional>

#include "isa/clang.h"
#include "isa/support/error.h"
#include "isa/support/files.h"
#include "isa/support/process.h"
#include "sim/codegen/llvm_host.h"

namespace portent {
namespace {

/// clang's name for the language of a file.
std::optional<std::string> language_of(const std::filesystem::path& file) {
  static const std::map<std::string, std::string> languages{{".c", "c"},     {".cc", "c++"}, {".cpp", "c++"},
                                                            {".cxx", "c++"}, {".ll", "ir"},  {".bc", "ir"}};
  const auto found = languages.find(llvm::StringRef(file.extension().native()).lower());
  return found == languages.end() ? std::nullopt : std::optional(found->second);
}

/// The last of the flags that turn a feature on or off decides.
bool last_flag(std::span<const std::string> flags, std::initializer_list<llvm::StringRef> on,
               std::initializer_list<llvm::StringRef> off, bool absent) {
  for (const std::string& flag : llvm::reverse(flags)) {
    if (llvm::is_contained(on, flag)) return true;
    if (llvm::is_contained(off, flag)) return false;
  }
  return absent;
}

/// What follows the last `-O`.
llvm::StringRef optimisation_level(std::span<const std::string> flags) {
  for (llvm::StringRef flag : llvm::reverse(flags)) {
    if (flag.consume_front("-O")) return flag;
  }
  return "3";
}

/// Whether the back end may fuse any product with any sum, and not only those that the IR marks.
bool fuses_freely(std::span<const std::string> flags) {
  std::vector<std::string> in_force(flags.begin(), flags.end());
  if (optimisation_level(flags) != "fast") std::erase(in_force, "-Ofast");
  return last_flag(
      in_force, {"-ffast-math", "-Ofast", "-ffp-contract=fast"},
      {"-fno-fast-math", "-fno-unsafe-math-optimizations", "-ffp-contract=on", "-ffp-contract=off",
       "-ffp-contract=fast-honor-pragmas", "-ffp-model=precise", "-ffp-model=strict"},
      false);
}

BuildSettings settings_from(std::span<const std::string> flags) {
  using Levels = llvm::StringSwitch<unsigned>;
  const llvm::StringRef level = optimisation_level(flags);
  BuildSettings settings{
      .speed_level = Levels(level).Case("0", 0).Cases({"", "1", "g"}, 1).Cases({"2", "s", "z"}, 2).Default(3),
      .size_level = Levels(level).Case("s", 1).Case("z", 2).Default(0),
      .fuse_freely = fuses_freely(flags)};
  const bool eager = settings.speed_level > 1;
  settings.vectorize_loops =
      last_flag(flags, {"-fvectorize", "-ftree-vectorize"}, {"-fno-vectorize", "-fno-tree-vectorize"},
                eager && settings.size_level < 2);
  settings.vectorize_blocks = last_flag(flags, {"-fslp-vectorize", "-ftree-slp-vectorize"},
                                        {"-fno-slp-vectorize", "-fno-tree-slp-vectorize"}, eager);
  settings.unroll_loops = last_flag(flags, {"-funroll-loops"}, {"-fno-unroll-loops"}, eager);
  return settings;
}

std::string run_clang(SourceModule& source, const std::string& language, const Target& target) {
  const Command command = clang_command(target, source.file,
                                        {{"-O3", "-gline-tables-only", "-fdebug-compilation-dir=."},
                                         source.flags,
                                         {"-Xclang", "-disable-llvm-passes", "-Xclang", "-emit-llvm-uselists",
                                          "-emit-llvm", "-c", "-x", language}});
  ProcessResult result = run_process(command);
  source.diagnostics = llvm::StringRef(result.errors).rtrim().str();
  if (!result.succeeded()) {
    if (result.status != 1) throw Error({source.file}, explain_failure(command, result));
    const bool lacks_library = target.architecture == Architecture::thumb &&
                               source.diagnostics.find(".h' file not found") != std::string::npos;
    throw Error(
        {source.file},
        fmt::format(
            "clang could not compile this for {}:\n{}{}", target.name, source.diagnostics,
            lacks_library
                ? "\nThe C library's headers for Cortex-M are in the Debian package picolibc-arm-none-eabi."
                : ""));
  }
  return std::move(result.output);
}

/// IR is compiled for the core that the user names now, whichever CPU it was made for.
void retarget(llvm::Module& module, const Target& target) {
  const llvm::Triple ours(llvm::Triple::normalize(triple(target)));
  const llvm::Triple& theirs = module.getTargetTriple();
  if (!theirs.empty() && theirs.getArch() != ours.getArch()) {
    throw Error({module.getModuleIdentifier()},
                fmt::format("this IR is for {}, but {} is {}; choose another core", theirs.str(), target.name,
                            ours.str()));
  }
  module.setTargetTriple(ours);
  module.setDataLayout(make_target_machine(module, target)->createDataLayout());
  for (llvm::Function& function : module) {
    for (const char* attribute : {"target-cpu", "tune-cpu", "target-features"})
      function.removeFnAttr(attribute);
  }
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  if (llvm::verifyModule(module, &stream))
    throw Error({module.getModuleIdentifier()}, "invalid IR: " + problems);
}

void survey(const llvm::Function& function, SourceModule& source) {
  source.functions.push_back(function.getName().str());
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    if (!llvm::isa<llvm::FPMathOperator>(instruction)) continue;
    const llvm::FastMathFlags flags = instruction.getFastMathFlags();
    const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    source.may_reassociate |= flags.allowReassoc() || flags.allowReciprocal() || flags.approxFunc();
    source.may_contract |=
        flags.allowContract() || (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::fmuladd);
  }
}

std::optional<ParameterCounts> count_parameters(const llvm::Function& function) {
  ParameterCounts counts;
  for (const llvm::Argument& parameter : function.args()) {
    const llvm::Type* type = parameter.getType();
    if (type->isFloatingPointTy()) {
      counts.float_bits.push_back(type->getScalarSizeInBits());
    } else if (type->isIntOrPtrTy() && !parameter.hasStructRetAttr()) {
      ++counts.integers;
    } else {
      return std::nullopt;
    }
  }
  return counts;
}

}  // namespace

bool is_compilable(const std::filesystem::path& file) { return language_of(file).has_value(); }

SourceModule load_source(const std::filesystem::path& file, const Target& target,
                         std::span<const std::string> flags) {
  SourceModule source{.file = file.string(), .flags = {flags.begin(), flags.end()}};
  const auto language = language_of(file);
  if (!language) throw Error({source.file}, "decisions need C, C++ or LLVM IR (.c, .cpp, .ll or .bc)");
  const bool is_ir = *language == "ir";
  const bool is_bitcode = llvm::StringRef(source.file).ends_with_insensitive(".bc");
  const std::string input = !is_ir       ? run_clang(source, *language, target)
                            : is_bitcode ? read_bytes(file)
                                         : read_text(file);

  run_guarded(source.file, [&] {
    llvm::LLVMContext context;
    const ErrorTrap trap(context);
    const auto module = parse_module(input, source.file, context);
    write_settings(*module, settings_from(flags));
    if (is_ir) retarget(*module, target);
    for (const llvm::Function& function : *module) {
      if (function.isDeclarationForLinker()) continue;
      survey(function, source);
      if (const auto counts = count_parameters(function))
        source.parameters[function.getName().str()] = *counts;
    }
    source.bitcode = to_bitcode(*module);
  });
  return source;
}

}  // namespace portent
