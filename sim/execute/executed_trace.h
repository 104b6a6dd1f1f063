#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "isa/trace/trace.h"
#include "sim/execute/link/executable.h"

namespace portent {

/// Runs the program under QEMU and streams its calls, each from the function's first instruction to its
/// return, callees included: the warm-up unmeasured, then the measured ones. The instruction that made the
/// call is not part of it. `next` throws an Error if the function crashes, writes beyond a buffer or passes a
/// limit; a read beyond a buffer is a warning.
std::unique_ptr<Trace> trace_program(const Executable& executable);

/// Shows each batch of that trace, for a workload with no driver, with the number of its round and the seed
/// of that round's inputs. The rounds start again from 0 if the function fails on other data.
void follow_rounds(const Executable& executable,
                   const std::function<void(const Batch&, std::size_t round, std::size_t seed)>& see);

}  // namespace portent
