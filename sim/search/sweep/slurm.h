#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "sim/search/sweep/folder.h"
#include "sim/search/sweep/slurm_site.h"

namespace portent {

/// Unless the user asks for more, or the site allows fewer. With more jobs, each task runs several.
inline constexpr std::size_t usual_slurm_tasks = 1000;

/// Runs a folder's jobs as Slurm arrays. The nodes must see the folder, the inputs and Portent at the same
/// paths.
class SlurmArray {
 public:
  /// No more than `at_once` tasks run at a time, unless that is 0.
  SlurmArray(const SweepFolder& folder, std::span<const std::string> sbatch_options, unsigned at_once);

  /// The files that run() writes in a sweep's folder.
  static void declare_outputs(const std::filesystem::path& folder);

  /// Waits for any array of this folder, as an interrupted sweep leaves its own running. Then submits the
  /// jobs that are still unfinished, and waits for those.
  void run(const std::function<std::vector<SweepJob>()>& unfinished) const;

 private:
  std::vector<std::string> slurm_command(const char* program) const;
  std::size_t queued_tasks() const;
  void wait() const;
  void submit(std::span<const SweepJob> jobs) const;

  const SweepFolder& folder_;
  std::filesystem::path work_;
  SbatchOptions options_;
  std::string name_;
};

/// What one of an array's `tasks` does: its share of the jobs in the list that SlurmArray wrote.
void run_slurm_task(const std::filesystem::path& job_list, std::size_t task, std::size_t tasks,
                    const SweepFolder& folder);

}  // namespace portent
