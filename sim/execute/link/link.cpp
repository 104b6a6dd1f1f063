// Decides what goes on the linker's command line, and turns its complaints into advice.

#include "sim/execute/link/link.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <set>

#include "isa/program/function_names.h"
#include "isa/support/files.h"
#include "isa/support/process.h"
#include "sim/execute/link/symbols.h"
#include "sim/execute/platform/platform.h"

namespace portent {
namespace {

namespace fs = std::filesystem;

/// What the user's objects leave to the target's libraries.
std::set<std::string> imports(std::span<const SymbolTable> tables, const SymbolTable& harness) {
  std::set<std::string> names;
  for (const SymbolTable& table : tables) names.insert(table.undefined.begin(), table.undefined.end());
  const auto remove_defined = [&](const SymbolTable& table) {
    for (const DefinedSymbol& definition : table.defined) {
      if (definition.global) names.erase(definition.name);
    }
  };
  std::ranges::for_each(tables, remove_defined);
  remove_defined(harness);
  return names;
}

Arguments users_libraries(const Workload& workload) {
  Arguments flags;
  std::ranges::copy_if(workload.flags, std::back_inserter(flags), [](const std::string& flag) {
    return flag.starts_with("-l") || flag.starts_with("-L");
  });
  return flags;
}

std::vector<std::string> undefined_in(llvm::StringRef diagnostics) {
  std::vector<std::string> undefined;
  for (const llvm::StringRef line : llvm::split(diagnostics, '\n')) {
    const llvm::StringRef name = line.split("error: undefined ").second.split("symbol: ").second;
    if (!name.empty()) undefined.push_back(name.str());
  }
  return undefined;
}

[[noreturn]] void fail_to_link(const Workload& workload, const Target& target, llvm::StringRef diagnostics) {
  const std::vector<std::string> undefined = undefined_in(diagnostics);
  const Platform& platform = platform_of(target);
  std::string message = "the workload does not link:\n" + diagnostics.take_front(2000).rtrim().str();
  if (!undefined.empty()) {
    message = fmt::format("nothing defines '{}'; add the file that does to 'sources'",
                          fmt::join(undefined, "', '"));
    if (!platform.find_libraries(target))
      message +=
          fmt::format(", or install {} for the C library and libgcc", platform.library_packages(target));
  } else if (diagnostics.contains("will not fit in region 'data'")) {
    message =
        "the globals do not fit in the Cortex-M's memory; add 'memory: sram', 'memory: external' or, for "
        "tables, 'memory: {constants: flash}'";
  } else if (diagnostics.contains("will not fit in region")) {
    message =
        fmt::format("there is no room for the {} in the memory that 'memory' names; choose a larger one",
                    diagnostics.contains("region 'code'") ? "code" : "constants");
  } else if (diagnostics.contains("crt1.o") || diagnostics.contains("unable to find library")) {
    message += "\n`portent doctor` names the packages that hold the target's libraries";
  }
  throw Error({workload.path}, message);
}

fs::path runtime_object(const Target& target, std::string_view suffix = "") {
  return data_path(fmt::format("harness/{}{}.o", to_string(target.architecture), suffix));
}

/// The functions that runtime/observer/heap.c wraps.
constexpr std::string_view allocators[] = {"malloc",       "calloc",         "realloc", "free",
                                           "memalign",     "posix_memalign", "valloc",  "malloc_usable_size",
                                           "aligned_alloc"};

bool allocates(std::string_view symbol) {
  const bool is_new = symbol.starts_with("_Znw") || symbol.starts_with("_Zna");
  return is_new || symbol == "strdup" || std::ranges::count(allocators, symbol) != 0;
}

/// One run of the linker.
class Link {
 public:
  explicit Link(const Executable& executable) : workload_(*executable.workload), target_(executable.target) {
    if (executable.inputs.allow_undefined) add({"--unresolved-symbols=ignore-all"});
    std::vector<SymbolTable> tables;
    for (const auto& [source, object] : executable.inputs.objects) {
      add({folder_.write(fmt::format("{}-{}.o", tables.size(), source.stem().string()), *object)});
      tables.push_back(read_symbols(*object, source, target_.architecture));
    }
    function_ = find_function(workload_, tables).definition;
    const fs::path harness = runtime_object(target_);
    add({harness});
    imports_ = imports(tables, read_symbols(read_bytes(harness), harness, target_.architecture));
    libraries_ = driven() || !imports_.empty() || std::ranges::any_of(tables, &SymbolTable::needs_start_up);

    // Dropping unused code forgives what only it refers to, but only a global symbol can be kept by name.
    const bool aliased = std::ranges::any_of(
        tables, [](const SymbolTable& table) { return table.exports(kept_function_symbol); });
    root_ = aliased ? kept_function_symbol : function_.name;
    if (function_.global || aliased) add({"--gc-sections", "--undefined=" + root_});
    for (const SetupCall& call : workload_.setup) add_setup(call.function, tables);
    if (driven()) add({fmt::format("--undefined={}", platform_of(target_).drivers_main)});
  }

  void add_observer() {
    add({runtime_object(target_, "-observer"), "--undefined=portent_observed"});
    if (driven()) add({"--undefined=portent_observed_main"});
    if (const std::string& name = function_.name; driven() && function_.global) {
      add({"--wrap=" + name, fmt::format("--defsym=\"__wrap_{}\"=portent_observed", name),
           "--undefined=__real_" + name});
    }
    if (std::ranges::none_of(imports_, allocates)) return;
    add({runtime_object(target_, "-heap")});
    for (const std::string_view name : allocators) add({fmt::format("--wrap={}", name)});
  }

  ProcessResult attempt() const {
    return run_process({.arguments = platform_of(target_).link_command(
                            {workload_, target_, arguments_, users_libraries(workload_), libraries_}),
                        .opens_user_files = !users_libraries(workload_).empty()});
  }

  /// Fills in the program, and the function's address in it.
  void run(Executable& executable) {
    ProcessResult result = attempt();
    if (!result.succeeded()) fail_to_link(workload_, target_, result.errors);
    executable.elf = std::make_shared<std::string>(std::move(result.output));
    linked_ = read_symbols(*executable.elf, workload_.path, target_.architecture);
    executable.function_address = pointer_to(root_);
    executable.setup_addresses.clear();
    for (const std::string& symbol : setup_) executable.setup_addresses.push_back(pointer_to(symbol));
  }

  /// ELF lists local symbols first, so the last of a name is the global one.
  std::uint64_t address_of(const std::string& name) const {
    const auto found =
        std::ranges::find(linked_.defined.rbegin(), linked_.defined.rend(), name, &DefinedSymbol::name);
    if (found == linked_.defined.rend())
      throw Error({workload_.path}, fmt::format("nothing defines '{}'", name));
    return found->address;
  }

  std::uint64_t pointer_to(const std::string& function) const {
    return address_of(function) | platform_of(target_).function_pointer_bit;
  }

  bool driven() const { return !workload_.driver.empty(); }

  LinkNeeds needs() const {
    return {root_, function_.global || root_ == kept_function_symbol, setup_, users_libraries(workload_),
            libraries_};
  }

 private:
  void add(const Arguments& more) { llvm::append_range(arguments_, more); }

  /// One that no source defines is left to the libraries.
  void add_setup(const std::string& function, std::span<const SymbolTable> tables) {
    std::vector<std::string> names;
    for (const SymbolTable& table : tables) {
      for (const DefinedSymbol& symbol : table.defined) {
        if (symbol.code && symbol.global) names.push_back(symbol.name);
      }
    }
    const std::optional<std::string> symbol = match_function(function, names, {workload_.path});
    libraries_ |= !symbol;
    add({"--undefined=" + setup_.emplace_back(symbol.value_or(function))});
  }

  const Workload& workload_;
  const Target& target_;
  TemporaryDirectory folder_;
  // lld maps an output file into memory, and so crashes if the disk is full.
  Arguments arguments_ = {"--threads=1", "-o", "-"};
  DefinedSymbol function_;
  std::string root_;  ///< the symbol by which the function is kept and found
  std::vector<std::string> setup_;
  std::set<std::string> imports_;
  bool libraries_ = false;
  SymbolTable linked_;
};

}  // namespace

Executable link_executable(Executable executable) {
  Link link(executable);
  link.run(executable);
  executable.entry_address = link.driven() ? link.pointer_to("main") : executable.function_address;
  return executable;
}

std::vector<std::string> undefined_symbols(const Executable& executable) {
  return undefined_in(Link(executable).attempt().errors);
}

LinkNeeds link_needs(const Executable& executable) { return Link(executable).needs(); }

ObservedExecutable link_with_observer(const Executable& executable) {
  ObservedExecutable observed{executable};
  Link link(executable);
  link.add_observer();
  link.run(observed);
  observed.entry_address = link.pointer_to(link.driven() ? "portent_observed_main" : "portent_observed");
  observed.watch_address = link.address_of("portent_watch");
  if (link.driven()) observed.main_address = link.pointer_to("main");
  return observed;
}

}  // namespace portent
