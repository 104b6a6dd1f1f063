#include "sim/input/assembly_code.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/arch/names.h"
#include "isa/support/files.h"
#include "sim/input/input.h"

namespace portent {
namespace {

/// What a decision came to in one part, or nothing if it had no effect there.
std::optional<std::string> outcome_in(const RescheduledPart& part, const std::string& name,
                                      const std::string& value) {
  if (!part.changed || (name == "unroll" && part.unroll == 1) || (name == "ii" && !part.is_loop) ||
      (name == "pipeline" && value == "llvm"))
    return std::nullopt;
  return value;
}

DecisionRecord assembly_record(const std::string& name, const Decisions& decisions, const Rescheduled& done) {
  const std::string value = decisions.value(name);
  if (decisions.is_default(name) || value == "off" || value == "source")
    return {name, true, value, "the code stays as it is written"};
  DecisionRecord record{name, false, "none", "there is no loop, and no run of straight code"};
  for (const RescheduledPart& part : done.parts) {
    const std::optional<std::string> chose = outcome_in(part, name, value);
    record.log.push_back(
        fmt::format("{}: {}{}", part.name, part.changed ? "" : "left as it was: ", part.reason));
    if (record.applied || (!chose && record.log.size() > 1)) continue;
    record = {name, chose.has_value(), chose.value_or("none"), record.log.back(), record.log};
  }
  if (name == "pipeline" && value == "llvm")
    record.reason = "LLVM's pipeliner does not take assembly; use pipeline=modulo";
  if (const auto changed = std::ranges::count_if(done.parts, &RescheduledPart::changed);
      record.applied && done.parts.size() > 1)
    record.reason = fmt::format("{} of {} parts are faster; {}", changed, done.parts.size(), record.reason);
  return record;
}

}  // namespace

bool is_assembly_text(const std::filesystem::path& path) {
  std::error_code unreadable;
  return is_any(path.extension().native(), ".s .S") && std::filesystem::is_regular_file(path, unreadable) &&
         !holds_machine_code(path);
}

AssemblyCode::AssemblyCode(const std::filesystem::path& path, std::vector<std::string> flags,
                           const std::string& function, const Request& request, const CoreDescription& core)
    : source_(with_real_registers({read_text(path), path, std::move(flags)}, core.target, request.reserved)),
      options_{.selection = request.selection, .reserved = request.reserved, .no_alias = request.no_alias},
      core_(&core) {
  options_.selection.function = function;
  if (input_kind(request.input) == InputKind::workload) options_.returns = Returns::own_values;
  if (request.returns_nothing) options_.returns = Returns::nothing;
}

void AssemblyCode::check(const Decisions& decisions) const {
  for (const auto& [name, value] : decisions.asked) {
    if (is_any(name, "schedule pipeline ii unroll")) continue;
    throw Error(
        {source_.path.string()},
        fmt::format("'{}' needs C, C++ or LLVM IR; assembly takes schedule, pipeline, ii and unroll, and "
                    "--function, --loop or markers choose the part",
                    name));
  }
}

const Rescheduled& AssemblyCode::rescheduled(const Decisions& decisions) const {
  check(decisions);
  if (const auto found = known_.find(decisions.asked); found != known_.end()) return found->second;
  RescheduleOptions options = options_;
  options.pipeline = decisions.value("pipeline") == "modulo";
  options.unroll = decisions.count("unroll");
  options.ii = options.pipeline ? decisions.count("ii") : std::nullopt;
  if (!decisions.is_default("schedule")) {
    options.strategy = decisions.value("schedule");
  } else if (!options.pipeline && options.unroll.value_or(1) == 1) {
    options.strategy = "source";
  }
  return known_[decisions.asked] = reschedule(source_, *core_, options);
}

Compiled AssemblyCode::compiled(const Decisions& decisions) const {
  const Rescheduled& done = rescheduled(decisions);
  Compiled code{.assembly = done.text,
                .object = object_of({done.text, source_.path, source_.flags}, core_->target)};
  for (const char* name : {"pipeline", "ii", "schedule", "unroll"}) {
    if (decisions.asked.contains(name) || !decisions.is_default(name))
      code.decisions.push_back(assembly_record(name, decisions, done));
  }
  // The verifier tries the sizes at which a kernel starts to run.
  for (const RescheduledPart& part : done.parts) {
    if (part.is_loop)
      code.loops.push_back({.unroll = part.unroll,
                            .elements_per_iteration = *part.after.elements_per_iteration,
                            .stages = part.stages + 1});
  }
  return code;
}

void AssemblyCode::prepare(const Decisions& decisions, std::chrono::steady_clock::time_point deadline) {
  options_.deadline = deadline;
  const std::vector<RescheduledPart>& parts = rescheduled(decisions).parts;
  options_.deadline.reset();
  const auto saving = [](const RescheduledPart& part) {
    return std::pair(part.is_loop && part.changed, part.cycles_before - part.cycles_after);
  };
  if (!leading_part_ && !parts.empty())
    leading_part_ = std::ranges::max_element(parts, {}, saving) - parts.begin();
}

std::size_t AssemblyCode::leading_part(const Decisions& decisions) const {
  const std::vector<RescheduledPart>& parts = rescheduled(decisions).parts;
  const auto length = [](const RescheduledPart& part) {
    return std::pair(part.is_loop, part.before.body.size());
  };
  return leading_part_.value_or(std::ranges::max_element(parts, {}, length) - parts.begin());
}

}  // namespace portent
