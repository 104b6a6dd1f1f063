#include <spdlog/spdlog.h>

#include <filesystem>

#include "isa/support/file_guard.h"
#include "isa/support/files.h"
#include "sim/cli/options.h"
#include "sim/cli/subcommand.h"
#include "sim/report/sweep.h"
#include "sim/search/sweep/plan.h"
#include "sim/search/sweep/slurm.h"
#include "sim/search/sweep/sweep.h"

namespace portent {
namespace {

namespace fs = std::filesystem;

constexpr double default_threshold_percent = 1;

class SweepCommand final : public Subcommand {
 public:
  void declare(Flags& flags) override {
    flags.add("plan", plan_, "PLAN.yaml", "The workloads, cores and decisions", Flags::Need::required);
    flags.add_output("-o,--output", folder_, Flags::Output::folder,
                     "The folder for results; what it already holds is not run again", Flags::Need::required);
    flags.add("--baseline", baseline_, "DIR", "An earlier sweep, or its summary.json; a regression fails");
    flags.add("--threshold", threshold_, "PERCENT", "How much slower than the baseline a result may be (1)");
    flags.add("--strict", strict_, "Also fail if one of the baseline's results is gone");
    flags.add("--slurm", options_.slurm, "Run the jobs as a Slurm array, which --jobs throttles");
    flags.add("--sbatch", options_.sbatch_options, "OPTION",
              "An option for sbatch: --sbatch=--partition=long");
    flags.add("--task", task_, 0, max_sweep_jobs - 1, "Be one task of a Slurm array; --slurm passes this");
    flags.add("--tasks", tasks_, 1, max_sweep_jobs, "How many tasks that array has");
    output_.declare_format(flags);
    jobs_.declare(flags);
  }

  ExitStatus run() override {
    if (task_) {
      run_slurm_task(plan_, *task_, tasks_.value_or(usual_slurm_tasks), SweepFolder(folder_));
      return ExitStatus::done;
    }
    const Format format = output_.format();
    for (const char* name : {"summary.json", "summary.csv", "summary.html", "means.csv"})
      declare_output(fs::path(folder_) / name);
    if (options_.slurm) SlurmArray::declare_outputs(folder_);
    complete_options();
    const std::vector<SweepJob> jobs = plan_sweep(plan_);
    const SweepSummary summary = run_sweep(jobs, SweepFolder(folder_), options_);
    write_summaries(summary);
    output_.write([&](std::ostream& out) { write_sweep(summary, title(), format, out); });
    const std::size_t faults = summary.failures + summary.regressions + (strict_ ? summary.lost : 0);
    return faults > 0 ? ExitStatus::check_failed : ExitStatus::done;
  }

 private:
  std::string title() const { return fs::path(plan_).filename(); }

  void complete_options() {
    options_.jobs = jobs_.count();
    if (!options_.sbatch_options.empty() && !options_.slurm) throw Error("--sbatch needs --slurm");
    if (threshold_ && baseline_.empty()) throw Error("--threshold needs --baseline");
    if (strict_ && baseline_.empty()) throw Error("--strict needs --baseline");
    if (baseline_.empty()) return;
    options_.baseline = load_sweep_baseline(baseline_, threshold_.value_or(default_threshold_percent));
  }

  void write_summaries(const SweepSummary& summary) const {
    const fs::path folder = folder_;
    for (const auto& [name, format] : {std::pair{"summary.json", Format::json},
                                       {"summary.csv", Format::csv},
                                       {"summary.html", Format::html}}) {
      AtomicFile file(folder / name);
      write_sweep(summary, title(), format, file.stream());
      file.commit();
    }
    AtomicFile means(folder / "means.csv");
    write_sweep_means_csv(summary, means.stream());
    means.commit();
    spdlog::info("wrote summary.json, summary.csv, means.csv and summary.html in {}", folder_);
  }

  std::string plan_;
  std::string folder_;
  std::string baseline_;
  std::optional<double> threshold_;
  bool strict_ = false;
  std::optional<std::uint64_t> task_;
  std::optional<std::uint64_t> tasks_;
  SweepOptions options_;
  OutputOptions output_;
  JobOptions jobs_;
};

}  // namespace

std::unique_ptr<Subcommand> make_sweep_command() { return std::make_unique<SweepCommand>(); }

}  // namespace portent
