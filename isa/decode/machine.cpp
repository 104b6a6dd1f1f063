#include "isa/decode/machine.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <map>
#include <string>

#include "isa/arch/architecture.h"
#include "isa/registers.h"
#include "isa/support/error.h"

namespace portent {
namespace {

/// LLVM would only print a warning, and carry on with a generic core.
void require_known_names(const Target& target, const llvm::MCSubtargetInfo& generic) {
  if (!generic.isCPUStringValid(target.cpu)) {
    throw Error(fmt::format("{}: LLVM knows no {} cpu '{}'; correct target.cpu", target.name,
                            to_string(target.architecture), target.cpu));
  }
  for (const std::string& feature : target.features) {
    const bool has_sign = feature.starts_with('+') || feature.starts_with('-');
    const auto named = [&](const llvm::SubtargetFeatureKV& known) { return feature.substr(1) == known.Key; };
    if (!has_sign || std::ranges::none_of(generic.getAllProcessorFeatures(), named)) {
      throw Error(
          fmt::format("{}: '{}' in target.features is not one of LLVM's features, with + or - before it",
                      target.name, feature));
    }
  }
}

Machine make_machine(const Target& target, const std::string& features, const std::string& platform) {
  info_of(target).initialise_llvm();
  Machine machine;
  machine.triple = llvm::Triple(platform);
  std::string failure;
  machine.backend = llvm::TargetRegistry::lookupTarget(machine.triple, failure);
  check(machine.backend != nullptr, failure);
  const llvm::Target& backend = *machine.backend;
  const std::unique_ptr<llvm::MCSubtargetInfo> generic(backend.createMCSubtargetInfo(machine.triple, "", ""));
  require_known_names(target, *generic);
  machine.registers.reset(backend.createMCRegInfo(machine.triple));
  machine.syntax.reset(backend.createMCAsmInfo(*machine.registers, machine.triple, machine.options));
  machine.instructions.reset(backend.createMCInstrInfo());
  machine.subtarget.reset(backend.createMCSubtargetInfo(machine.triple, target.cpu, features));
  return machine;
}

}  // namespace

const Machine& machine_for(const Target& target, std::string_view other_triple) {
  static std::map<std::string, Machine> machines;
  const std::string features = llvm::join(target.features, ",");
  const std::string platform = other_triple.empty() ? triple(target) : std::string(other_triple);
  const std::string key = fmt::format("{} {} {}", platform, target.cpu, features);
  auto found = machines.find(key);
  if (found == machines.end()) found = machines.emplace(key, make_machine(target, features, platform)).first;
  return found->second;
}

bool has_feature(const Target& target, std::string_view llvm_name) {
  const llvm::MCSubtargetInfo& subtarget = *machine_for(target).subtarget;
  return std::ranges::any_of(subtarget.getAllProcessorFeatures(),
                             [&](const llvm::SubtargetFeatureKV& feature) {
                               return llvm_name == feature.Key && subtarget.hasFeature(feature.Value);
                             });
}

unsigned architectural_registers(const Target& target, RegisterFile file) {
  const RegisterInfo& registers = info_of(target).registers;
  if (file == RegisterFile::predicate)
    return has_feature(target, registers.predicate_feature) ? registers.predicates : 0;
  return file == RegisterFile::integer  ? registers.integers
         : file == RegisterFile::vector ? registers.vectors
                                        : 1;
}

}  // namespace portent
