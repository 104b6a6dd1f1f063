#include "sim/search/sweep/job.h"

#include <algorithm>

#include "models/description/load.h"
#include "sim/search/kernel.h"
#include "sim/search/sweep/stored_json.h"

namespace portent {

// NOLINTNEXTLINE(readability-identifier-naming)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SweepJob, name, core_name, settings, input, params, flags, core, overrides,
                                   fingerprint)

namespace {

/// The dearest comes first, as the row that bears the input's own name.
std::vector<Result> main_loops(Kernel& kernel, const Decisions& decisions) {
  std::vector<Result> results = kernel.measure(decisions);
  std::erase_if(results, [](const Result& result) { return result.loop->role != "main"; });
  if (results.size() > 1) kernel.prepare_ranking(nullptr);
  std::ranges::stable_partition(
      results, [&](const Result& result) { return result.loop->id == kernel.request().selection.loop; });
  return results;
}

}  // namespace

std::vector<Result> run_sweep_job(const SweepJob& job) {
  const CoreDescription core = load_core(job.core, job.overrides);
  const auto kernel =
      open_kernel({.input = job.input, .compiler_flags = job.flags, .params = job.params}, core);
  if (kernel->source() == nullptr && !job.settings.empty()) return {};
  if (input_kind(job.input) == InputKind::source) return main_loops(*kernel, parse_decisions(job.settings));
  kernel->prepare_ranking(nullptr);
  return kernel->measure(parse_decisions(job.settings));
}

std::string store_sweep_jobs(std::span<const SweepJob> jobs) { return stored_json({{"jobs", jobs}}); }

std::vector<SweepJob> load_sweep_jobs(const std::filesystem::path& path) {
  std::vector<SweepJob> jobs;
  read_stored_json(path, "a list of jobs", [&](const nlohmann::json& json) { json.at("jobs").get_to(jobs); });
  return jobs;
}

}  // namespace portent
