#include "sim/execute/symbols.h"

#include <fmt/format.h>
#include <llvm/Object/ELFObjectFile.h>

#include <algorithm>
#include <optional>

#include "isa/function_names.h"

namespace portent {
namespace {

namespace object = llvm::object;

template <typename T>
T require(llvm::Expected<T> value, const std::string& name) {
  if (!value) throw Error({name}, "not a sound ELF object: " + llvm::toString(value.takeError()));
  return std::move(*value);
}

unsigned machine_of(Architecture architecture) {
  constexpr unsigned machines[] = {llvm::ELF::EM_AARCH64, llvm::ELF::EM_ARM, llvm::ELF::EM_S390};
  return machines[static_cast<std::size_t>(architecture)];
}

std::vector<FoundFunction> code_symbols(std::span<const SymbolTable> tables) {
  std::vector<FoundFunction> found;
  for (std::size_t i = 0; i < tables.size(); ++i) {
    for (const DefinedSymbol& definition : tables[i].defined) {
      if (definition.code) found.push_back({i, definition});
    }
  }
  return found;
}

[[noreturn]] void fail_undefined(const Workload& workload, std::span<const FoundFunction> code) {
  std::vector<std::string> names;
  for (const FoundFunction& each : code) {
    if (each.definition.global) names.push_back(source_name(each.definition.name));
  }
  const std::string nearest = did_you_mean(workload.function, names);
  throw Error(
      {workload.path},
      fmt::format("no source defines the function '{}'{}", workload.function,
                  nearest.empty() ? "; it must be in 'sources', and neither static nor inline" : nearest));
}

}  // namespace

SymbolTable read_symbols(std::string_view elf, const std::string& name, Architecture architecture) {
  const auto file = require(object::ObjectFile::createELFObjectFile(llvm::MemoryBufferRef(elf, name)), name);
  const auto& contents = llvm::cast<object::ELFObjectFileBase>(*file);
  if (contents.getEMachine() != machine_of(architecture)) {
    throw Error({name}, fmt::format("this object is for {}, not {}",
                                    llvm::Triple::getArchTypeName(contents.getArch()).str(),
                                    to_string(architecture)));
  }
  SymbolTable table;
  for (const object::ELFSectionRef section : contents.sections()) {
    table.needs_start_up |=
        section.getType() == llvm::ELF::SHT_INIT_ARRAY || (section.getFlags() & llvm::ELF::SHF_TLS) != 0;
  }
  for (const object::ELFSymbolRef symbol : contents.symbols()) {
    const std::uint32_t flags = require(symbol.getFlags(), name);
    if ((flags & object::SymbolRef::SF_FormatSpecific) != 0) continue;
    std::string text = require(symbol.getName(), name).str();
    if ((flags & object::SymbolRef::SF_Undefined) != 0) {
      table.undefined.push_back(std::move(text));
      continue;
    }
    const object::section_iterator section = require(symbol.getSection(), name);
    table.defined.push_back({std::move(text), require(symbol.getAddress(), name),
                             (flags & object::SymbolRef::SF_Global) != 0,
                             section != contents.section_end() && section->isText()});
  }
  return table;
}

FoundFunction find_function(const Workload& workload, std::span<const SymbolTable> tables) {
  std::vector<FoundFunction> found = code_symbols(tables);
  std::vector<std::string> names(found.size());
  std::ranges::transform(found, names.begin(), [](const FoundFunction& one) { return one.definition.name; });
  const std::optional<std::string> symbol = match_function(workload.function, names, {workload.path});
  if (!symbol) fail_undefined(workload, found);
  std::erase_if(found, [&](const FoundFunction& one) { return one.definition.name != *symbol; });
  return *std::ranges::max_element(found, {}, [](const FoundFunction& one) { return one.definition.global; });
}

}  // namespace portent
