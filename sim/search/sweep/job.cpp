#include "sim/search/sweep/job.h"

#include <algorithm>

#include "isa/loops/unmeasurable_loops.h"
#include "isa/program/function_names.h"
#include "models/description/load.h"
#include "sim/input/input.h"
#include "sim/search/sweep/stored_json.h"

namespace portent {

// NOLINTNEXTLINE(readability-identifier-naming)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SweepJob, name, core_name, settings, input, params, flags, core, overrides,
                                   fingerprint)

namespace {

/// The slowest comes first, as the row that bears the input's own name.
std::vector<Result> main_loops(Input& input, const Decisions& decisions) {
  std::vector<Result> results = input.measure(decisions);
  std::erase_if(results, [](const Result& result) { return result.loop->role != "main"; });
  if (results.size() > 1) input.prepare_ranking(nullptr);
  std::ranges::stable_partition(
      results, [&](const Result& result) { return result.loop->id == input.request().selection.loop; });
  return results;
}

void add_unmeasured(const Program& program, std::vector<Result>& results) {
  if (!program.marked.empty()) return;
  for (const UnmeasurableLoop& loop : find_unmeasurable_loops(program)) {
    Result& result = results.emplace_back();
    result.name = source_name(loop.body.front().function);
    result.loop = {.role = unmeasured_role};
    result.failure = loop.reason;
    for (const Instruction& instruction : loop.body) result.listing.push_back({.text = instruction.text});
  }
}

}  // namespace

std::vector<Result> run_sweep_job(const SweepJob& job) {
  const CoreDescription core = load_core(job.core, job.overrides);
  const auto input =
      open_input({.input = job.input, .compiler_flags = job.flags, .params = job.params}, core);
  if (input->source() == nullptr && !job.settings.empty()) return {};
  const Decisions decisions = parse_decisions(job.settings);
  const InputKind kind = input_kind(job.input);
  if (kind == InputKind::source) {
    const Program program = read_object(input->generate(decisions, false).object, job.input, core.target);
    std::vector<Result> results = main_loops(*input, decisions);
    add_unmeasured(program, results);
    return results;
  }
  input->prepare_ranking(nullptr);
  std::vector<Result> results = input->measure(decisions);
  if (kind != InputKind::machine_code) return results;
  for (const Program& program : load_programs(job.input, core.target, job.flags))
    add_unmeasured(program, results);
  return results;
}

std::string store_sweep_jobs(std::span<const SweepJob> jobs) { return stored_json({{"jobs", jobs}}); }

std::vector<SweepJob> load_sweep_jobs(const std::filesystem::path& path) {
  std::vector<SweepJob> jobs;
  read_stored_json(path, "a list of jobs", [&](const nlohmann::json& json) { json.at("jobs").get_to(jobs); });
  return jobs;
}

}  // namespace portent
