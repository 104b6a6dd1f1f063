#include "sim/cli/options.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <iostream>
#include <span>

#include "isa/loop_trace.h"
#include "isa/support/files.h"
#include "models/description/load.h"
#include "sim/codegen/decisions/decision_table.h"
#include "sim/search/workers.h"

namespace portent {

namespace {

std::span<const std::string_view> formats_up_to(Format richest) {
  static constexpr std::array<std::string_view, 4> all{"text", "json", "csv", "html"};
  return std::span(all).first(static_cast<std::size_t>(richest) + 1);
}

}  // namespace

void CoreOptions::declare(Flags& flags, Flags::Need need) {
  flags.add("--core,--mcpu", cores, "CORE", "A name from 'portent model list', or a YAML description", need);
  flags.add("--set", overrides, "PATH=VALUE", "Override a value of the description");
}

std::vector<CoreDescription> CoreOptions::load_all() const {
  std::vector<CoreDescription> loaded;
  for (const std::string& list : cores) {
    if (std::filesystem::is_regular_file(list)) {
      loaded.push_back(load_core(list, overrides));
      continue;
    }
    for (const llvm::StringRef name : llvm::split(list, ','))
      loaded.push_back(load_core(name.trim(), overrides));
  }
  return loaded;
}

CoreDescription CoreOptions::load() const {
  std::vector<CoreDescription> loaded = load_all();
  if (loaded.size() != 1) throw Error("this command takes one --core; 'portent compare' takes several");
  return std::move(loaded.front());
}

void OutputOptions::declare(Flags& flags) {
  declare_format(flags);
  flags.add_output("-o,--output", path, Flags::Output::result, "Write here, not to standard output");
}

void OutputOptions::declare_format(Flags& flags) {
  flags.add("--format", format_name, "FORMAT", fmt::format("{}", fmt::join(formats_up_to(richest), ", ")));
}

Format OutputOptions::format() const {
  const std::span names = formats_up_to(richest);
  const std::string name = format_name.empty() ? llvm::StringRef(path).rsplit('.').second.lower()
                                               : llvm::StringRef(format_name).lower();
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<Format>(found - names.begin());
  if (format_name.empty()) return Format::text;
  throw Error(
      fmt::format("--format cannot be '{}' here; use one of {}", format_name, fmt::join(names, ", ")));
}

void OutputOptions::write(const std::function<void(std::ostream&)>& writer) const {
  if (path.empty() || path == "-") {
    writer(std::cout);
    return;
  }
  AtomicFile file(path);
  writer(file.stream());
  file.commit();
}

void InputOptions::declare(Flags& flags) {
  flags.add("--function", selection.function, "NAME", "Only this function");
  flags.add("--loop", loop, 1, 1'000'000, "Only the loop with this number");
  flags.add("--param", params, "NAME=N", "Change one of a workload's params; NAME=A,B,C measures at each");
  flags.add("--compiler", compiler, "COMMAND", "Build the source with this GCC or clang");
  flags.add("--memory", placements, "[NAME=]WHERE",
            "Place a workload's data: tcm, sram, flash or external, and :cold");
  flags.add("--mtriple,--march", triples, "TRIPLE", "As in llvm-mca; it must agree with the core");
  flags.add_compiler_flags(compiler_flags);
}

void InputOptions::declare_loop_mode(Flags& flags) {
  flags.add("--region", selection.region, "NAME", "Only the marked region of this name");
  flags.add("--whole", selection.whole, "Take the function or text as one straight body");
  flags.add("--taken", selection.taken, "LABEL", "Take the inner branches to this label");
  flags.add("--iterations", iterations, 1, max_loop_instructions, "Simulate exactly this many in loop mode");
}

void InputOptions::declare_rescheduling(Flags& flags) {
  flags.add("--reserve", reserved, "REG,...", "In assembly, rename nothing into or out of these registers");
  flags.add("--no-alias", no_alias, "In assembly, different pointers never overlap");
  flags.add("--void", returns_nothing, "In assembly, the function returns nothing");
}

Request InputOptions::request(const std::string& input) const {
  Request request{input, selection, compiler_flags, params, iterations};
  request.selection.loop = loop;
  for (const std::string& list : reserved) {
    for (const llvm::StringRef name : llvm::split(list, ',')) request.reserved.push_back(name.str());
  }
  if (!triples.empty()) request.triple = *std::ranges::max_element(triples, {}, &std::string::size);
  request.no_alias = no_alias;
  request.returns_nothing = returns_nothing;
  if (!compiler.empty()) request.settings.push_back("compiler=" + compiler);
  for (const std::string& placement : placements)
    request.settings.push_back((placement.find('=') == std::string::npos ? "memory=" : "memory.") +
                               placement);
  return request;
}

void DecisionOptions::declare(Flags& flags) {
  std::vector<std::string> names;
  for (const DecisionInfo& decision : decision_table()) names.push_back(decision.name);
  flags.add("--with", settings, "NAME=VALUE", fmt::format("A decision: {}", fmt::join(names, ", ")));
}

void JobOptions::declare(Flags& flags) {
  flags.add("-j,--jobs", jobs, 1, max_workers, "Workers at once (default: one for each processor)");
}

}  // namespace portent
