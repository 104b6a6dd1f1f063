#include "sim/execute/executable.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/clang.h"
#include "isa/program.h"
#include "isa/support/files.h"
#include "isa/support/process.h"
#include "sim/execute/link.h"
#include "sim/execute/qemu.h"
#include "sim/execute/symbols.h"

namespace portent {
namespace {

namespace fs = std::filesystem;

bool is_assembly(const fs::path& source) { return source.extension() == ".s" || source.extension() == ".S"; }

/// A call that became a jump would not return to where the plugin waits for it.
std::vector<std::string> driver_flags(const Workload& workload) {
  std::vector<std::string> flags = {"-fno-optimize-sibling-calls"};
  for (const auto& [name, value] : workload.params)
    flags.push_back(fmt::format("-DPORTENT_PARAM_{}={}", name, value));
  return flags;
}

}  // namespace

bool runs_on(const Workload& workload, const Target& target) {
  return workload.architectures.empty() ||
         std::ranges::any_of(workload.architectures, [&](const std::string& name) {
           return name == "sve" ? has_sve(target) : name == to_string(target.architecture);
         });
}

ExecutableBuilder::ExecutableBuilder(Workload workload, Target target)
    : workload_(std::make_shared<Workload>(std::move(workload))), target_(std::move(target)) {
  if (!runs_on(*workload_, target_)) {
    throw Error({workload_->path}, fmt::format("this workload is for {} only, and does not run on {}",
                                               fmt::join(workload_->architectures, " or "), target_.name));
  }
  if (workload_->sources.size() > 1) {
    std::vector<SymbolTable> tables;
    for (const fs::path& source : workload_->sources) {
      tables.push_back(
          read_symbols(other_objects_.emplace_back(compile(source)), source, target_.architecture));
    }
    defining_ = find_function(*workload_, tables).table;
    defining_object_ = std::move(other_objects_[defining_]);
  } else {
    other_objects_.emplace_back();
  }
  if (!workload_->driver.empty())
    other_objects_.push_back(compile(workload_->driver, driver_flags(*workload_)));
}

std::string ExecutableBuilder::compile(const fs::path& source, std::vector<std::string> more_flags) const {
  if (source.extension() == ".o") return read_bytes(source);
  if (is_assembly(source)) return assemble_file(source, target_, workload_->flags);
  return run_or_throw(clang_command(
      target_, source,
      {{"-Qunused-arguments", "-Wno-override-module", "-gline-tables-only", "-ffunction-sections"},
       workload_->flags,
       std::move(more_flags),
       {"-fno-lto", "-c"}}));
}

std::vector<LinkInput> ExecutableBuilder::inputs_with(std::string_view object) const {
  std::vector<LinkInput> inputs = {{defining_source(), object}};
  for (std::size_t i = 0; i < other_objects_.size(); ++i) {
    if (i == defining_) continue;
    inputs.push_back(
        {i < workload_->sources.size() ? workload_->sources[i] : workload_->driver, other_objects_[i]});
  }
  return inputs;
}

Executable ExecutableBuilder::build() const {
  return link_executable(
      workload_, target_,
      inputs_with(defining_object_.empty() ? compile(defining_source()) : defining_object_));
}

Executable ExecutableBuilder::build_reference() const {
  return build_with(
      compile(defining_source(), {"-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops"}));
}

Executable ExecutableBuilder::build_with(std::string_view object) const {
  try {
    return link_executable(workload_, target_, inputs_with(object));
  } catch (const Error&) {
    // clang's object has a section for each function, so it links if only uncalled ones lack a symbol.
    build();
    return link_executable(workload_, target_, inputs_with(object), Undefined::unreachable);
  }
}

}  // namespace portent
