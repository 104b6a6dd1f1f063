#include "sim/search/sweep/sweep.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <map>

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
  spdlog::info("{} job{}: {} already done, {} to run", jobs.size(), jobs.size() == 1 ? "" : "s",
               jobs.size() - left.size(), left.size());
  return left;
}

/// Loops are numbered through the whole file, so one function's would change with the code above it.
std::string region_of(const Result& result, std::map<std::string, unsigned>& seen) {
  if (!result.loop || result.mode != Mode::loop) return "";
  llvm::StringRef name = result.name;
  const bool numbered = name.consume_back(fmt::format("loop {}", result.loop->id));
  const unsigned place = ++seen[name.str()];
  if (numbered) return fmt::format("{}loop {}", name.str(), place);
  return place == 1 ? result.name : fmt::format("{} #{}", result.name, place);
}

void add_rows(const SweepJob& job, std::vector<Result> results, std::vector<SweepRow>& rows,
              std::vector<UnmeasuredLoop>& unmeasured) {
  const std::string variant = job.settings.empty() ? "default" : fmt::to_string(fmt::join(job.settings, " "));
  std::vector<SweepRow*> in_code_order;
  const std::size_t first = rows.size();
  for (Result& result : results) {
    MnemonicCounts mnemonics = mnemonics_of(result);
    if (result.loop && result.loop->role == unmeasured_role) {
      unmeasured.push_back(
          {job.name, job.core_name, variant, result.name, result.failure, std::move(mnemonics)});
    } else {
      rows.push_back({.result = std::move(result),
                      .variant = variant,
                      .input = job.name,
                      .mnemonics = std::move(mnemonics)});
    }
  }
  const std::span added = std::span(rows).subspan(first);
  for (SweepRow& row : added) in_code_order.push_back(&row);
  std::ranges::stable_sort(in_code_order, {},
                           [](const SweepRow* row) { return row->result.loop ? row->result.loop->id : 0; });
  std::map<std::string, unsigned> seen;
  for (SweepRow* row : in_code_order) row->region = region_of(row->result, seen);

  for (std::size_t i = 0; i < added.size(); ++i) {
    Result& result = added[i].result;
    added[i].source_loop = result.generated && result.mode == Mode::loop ? result.name : added[i].region;
    result.name = i == 0 ? job.name : fmt::format("{} #{}", job.name, i + 1);
    result.core = job.core_name;
    result.listing = {};
    result.critical_path = {};
    result.profile = {};
  }
}

}  // namespace

SweepSummary run_sweep(std::span<const SweepJob> jobs, const SweepFolder& folder,
                       const SweepOptions& options) {
  if (options.slurm) {
    SlurmArray(folder, options.sbatch_options, options.jobs).run([&] { return unfinished(jobs, folder); });
  } else {
    folder.run(unfinished(jobs, folder), options.jobs);
  }

  std::vector<SweepRow> rows;
  std::vector<UnmeasuredLoop> unmeasured;
  std::size_t inapplicable = 0;
  for (const SweepJob& job : jobs) {
    std::optional<std::vector<Result>> results = folder.find(job);
    if (!results) results = {failed_result(job, "the job left no result; run the sweep again to retry it")};
    inapplicable += results->empty() ? 1 : 0;
    add_rows(job, std::move(*results), rows, unmeasured);
  }
  if (rows.empty())
    throw Error("every variant has decisions, which need C, C++ or LLVM IR, and no input is such");
  SweepSummary summary = summarise_sweep(std::move(rows), options.baseline ? &*options.baseline : nullptr,
                                         std::move(unmeasured));
  if (inapplicable > 0) {
    summary.warnings.push_back(
        fmt::format("decisions do not apply to machine code, so {} of the jobs were left out", inapplicable));
  }
  return summary;
}

}  // namespace portent
