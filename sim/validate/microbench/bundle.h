#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "models/description/description.h"
#include "sim/execute/link/executable.h"
#include "sim/validate/microbench/loops.h"

namespace portent {

/// The files of a program for the user's hardware, by name. `sh build.sh` makes `bench` of them.
using Bundle = std::map<std::string, std::string>;

/// `bench` times each loop and prints a case file. predicted.jsonl has the same cases with predicted cycles.
Bundle loop_bundle(const CoreDescription& core, std::span<const BenchLoop> loops);

/// `bench` makes the calls that executed mode measures, of the same objects, and prints `event,value` lines.
/// Runs the program under QEMU, and throws where executed mode would.
Bundle workload_bundle(const CoreDescription& core, const Executable& executable);

/// Replaces files only in a folder that already holds a bundle.
void write_bundle(const Bundle& bundle, const std::filesystem::path& directory);

/// Adds one of the runner's files, from sim/validate/runtime.
void add_shipped(Bundle& bundle, const std::string& name);

/// As a literal of C, with anything but plain characters as octal escapes, so that no text can end it.
std::string c_string(std::string_view text);

}  // namespace portent
