// Makes a program for hardware of the objects that executed mode links, with a runner in place of its
// harness.

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ObjCopy/CommonConfig.h>
#include <llvm/ObjCopy/ELF/ELFConfig.h>
#include <llvm/ObjCopy/ELF/ELFObjcopy.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/ELFObjectFile.h>

#include <algorithm>
#include <set>

#include "isa/arch/architecture.h"
#include "isa/support/files.h"
#include "isa/support/process.h"
#include "sim/execute/link/symbols.h"
#include "sim/execute/platform/cortex_m.h"
#include "sim/validate/microbench/call_plan.h"

namespace portent {
namespace {

using SymbolNames = std::map<std::string, std::string>;

bool adds_libc(const Target& target, const LinkNeeds& needs) {
  return !needs.libraries && !info_of(target).bare_metal;
}

/// `exported`, if not empty, is a local symbol to make global.
std::string with_symbols_renamed(const LinkInput& input, const SymbolNames& names,
                                 const std::string& exported) {
  namespace objcopy = llvm::objcopy;
  objcopy::CommonConfig config;
  for (const auto& [from, to] : names) config.SymbolsToRename[from] = to;
  if (!exported.empty()) {
    llvm::cantFail(config.SymbolsToGlobalize.addMatcher(objcopy::NameOrPattern::create(
        exported, objcopy::MatchStyle::Literal, [](llvm::Error error) { return error; })));
  }
  // Executed mode has linked it, so it is sound.
  const auto file = llvm::cantFail(llvm::object::ObjectFile::createELFObjectFile({*input.object, "object"}));
  std::string bytes;
  llvm::raw_string_ostream out(bytes);
  if (llvm::Error error = objcopy::elf::executeObjcopyOnBinary(
          config, {}, llvm::cast<llvm::object::ELFObjectFileBase>(*file), out))
    throw Error({input.source}, "its symbols cannot be renamed: " + llvm::toString(std::move(error)));
  return bytes;
}

/// A driver's calls are counted as they leave its object, which spares those within the function's own.
void check_driver_calls(const Executable& executable, const LinkNeeds& needs) {
  const auto calls_it = [&](const LinkInput& input) {
    return llvm::is_contained(
        read_symbols(*input.object, input.source, executable.target.architecture).undefined, needs.function);
  };
  if (std::ranges::any_of(executable.inputs.objects, calls_it)) return;
  throw Error(
      {executable.workload->path},
      fmt::format("on hardware only calls from another file are counted, and none calls '{}'; name the "
                  "function that the driver calls",
                  executable.workload->function));
}

/// The runner needs the C library where executed mode had none. A workload's own `strlen` or `signal` must
/// then neither clash with the library's nor replace it.
SymbolNames names_apart_from_libc(const Executable& executable) {
  const std::string answer =
      run_or_throw({{require_program("clang-22", "clang-22"), "--target=" + triple(executable.target),
                     "-print-file-name=libc.a"}});
  const std::filesystem::path path = llvm::StringRef(answer).trim().str();
  if (!path.is_absolute()) return {};  // build.sh is then for another machine
  const std::string bytes = read_bytes(path);
  auto libc = llvm::object::Archive::create({bytes, "libc.a"});
  if (!libc) throw Error({path}, llvm::toString(libc.takeError()));
  std::set<llvm::StringRef> taken;
  for (const auto& symbol : (*libc)->symbols()) taken.insert(symbol.getName());
  SymbolNames names;
  for (const LinkInput& input : executable.inputs.objects) {
    for (const DefinedSymbol& symbol :
         read_symbols(*input.object, input.source, executable.target.architecture).defined) {
      if (symbol.global && taken.contains(symbol.name)) names[symbol.name] = "portent_users_" + symbol.name;
    }
  }
  return names;
}

/// Updates `needs` with the symbols' new names.
void add_objects(Bundle& bundle, BenchBuild& build, const Executable& executable, LinkNeeds& needs) {
  const bool driven = !executable.workload->driver.empty();
  SymbolNames everywhere =
      adds_libc(executable.target, needs) ? names_apart_from_libc(executable) : SymbolNames();
  everywhere["main"] = "portent_users_main";
  if (driven) everywhere["exit"] = "portent_users_exit";
  SymbolNames own = everywhere;
  SymbolNames others = everywhere;
  if (!needs.function_is_global) own[needs.function] = kept_function_symbol;
  if (driven) others[needs.function] = "portent_stand_in";

  for (const auto& [index, input] : llvm::enumerate(executable.inputs.objects)) {
    const std::string& name = build.inputs.emplace_back(fmt::format("source_{}.o", index + 1));
    bundle[name] = with_symbols_renamed(input, index == 0 ? own : others,
                                        index == 0 && !needs.function_is_global ? needs.function : "");
  }
  if (own.contains(needs.function)) needs.function = own[needs.function];
  for (std::string& setup : needs.setup) {
    if (everywhere.contains(setup)) setup = everywhere[setup];
  }
}

/// The user's own are copied, so that the bundle builds wherever it is taken.
void add_libraries(Bundle& bundle, BenchBuild& build, const Target& target, const LinkNeeds& needs) {
  build.options.emplace_back("-L.");
  for (const llvm::StringRef library : needs.user_libraries) {
    build.options.push_back(library.str());
    if (!library.starts_with("-l")) continue;
    const std::string name =
        library.starts_with("-l:") ? library.drop_front(3).str() : "lib" + library.drop_front(2).str() + ".a";
    for (llvm::StringRef folder : needs.user_libraries) {
      if (!folder.consume_front("-L") || bundle.contains(name) || name.find('/') != std::string::npos)
        continue;
      const std::filesystem::path file = std::filesystem::path(folder.str()) / name;
      if (std::filesystem::exists(file)) bundle[name] = read_bytes(file);
    }
  }
  llvm::append_range(build.options,
                     info_of(target).bare_metal ? cortex_m_libraries() : Arguments{"-lstdc++", "-lm"});
}

}  // namespace

Bundle workload_bundle(const CoreDescription& core, const Executable& executable) {
  const Workload& workload = *executable.workload;
  LinkNeeds needs = link_needs(executable);
  if (!workload.driver.empty()) check_driver_calls(executable, needs);
  const CallSurvey survey = survey_calls(core, executable);

  Bundle bundle;
  BenchBuild build{.keeps_state = survey.keeps_state};
  if (adds_libc(core.target, needs)) {
    bundle["anchor.S"] =
        "// Executed mode had no start-up code before the workload's. This gives each loop the same "
        "alignment.\n"
        "  .section .text.anchor, \"axR\"\n  .balign 4096\n";
    build.inputs.emplace_back("anchor.S");
  }
  add_objects(bundle, build, executable, needs);
  if (needs.libraries) add_libraries(bundle, build, core.target, needs);
  if (executable.inputs.allow_undefined) build.options.emplace_back("-Wl,--unresolved-symbols=ignore-all");

  CallData data(executable, survey.buffers);
  bundle["plan.c"] = plan_source(core, workload, needs, survey, data);
  data.add_to(bundle, build);
  add_shipped(bundle, "calls.h");
  add_shipped(bundle, "calls.c");
  llvm::append_values(build.inputs, "plan.c", "calls.c");
  if (!workload.driver.empty()) add_shipped(bundle, build.inputs.emplace_back("driver.c"));
  add_build_script(bundle, core, workload, std::move(build));
  return bundle;
}

}  // namespace portent
