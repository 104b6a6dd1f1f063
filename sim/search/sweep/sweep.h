#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/search/sweep/baseline.h"
#include "sim/search/sweep/folder.h"
#include "sim/search/sweep/summary.h"

namespace portent {

struct SweepOptions {
  unsigned jobs = 0;  ///< at once; 0: one for each processor, or as many as Slurm will run
  bool slurm = false;
  std::vector<std::string> sbatch_options;
  std::optional<SweepBaseline> baseline;
};

/// Runs the jobs that have no good result in the folder yet, and merges the results of all.
SweepSummary run_sweep(std::span<const SweepJob> jobs, const SweepFolder& folder,
                       const SweepOptions& options);

}  // namespace portent
