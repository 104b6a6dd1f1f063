#pragma once

#include "sim/codegen/modulo/bounds.h"
#include "sim/codegen/modulo/modulo_schedule.h"
#include "sim/codegen/modulo/problem.h"

namespace portent::modulo {

/// Chooses the row with which the kernel begins, shifts the cycles to match, and fills in Schedule::order.
/// Fails if the flags allow no such row or no order within a row.
bool arrange_kernel(const ModuloProblem& problem, Schedule& schedule);

/// The most storage that each file must hold between two instructions of the kernel.
PerRegisterFile peak_live(const ModuloProblem& problem, const Schedule& schedule);

/// The storage wanted beyond what the files have, summed over them.
unsigned register_shortage(const ModuloProblem& problem, const Schedule& schedule);

/// The least unroll at which no register is written again while its value is still needed.
unsigned unroll_without_copies(const ModuloProblem& problem, const Schedule& schedule);

/// `vector_size` is the size of a whole vector register.
ModuloSchedule summarise(const ModuloProblem& problem, const Bounds& bounds, const Schedule& schedule,
                         unsigned unroll, unsigned vector_size);

}  // namespace portent::modulo
