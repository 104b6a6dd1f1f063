#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <vector>

#include "isa/instruction.h"
#include "models/description/description.h"
#include "sim/validate/operand_fields.h"

namespace portent {

using RegisterSet = std::bitset<max_registers>;
using Body = std::vector<std::string>;

/// Builds loop bodies around an instruction by choosing its registers. Each copy keeps the instruction's
/// rule and stays clear of the registers that the runner needs. A body is empty where there can be none.
class BodyBuilder {
 public:
  explicit BodyBuilder(const CoreDescription& core);

  /// The opcode with operands that reach the rule, and a register of its own in each.
  std::optional<Instruction> form_for(const Instruction& sample, const Rule& rule);

  /// A chain from the result to a source. Where the two are in different register files, or the source is an
  /// address, other instructions close the chain; they are timed and simulated with it.
  Body latency(const Instruction& form);

  /// A chain through the accumulator alone.
  Body accumulation(const Instruction& form);

  struct Share {
    Instruction form;
    unsigned copies = 1;  ///< in each round
  };

  /// Rounds of copies of each instruction in turn, none reading another's result.
  Body independent(std::vector<Share> shares);

 private:
  std::optional<Instruction> claim(const Instruction& form, const OperandField& field,
                                   const RegisterSet& taken);
  std::optional<Instruction> with_own_registers(Instruction form, RegisterSet& taken);
  std::optional<Instruction> with_new_results(Instruction form, RegisterSet& taken);
  Body chain_through(const Instruction& form, const RegisterUse& source);
  Body bridge(const Instruction& form, const RegisterUse& source) const;

  const CoreDescription& core_;
  OperandEditor editor_;
  RegisterSet reserved_;
};

}  // namespace portent
