// What the user's options, the environment and the site's configuration make of a sweep's array.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace portent {

/// The user's options for sbatch, with those set apart that a sweep must act on itself.
struct SbatchOptions {
  std::vector<std::string> passed_on;
  std::optional<std::size_t> tasks;     ///< the number of indices in --array
  std::optional<std::size_t> throttle;  ///< what follows its %
  std::string clusters;                 ///< as --clusters takes them; empty for the local one
};

/// As for sbatch, the last of an option wins, and an option wins over its SBATCH_ variable.
SbatchOptions read_sbatch_options(std::span<const std::string> words);

/// Removes the variables that would hide an array from squeue, or make sbatch wait.
void clear_slurm_variables();

/// By MaxArraySize and max_array_tasks; 0 where the site allows no arrays.
std::size_t most_array_tasks(const std::string& clusters);

}  // namespace portent
