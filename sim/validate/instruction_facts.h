#pragma once

#include "isa/instruction.h"
#include "models/description/description.h"

namespace portent {

/// The first result that is not an updated base register, or null. Flags count only where there is no other.
const RegisterUse* result_of(const Instruction& instruction);

/// The first accumulator that an operand names, if it is in the register file of the result; otherwise null.
const RegisterUse* accumulator_of(const Instruction& instruction);

/// Null if no rule times the instruction.
const Rule* timed_by(const CoreDescription& core, const Instruction& instruction);

}  // namespace portent
