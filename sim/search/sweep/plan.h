#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

#include "sim/search/sweep/job.h"

namespace portent {

inline constexpr std::size_t max_sweep_jobs = 100'000;

/// The jobs of a plan file, which docs/sweeps.md describes: by input, then core, then variant.
/// Every workload and core is read, so that a mistake shows before anything runs.
std::vector<SweepJob> plan_sweep(const std::filesystem::path& path);

}  // namespace portent
