#include "sim/validate/instruction_facts.h"

#include <optional>

namespace portent {

const RegisterUse* result_of(const Instruction& instruction) {
  const RegisterUse* flags = nullptr;
  for (const RegisterUse& write : instruction.writes) {
    if (write.file == RegisterFile::flags) {
      flags = &write;
    } else if (write.role != Role::writeback) {
      return &write;
    }
  }
  return flags;
}

const RegisterUse* accumulator_of(const Instruction& instruction) {
  const RegisterUse* result = result_of(instruction);
  for (const RegisterUse& read : instruction.reads) {
    if (result != nullptr && read.role == Role::accumulator && read.file == result->file &&
        read.operand != implicit_operand)
      return &read;
  }
  return nullptr;
}

const Rule* timed_by(const CoreDescription& core, const Instruction& instruction) {
  const std::optional<Timing> timing = core.find_timing(instruction.view);
  return timing ? timing->rule : nullptr;
}

}  // namespace portent
