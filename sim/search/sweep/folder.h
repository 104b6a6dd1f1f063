#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/search/sweep/job.h"

namespace portent {

/// A sweep's output folder. Each job's results are one file, written whole by whoever ran it.
class SweepFolder {
 public:
  explicit SweepFolder(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }

  /// Nothing if the job has not run, or ran on other inputs than today's.
  std::optional<std::vector<Result>> find(const SweepJob& job) const;

  /// Runs the jobs in forked workers, `at_once` at a time, and keeps each one's results or failure.
  void run(std::span<const SweepJob> jobs, unsigned at_once) const;

  void forget(const SweepJob& job) const;

 private:
  std::filesystem::path file_of(const SweepJob& job) const;

  std::filesystem::path path_;
};

Result failed_result(const SweepJob& job, const std::string& failure);

}  // namespace portent
