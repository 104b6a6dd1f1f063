#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <filesystem>
#include <optional>

#include "isa/support/files.h"
#include "isa/trace/trace_file.h"
#include "models/description/load.h"
#include "sim/cli/options.h"
#include "sim/cli/subcommand.h"
#include "sim/execute/executed_trace.h"
#include "sim/input/workload_input.h"
#include "sim/report/format/text_layout.h"
#include "sim/report/validation/validation.h"
#include "sim/validate/cases/validate_cases.h"
#include "sim/validate/changes.h"
#include "sim/validate/counters/validate_counters.h"

namespace portent {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t default_suspects = 5;

CounterFile read_counters(const std::string& path) {
  return parse_counters(read_text(path, max_counter_file_bytes), path);
}

class ValidateCommand final : public Subcommand {
 public:
  void declare(Flags& flags) override {
    flags.add("workload", workload_, "WORKLOAD", "The workload that the counters were read for");
    core_.declare(flags);
    flags.add("--cases", case_files_, "FILE", "Measured loops, one JSON object a line");
    flags.add("--counters", counters_, "FILE", "The output of perf stat, or lines of event,value");
    flags.add("--calls", calls_, 1, std::uint64_t{1} << 60, "How many calls the counters cover");
    flags.add("--baseline", baseline_, "FILE", "Counters to subtract: the same program, making no call");
    flags.add("--max-error", max_error_, "PERCENT", "Exit with status 1 if the mean error is higher");
    flags.add("--suspects", most_suspects_, 0, 100, "Name at most this many figures to change (default: 5)");
    flags.add_output("--suggest", suggestion_, Flags::Output::file,
                     "Write the suspects as a description that extends the core");
    flags.add("--all", every_row_, "List every case, not only the worst");
    decisions_.declare(flags);
    selection_.declare(flags);
    output_.declare(flags);
  }

  ExitStatus run() override {
    check_usage();
    const Format format = output_.format();
    const CoreDescription core = core_.load();
    const Validation validation = case_files_.empty() ? compare_counters(core) : compare_cases(core);
    output_.write([&](std::ostream& out) { write_validation(validation, format, every_row_, out); });
    if (format == Format::csv) {
      for (const std::string& warning : validation.warnings) spdlog::warn("{}", warning);
    }
    if (!suggestion_.empty()) suggest(core, validation);
    return passes(validation) ? ExitStatus::done : ExitStatus::check_failed;
  }

 private:
  void check_usage() const {
    const bool counted = !workload_.empty() || !counters_.empty() || calls_ || !baseline_.empty();
    if (case_files_.empty() ? workload_.empty() || counters_.empty() : counted) {
      throw Error("give either --cases FILE, or WORKLOAD --counters FILE --calls N");
    }
    if (counted && input_kind(workload_) != InputKind::workload) {
      throw Error({workload_}, "counters are compared with a workload (.yaml); 'portent init' drafts one");
    }
  }

  Validation compare_cases(const CoreDescription& core) const {
    std::vector<Case> cases;
    for (const std::string& file : case_files_) {
      for (Case& entry : parse_cases(read_text(file, max_case_file_bytes), file))
        cases.push_back(std::move(entry));
    }
    Validation validation = validate_cases(cases, core, most_suspects_.value_or(default_suspects));
    validation.input = fmt::format("{}", fmt::join(case_files_, ", "));
    return validation;
  }

  std::uint64_t calls_in(const CounterFile& file) const {
    if (!calls_ && !file.calls)
      throw Error("--counters needs --calls N: how many calls of the function they cover");
    if (calls_ && file.calls && calls_ != file.calls)
      throw Error({file.file},
                  fmt::format("these are the counts of {} calls; leave --calls out", *file.calls));
    return calls_ ? *calls_ : *file.calls;
  }

  Validation compare_counters(const CoreDescription& core) const {
    CounterMeasurement measurement{.counters = read_counters(counters_)};
    measurement.calls = calls_in(measurement.counters);
    if (!baseline_.empty()) measurement.baseline = read_counters(baseline_);
    const WorkloadInput input(selection_.request(workload_), core);
    const TemporaryDirectory folder;
    const fs::path recording = folder.path() / "call.ptrace";
    const std::unique_ptr<Trace> trace = trace_program(input.build(decisions_.decisions()));
    write_trace_file(recording, *trace, core.target, {});
    Validation validation = validate_counters(
        measurement, [&] { return open_trace_file(recording, core.target).trace; }, input.workload().calls,
        core, most_suspects_.value_or(default_suspects));
    validation.input = counters_;
    return validation;
  }

  void suggest(const CoreDescription& core, const Validation& validation) const {
    std::string parent = core_.cores.front();
    const CoreDescription unchanged = load_core(parent);
    if (fs::is_regular_file(parent)) {
      parent = fs::path(".") / fs::proximate(parent, fs::absolute(suggestion_).parent_path());
    }
    write_atomically(suggestion_, suggested_description(core, unchanged, parent, validation));
  }

  bool passes(const Validation& validation) const {
    const ErrorSummary& overall = validation.overall;
    if (!validation.comparable) return false;
    if (!max_error_ || (overall.rows > 0 && overall.mean_percent <= *max_error_)) return true;
    spdlog::error("the mean error is {:.2f}% over {}, and --max-error is {}%", overall.mean_percent,
                  count_of(overall.rows, "row"), *max_error_);
    return false;
  }

  std::string workload_;
  std::vector<std::string> case_files_;
  std::string counters_;
  std::string baseline_;
  std::string suggestion_;
  std::optional<std::uint64_t> calls_;
  std::optional<std::uint64_t> most_suspects_;
  std::optional<double> max_error_;
  bool every_row_ = false;
  CoreOptions core_;
  DecisionOptions decisions_;
  InputOptions selection_;
  OutputOptions output_;
};

}  // namespace

std::unique_ptr<Subcommand> make_validate_command() { return std::make_unique<ValidateCommand>(); }

}  // namespace portent
