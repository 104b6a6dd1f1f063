// Follows one run of the harness round by round: says which calls are warm-up and which are measured, checks
// their accesses against the buffers, and starts again if the warm-up's other data make the function fail.

#include "sim/execute/executed_trace.h"

#include <fmt/format.h>

#include <optional>
#include <utility>

#include "sim/execute/link/warm_up.h"
#include "sim/execute/qemu/batch_reader.h"
#include "sim/execute/qemu/buffer_bounds.h"
#include "sim/execute/qemu/relocated_data.h"

namespace portent {
namespace {

/// A run this long is tried without the simulation, which reaches the instruction limit ten times sooner.
constexpr std::uint64_t suspiciously_many_instructions = 20'000'000;

constexpr const char* padding_advice = "; if that is meant, give the buffer a larger 'count' or a 'padding'";

/// A round is the workload's calls on fresh buffers, or one run of its driver. The last round is measured.
class ExecutedTrace final : public Trace {
 public:
  explicit ExecutedTrace(Executable executable)
      : executable_(std::move(executable)), workload_(*executable_.workload), code_(executable_) {
    start_run();
    measured_ = workload_.warm_up == 0U;
  }

  Batch next() override {
    const bool starts = run_ && !run_->in_call();
    if (!run_ || (starts && !reach_call())) return {};
    const std::span<const Executed> ops = reader_->read();
    if (ops.empty()) {
      recover_or_fail(run_->finish().failure);
      return next();
    }
    if (const auto overrun = written_beyond(ops)) {
      recover_or_fail(*overrun);
      return next();
    }
    instructions_ += ops.size();
    if (instructions_ >= suspiciously_many_instructions && !std::exchange(known_to_end_, true)) require_end();
    const bool starts_call = starts && (driven() || calls_in_round_ == 0);
    if (!run_->in_call()) {
      ++calls_;
      ++calls_in_round_;
    }
    return {.ops = relocated_->apply(ops, measured_),
            .measured = measured_,
            .starts_call = starts_call,
            .repeats_call = starts && !starts_call,
            .forgets_branches = std::exchange(forgets_branches_, false)};
  }

  std::vector<std::string> warnings() const override {
    std::vector<std::string> all = warnings_;
    for (const Overrun& overrun : measured_bounds_ ? measured_bounds_->overruns() : std::vector<Overrun>())
      all.push_back(overrun.first + padding_advice);
    return all;
  }

  std::size_t round() const { return round_; }
  std::size_t seed() const { return rounds_[round_].inputs; }

 private:
  std::optional<std::string> written_beyond(std::span<const Executed> ops) {
    if (driven()) return std::nullopt;
    BoundsChecker& checker = rounds_[round_].inputs == 0 ? *measured_bounds_ : *other_bounds_;
    checker.check(ops);
    const auto written = std::ranges::find_if(checker.overruns(), &Overrun::store);
    if (written == checker.overruns().end()) return std::nullopt;
    return written->first + padding_advice;
  }

  bool driven() const { return !workload_.driver.empty(); }

  bool driver_is_warm() const {
    if (workload_.warm_up) return round_ >= *workload_.warm_up;
    return calls_ >= enough_warm_up_calls || instructions_ >= enough_warm_up_instructions;
  }

  void plan_calls(HarnessPlan& plan) {
    const Architecture architecture = executable_.target.architecture;
    RoundSchedule schedule = schedule_rounds(workload_, architecture, other_data_);
    plan.add_rounds(schedule.inputs, schedule.rounds, workload_.calls);
    rounds_ = std::move(schedule.rounds);
    forgets_before_ = schedule.forgets_before;
    const CallInputs& inputs = schedule.inputs.front();
    const std::vector<Extent> extents = buffer_extents(workload_, inputs, architecture);
    other_bounds_ = measured_bounds_.emplace(extents, executable_.target);
    relocated_.emplace(executable_, extents);
    const MemorySpan room = memory_map(workload_, architecture).buffers;
    if (inputs.address != room.start && other_data_) {
      warnings_.push_back(fmt::format(
          "the buffers need {} KiB and {} KiB are free on the chip, so they lie in external memory",
          inputs.memory.size() >> 10, room.size >> 10));
    }
  }

  void start_run() {
    HarnessPlan plan(executable_);
    driven() ? plan.add_driver() : plan_calls(plan);
    if (driven()) relocated_.emplace(executable_, std::span<const Extent>());
    run_.emplace(executable_, plan, Emulation::Detail::instructions, workload_.limits.instructions);
    reader_.emplace(*run_, code_);
  }

  void require_end() const {
    HarnessPlan plan(executable_);
    driven() ? plan.add_driver()
             : plan.add_calls(make_inputs(workload_, executable_.target.architecture, workload_.params), 1,
                              workload_.calls);
    Emulation run(executable_, plan, Emulation::Detail::calls, workload_.limits.instructions);
    if (const std::string failure = run.finish().failure; !failure.empty()) fail(failure);
  }

  /// False if that was the measured round.
  bool end_round() {
    if (measured_) {
      reader_.reset();
      run_.reset();
      return false;
    }
    const std::size_t ended = round_++;
    calls_in_round_ = 0;
    if (driven()) {
      // A driver makes its own data, the same in every run.
      forgets_branches_ = measured_ = driver_is_warm();
      start_run();
      return true;
    }
    while (rounds_[round_].unless_run && run_->instructions() >= *rounds_[round_].unless_run) ++round_;
    measured_ = round_ + 1 == rounds_.size();
    forgets_branches_ = ended < forgets_before_ && forgets_before_ <= round_;
    return true;
  }

  /// A function need only accept the data that it is measured on.
  void recover_or_fail(const std::string& failure) {
    if (driven() || rounds_[round_].inputs == 0) fail(failure);
    warnings_.push_back("warm-up used the measured call's data, as on other random data " + failure);
    other_data_ = false;
    round_ = calls_in_round_ = 0;
    start_run();
  }

  /// Follows the run into the next call; false if there is none to trace.
  bool reach_call() {
    if (!driven() && calls_in_round_ == workload_.calls && !end_round()) return false;
    while (!run_->in_call()) {
      if (run_->records().more()) {
        run_->follow_record();
        continue;
      }
      const std::string failure = run_->finish().failure;
      if (!failure.empty() || !driven()) fail(failure);
      if (!end_round()) return false;
    }
    return true;
  }

  [[noreturn]] void fail(const std::string& failure) const {
    check(!failure.empty(), "a run that stops early has a reason");
    throw Error({workload_.path}, failure);
  }

  Executable executable_;
  const Workload& workload_;
  CodeMap code_;
  std::optional<Emulation> run_;
  std::optional<BatchReader> reader_;
  std::optional<RelocatedData> relocated_;
  std::optional<BoundsChecker> measured_bounds_;
  std::optional<BoundsChecker> other_bounds_;  ///< of the rounds on other data
  std::vector<std::string> warnings_;

  bool measured_ = false;
  bool known_to_end_ = false;
  bool other_data_ = true;
  bool forgets_branches_ = false;
  std::vector<HarnessPlan::Round> rounds_;  ///< none for a driver
  std::size_t round_ = 0;
  std::size_t forgets_before_ = 0;
  std::uint64_t calls_ = 0;
  std::uint64_t calls_in_round_ = 0;
  std::uint64_t instructions_ = 0;
};

}  // namespace

std::unique_ptr<Trace> trace_program(const Executable& executable) {
  return std::make_unique<ExecutedTrace>(executable);
}

void follow_rounds(const Executable& executable,
                   const std::function<void(const Batch&, std::size_t round, std::size_t seed)>& see) {
  ExecutedTrace trace(executable);
  for (Batch batch = trace.next(); !batch.ops.empty(); batch = trace.next())
    see(batch, trace.round(), trace.seed());
}

}  // namespace portent
