#pragma once

#include <vector>

#include "sim/input/input.h"

namespace portent {

/// Every instruction of an input, or of the function that the request names, in address order.
/// A workload gives the source that defines its function.
std::vector<Instruction> instructions_of(const Request& request, const CoreDescription& core,
                                         const Decisions& decisions);

/// Throws if the request names a triple of another architecture.
void check_triple(const Request& request, const Target& target);

/// The code of an assembly file, an object or a program, of each member of an archive, or of a source as its
/// compiler builds it with no decision.
std::vector<Program> programs_of(const Request& request, const Target& target);

}  // namespace portent
