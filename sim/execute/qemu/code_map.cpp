#include "sim/execute/qemu/code_map.h"

#include <fmt/format.h>

namespace portent {

const Program& CodeMap::read_around(std::uint64_t address) {
  for (const Program& function : functions_) {
    if (function.at(address) != nullptr) return function;
  }
  return functions_.emplace_back(
      read_object(*executable_.elf, executable_.workload->path, executable_.target, address));
}

const Instruction& CodeMap::at(std::uint64_t address) {
  if (const auto known = reached_.find(address); known != reached_.end()) return known->second;
  const Instruction* found = read_around(address).at(address);
  if (found == nullptr) {
    throw Error({executable_.workload->path},
                fmt::format("'{}' executes data at {:#x}; write it as instructions, with .inst if need be",
                            executable_.workload->function, address));
  }
  require_decoded({found, 1}, executable_.target);
  Instruction& instruction = reached_[address] = *found;
  instruction.index = reached_.size() - 1;
  return instruction;
}

std::string CodeMap::describe(std::uint64_t address) {
  const Instruction* found = read_around(address).at(address);
  if (found == nullptr) return fmt::format("address {:#x}", address);
  std::string text =
      found->text.empty() ? fmt::format("address {:#x}", address) : fmt::format("'{}'", found->text);
  if (!found->function.empty()) text += " in " + found->function;
  if (found->location.line != 0) text += fmt::format(" ({})", to_string(found->location));
  return text;
}

}  // namespace portent
