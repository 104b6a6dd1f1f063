#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>

#include "models/description/description.h"
#include "sim/execute/workload.h"
#include "sim/validate/microbench/loops.h"

namespace portent {

/// The files of a program for the user's hardware, by name. `sh build.sh` makes `bench` of them.
using Bundle = std::map<std::string, std::string>;

/// `bench` times each loop and prints a case file. predicted.jsonl has the same cases with predicted cycles.
Bundle loop_bundle(const CoreDescription& core, std::span<const BenchLoop> loops);

/// `bench` calls the workload's function with its inputs and prints `event,value` lines. `objects` are its
/// sources, compiled, and `symbol` is the function's name in them.
Bundle workload_bundle(const CoreDescription& core, const Workload& workload,
                       std::span<const std::string> objects, const std::string& symbol);

void write_bundle(const Bundle& bundle, const std::filesystem::path& directory);

}  // namespace portent
