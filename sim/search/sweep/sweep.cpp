#include "sim/search/sweep/sweep.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "sim/search/sweep/slurm.h"
#include "sim/search/variants.h"

namespace portent {
namespace {

/// A job that failed runs again, as the cause may have been the machine's.
std::vector<SweepJob> unfinished(std::span<const SweepJob> jobs, const SweepFolder& folder) {
  std::vector<SweepJob> left;
  for (const SweepJob& job : jobs) {
    const std::optional<std::vector<Result>> results = folder.find(job);
    if (results && std::ranges::none_of(*results, has_failed)) continue;
    folder.forget(job);
    left.push_back(job);
  }
  spdlog::info("{} jobs: {} already done, {} to run", jobs.size(), jobs.size() - left.size(), left.size());
  return left;
}

void add_rows(const SweepJob& job, std::vector<Result> results, std::vector<SweepRow>& rows) {
  for (std::size_t i = 0; i < results.size(); ++i) {
    Result& result = results[i];
    result.name = i == 0 ? job.name : fmt::format("{} #{}", job.name, i + 1);
    result.core = job.core_name;
    result.listing = {};
    result.critical_path = {};
    result.profile = {};
    rows.push_back(
        {std::move(result), job.settings.empty() ? "default" : fmt::to_string(fmt::join(job.settings, " "))});
  }
}

}  // namespace

SweepSummary run_sweep(std::span<const SweepJob> jobs, const SweepFolder& folder,
                       const SweepOptions& options) {
  if (options.slurm) {
    const SlurmArray array(folder, options.sbatch_options);
    array.wait();
    array.submit(unfinished(jobs, folder));
    array.wait();
  } else {
    folder.run(unfinished(jobs, folder), options.jobs);
  }

  std::vector<SweepRow> rows;
  std::size_t inapplicable = 0;
  for (const SweepJob& job : jobs) {
    std::optional<std::vector<Result>> results = folder.find(job);
    if (!results) results = {failed_result(job, "the job left no result; run the sweep again to retry it")};
    inapplicable += results->empty() ? 1 : 0;
    add_rows(job, std::move(*results), rows);
  }
  if (rows.empty())
    throw Error("every variant has decisions, which need C, C++ or LLVM IR, and no input is such");
  SweepSummary summary = summarise_sweep(std::move(rows), options.baseline);
  if (inapplicable > 0) {
    summary.warnings.push_back(
        fmt::format("decisions do not apply to machine code, so {} of the jobs were left out", inapplicable));
  }
  return summary;
}

}  // namespace portent
