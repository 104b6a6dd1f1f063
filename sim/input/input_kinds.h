#pragma once

#include <cstdint>
#include <memory>

#include "sim/input/input.h"

namespace portent {

std::unique_ptr<Input> open_machine_code(const Request& request, const CoreDescription& core);
std::unique_ptr<Input> open_programs(const std::vector<Program>& programs, const Request& request,
                                     const CoreDescription& core);
std::unique_ptr<Input> open_assembly_text(const Request& request, const CoreDescription& core);
std::unique_ptr<Input> open_source(const Request& request, const CoreDescription& core);
std::unique_ptr<Input> open_workload(const Request& request, const CoreDescription& core);
std::unique_ptr<Input> open_recording(const Request& request, const CoreDescription& core);

/// Loop mode on one body. The budget may shorten a run whose iterations the user has not set.
Result measure_region(const Region& region, const Request& request, const CoreDescription& core,
                      std::uint64_t instruction_budget = UINT64_MAX);

/// Adds what the code generator knows; `loop` may be null.
void describe_generated(Result& result, const Decisions& decisions, const Compiled& compiled,
                        const EmittedLoop* loop);

}  // namespace portent
