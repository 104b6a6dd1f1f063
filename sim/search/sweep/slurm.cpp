#include "sim/search/sweep/slurm.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "isa/support/file_guard.h"
#include "isa/support/files.h"
#include "isa/support/process.h"
#include "sim/search/progress.h"
#include "sim/search/sweep/fingerprint.h"

namespace portent {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// Paths reach these as arguments, so none is ever read as shell. The second is for a site with no arrays.
constexpr const char* task_script = "#!/bin/sh\nexec \"$@\" --task \"$SLURM_ARRAY_TASK_ID\"\n";
constexpr const char* only_task_script = "#!/bin/sh\nexec \"$@\" --task 0\n";

/// A busy controller lets a request time out now and then.
constexpr unsigned most_unanswered_polls = 5;

}  // namespace

SlurmArray::SlurmArray(const SweepFolder& folder, std::span<const std::string> sbatch_options,
                       unsigned at_once)
    : folder_(folder),
      work_(folder.path() / "slurm"),
      options_(read_sbatch_options(sbatch_options)),
      name_("portent-" + short_hash(fs::canonical(folder.path()).string())) {
  if (at_once != 0) options_.throttle = std::min<std::size_t>(options_.throttle.value_or(at_once), at_once);
  clear_slurm_variables();
}

void SlurmArray::declare_outputs(const fs::path& folder) {
  declare_output_folder(folder / "slurm");
  for (const char* name : {"jobs.json", "task.sh", "lock"}) declare_output(folder / "slurm" / name);
}

void SlurmArray::run(const std::function<std::vector<SweepJob>()>& unfinished) const {
  fs::create_directories(work_);
  {
    // Two commands that both found the queue empty would both submit. Where the file system has no locks,
    // the queue alone must do.
    std::error_code error;
    llvm::raw_fd_ostream file((work_ / "lock").string(), error, llvm::sys::fs::OF_Append);
    if (error) throw Error({work_ / "lock"}, "cannot write: " + error.message());
    const auto lock = llvm::expectedToOptional(file.lock());
    wait();
    submit(unfinished());
  }
  wait();
}

std::vector<std::string> SlurmArray::slurm_command(const char* program) const {
  std::vector<std::string> arguments = {require_program(program, "slurm-client")};
  if (!options_.clusters.empty()) arguments.push_back("--clusters=" + options_.clusters);
  return arguments;
}

/// Without --all, squeue leaves out hidden partitions. It may print a cluster's name above its tasks.
std::size_t SlurmArray::queued_tasks() const {
  std::vector<std::string> arguments = slurm_command("squeue");
  llvm::append_values(arguments, "--all", "--noheader", "--array", "--me", "--name=" + name_, "--format=%i");
  const std::string lines = run_or_throw({arguments});
  return llvm::count_if(llvm::split(lines, '\n'),
                        [](llvm::StringRef line) { return !line.empty() && llvm::isDigit(line.front()); });
}

void SlurmArray::wait() const {
  const std::size_t total = queued_tasks();
  if (total == 0) return;
  spdlog::info("waiting for {} Slurm tasks, which outlive this command; `scancel {}--name={}` stops them",
               total, options_.clusters.empty() ? "" : "--clusters=" + options_.clusters + " ", name_);
  const Progress progress("slurm", total);
  // A cluster's controller is shared, so a long wait asks it seldom.
  std::chrono::milliseconds pause = 500ms;
  unsigned unanswered = 0;
  for (std::size_t left = total; left > 0;) {
    progress.show(total - std::min(left, total));
    std::this_thread::sleep_for(pause);
    pause = std::min<std::chrono::milliseconds>(pause * 11 / 10, 30s);
    try {
      left = queued_tasks();
      unanswered = 0;
    } catch (const Error&) {
      if (++unanswered > most_unanswered_polls) throw;
    }
  }
}

void SlurmArray::submit(std::span<const SweepJob> jobs) const {
  if (jobs.empty()) return;
  const std::size_t tasks = std::min(
      {jobs.size(), options_.tasks.value_or(usual_slurm_tasks), most_array_tasks(options_.clusters)});
  write_atomically(work_ / "jobs.json", store_sweep_jobs(jobs));
  write_atomically(work_ / "task.sh", tasks == 0 ? only_task_script : task_script);

  // Ours come last, as the last of an option wins.
  std::vector<std::string> arguments = slurm_command("sbatch");
  llvm::append_range(arguments, options_.passed_on);
  llvm::append_values(arguments, "--parsable", "--job-name=" + name_, "--chdir=" + work_.string(),
                      tasks == 0 ? "--output=0.log" : "--output=%a.log");
  if (tasks != 0) {
    arguments.push_back(fmt::format("--array=0-{}", tasks - 1));
    if (options_.throttle) arguments.back() += fmt::format("%{}", *options_.throttle);
  }
  llvm::append_values(arguments, "task.sh", fs::canonical("/proc/self/exe"), "sweep", work_ / "jobs.json",
                      "-o", folder_.path(), fmt::format("--tasks={}", std::max<std::size_t>(tasks, 1)));
  const std::string id = run_or_throw({.arguments = arguments, .directory = work_});
  spdlog::info("submitted Slurm {} {}; its logs are in {}", tasks == 0 ? "job" : "array",
               llvm::StringRef(id).trim().str(), work_.string());
}

void run_slurm_task(const fs::path& job_list, std::size_t task, std::size_t tasks,
                    const SweepFolder& folder) {
  const std::vector<SweepJob> jobs = load_sweep_jobs(job_list);
  std::vector<SweepJob> share;
  for (std::size_t i = task; i < jobs.size(); i += tasks) share.push_back(jobs[i]);
  folder.run(share, 1);
}

}  // namespace portent
