#include "sim/validate/counters/validate_counters.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <tuple>
#include <utility>

#include "isa/arch/architecture.h"
#include "sim/system/simulate.h"
#include "sim/validate/counters/event_readings.h"
#include "sim/validate/counters/quantities.h"
#include "sim/validate/suspects.h"

namespace portent {
namespace {

// The caller's loop and the call itself are counted on hardware, and are not simulated.
constexpr double instruction_tolerance = 0.02;
constexpr double instructions_around_call = 16;

/// Looking for suspects simulates the call a few hundred times.
constexpr std::int64_t most_instructions_for_suspects = 200'000;

/// perf starts a pinned program on any core, so another PMU always sees a little.
constexpr double least_percent_on_one_pmu = 90;

/// Multiplexing leaves an event more than this. One that had less was opened for another kind of core.
constexpr double least_percent_counted = 3;

/// Cortex-M's event counters, unless two are chained, and its cycle counter.
constexpr double event_counter_range = 0x1p16;
constexpr double cycle_counter_range = 0x1p32;

class Comparison {
 public:
  Comparison(const CounterMeasurement& measurement, const CoreDescription& core)
      : measurement_(measurement),
        events_(hardware_events(core)),
        validation_{.kind = Validation::Kind::counters, .core = core.name},
        bare_metal_(info_of(core.target).bare_metal) {
    validation_.warnings = measurement.counters.warnings;
    const EventReadings found = read_events(measurement.counters, events_);
    matched_ = found.events;
    check_choice(found);
    for (const UnreadLine& line : measurement.counters.unread) check_unread(line);
    if (measurement.baseline) {
      const std::vector<std::string>& doubts = measurement.baseline->warnings;
      validation_.warnings.insert(validation_.warnings.end(), doubts.begin(), doubts.end());
      baseline_ = read_events(*measurement.baseline, events_, found.pmu).events;
    }
    if (std::ranges::none_of(matched_,
                             [](const EventReading& each) { return each.reading.value.has_value(); }))
      refuse();
  }

  Validation compare(const Quantities& quantities, double simulated_calls) {
    for (const EventReading& each : matched_) {
      const Expression& counts = each.event->counts;
      const auto total =
          counts.evaluate([&](const std::string& name, auto /*arguments*/) { return quantities.at(name); });
      const bool renamed = &each == best_count_of("cycles") || &each == best_count_of("instructions");
      ValidationRow row{.name = renamed ? counts.text() : each.event->name,
                        .predicted = static_cast<double>(total) / simulated_calls};
      measure(*each.event, each.reading, row);
      validation_.rows.push_back(std::move(row));
    }
    check_instructions();
    score();
    return validation_;
  }

 private:
  void check_choice(const EventReadings& found) {
    if (!found.unused.empty()) {
      validation_.warnings.push_back(
          fmt::format("not compared, as they repeat an event or are not among the 'counters' of {}: {}",
                      validation_.core, fmt::join(found.unused, ", ")));
    }
    if (found.pmu.empty()) return;
    const bool split = found.pmu_percent < least_percent_on_one_pmu;
    validation_.warnings.push_back(fmt::format(
        "the file has counts from several kinds of core, and {:.1f}% of the work was on {}{}",
        found.pmu_percent, found.pmu,
        split ? ", so the cycles cannot be trusted; keep the program on one core with 'taskset -c CPU'"
              : fmt::format(", which is taken for {}", validation_.core)));
    validation_.comparable = !split;
    several_pmus_ = true;
  }

  /// Several events may stand for one quantity. That of user mode is best, as no kernel is simulated; then
  /// the one that goes by the quantity's name, and not a count of speculation.
  const EventReading* best_count_of(std::string_view quantity) const {
    const HardwareEvent* named = find_event(events_, quantity);
    const auto best = std::ranges::max_element(matched_, {}, [&](const EventReading& each) {
      return std::tuple(each.event->is(quantity), each.reading.value > 0, each.user_mode,
                        each.event == named);
    });
    return best->event->is(quantity) ? &*best : nullptr;
  }

  /// A line that names an event which no other line counts was probably meant to count it.
  void check_unread(const UnreadLine& line) {
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(line.text, words, " \t,;|=\"");
    for (const llvm::StringRef word : words) {
      const HardwareEvent* event = llvm::isAlpha(word.front()) ? find_event(events_, word) : nullptr;
      if (event == nullptr || std::ranges::count(matched_, event, &EventReading::event) > 0) continue;
      validation_.warnings.push_back(fmt::format("{}: no count of {} can be read in '{}'",
                                                 to_string(line.location), word.str(), line.text));
    }
  }

  [[noreturn]] void refuse() const {
    if (!matched_.empty()) {
      throw Error(matched_.front().reading.location,
                  "every counter is <not counted> or <not supported>; a virtual machine often has no "
                  "counters, and on big.LITTLE an event counts on one kind of core only");
    }
    std::vector<std::string> names(events_.size());
    std::ranges::transform(events_, names.begin(), &HardwareEvent::name);
    throw Error({measurement_.counters.file}, fmt::format("holds no event that {} knows; it has {}",
                                                          validation_.core, fmt::join(names, ", ")));
  }

  void warn(ValidationRow& row, std::string note) {
    validation_.warnings.push_back(fmt::format("{}: {}", row.name, note));
    row.note = std::move(note);
  }

  /// One count beyond 16 bits shows that the counters were chained, and a short run that they had no need.
  bool has_wrapped(const HardwareEvent& event, double count, double predicted) const {
    if (!bare_metal_) return false;
    const double expected = predicted * static_cast<double>(measurement_.calls);
    if (measurement_.counters.calls) return false;  // microbench watches for overflow itself
    if (event.is("cycles")) return count < cycle_counter_range && expected >= 2 * cycle_counter_range;
    return expected >= event_counter_range && std::ranges::all_of(matched_, [](const EventReading& each) {
             return each.event->is("cycles") == (each.reading.value >= event_counter_range);
           });
  }

  void measure(const HardwareEvent& event, const CounterReading& reading, ValidationRow& row) {
    if (!reading.value) return warn(row, "not counted, so not compared");
    double total = *reading.value;
    double running = reading.running_percent;
    if (measurement_.baseline) {
      const auto base = std::ranges::find(baseline_, &event, &EventReading::event);
      if (base == baseline_.end() || !base->reading.value)
        return warn(row, "not counted in the baseline, so not compared");
      total -= *base->reading.value;
      running = std::min(running, base->reading.running_percent);
    }
    if (total <= 0 && event.is("cycles")) {
      throw Error(reading.location,
                  measurement_.baseline
                      ? "the baseline has as many cycles or more; are the two files swapped?"
                      : "no cycle was counted; was the counter enabled, and for the kind of core that the "
                        "program ran on?");
    }
    if (*reading.value == 0 && event.is("instructions"))
      return warn(row, "reads 0, as on a kind of core that the program did not run on, so not compared");
    if (has_wrapped(event, *reading.value, *row.predicted)) {
      return warn(row, event.is("cycles")
                           ? "the 32-bit counter has probably wrapped, so not compared; count fewer calls"
                           : "the 16-bit counter has probably wrapped, so not compared; chain two counters, "
                             "or count fewer calls");
    }
    if (total < 0) return warn(row, "lower than in the baseline, so not compared");
    row.measured = total / static_cast<double>(measurement_.calls);
    // Where the file names several PMUs, a little time on the others has had its warning.
    if (running >= (several_pmus_ ? least_percent_on_one_pmu : 100)) return;
    const bool too_little = running < least_percent_counted && event.is("cycles");
    warn(row,
         fmt::format("multiplexed, or at times on another kind of core: counted for {:.0f}% of the run, {}",
                     std::floor(running),
                     too_little ? "which is too little to trust" : "and scaled up by perf"));
    validation_.comparable &= !too_little;
  }

  ValidationRow* find_row(std::string_view name) {
    const auto found = std::ranges::find_if(
        validation_.rows, [&](const ValidationRow& row) { return row.name == name && row.measured; });
    return found == validation_.rows.end() ? nullptr : &*found;
  }

  void check_instructions() {
    const ValidationRow* row = find_row("instructions");
    if (row == nullptr) {
      validation_.warnings.emplace_back(
          "with no count of instructions, nothing shows that the same code was measured");
    } else if (std::abs(*row->measured - *row->predicted) >
               instruction_tolerance * *row->predicted + instructions_around_call) {
      validation_.comparable = false;
      validation_.warnings.push_back(
          fmt::format("the instruction counts differ: {:.0f} a call measured, {:.0f} simulated, so the "
                      "cycles cannot be trusted; check "
                      "--calls, --baseline, the workload's params and the compiler flags",
                      *row->measured, *row->predicted));
    }
  }

  void score() {
    if (const ValidationRow* cycles = find_row("cycles")) {
      for (ValidationRow& row : validation_.rows) row.scored = &row == cycles;
    } else {
      validation_.warnings.emplace_back("with no count of cycles, the mean error covers the other counters");
    }
    validation_.overall = summarise(validation_.rows);
  }

  const CounterMeasurement& measurement_;
  std::vector<HardwareEvent> events_;
  Validation validation_;
  bool bare_metal_;
  bool several_pmus_ = false;
  std::vector<EventReading> matched_;
  std::vector<EventReading> baseline_;
};

}  // namespace

Validation validate_counters(const CounterMeasurement& measurement, const TraceFactory& make_trace,
                             std::uint64_t calls_per_start, const CoreDescription& core,
                             std::size_t most_suspects) {
  Comparison comparison(measurement, core);
  const std::unique_ptr<Trace> trace = make_trace();
  const CountedRun run = count_run(*trace, core);
  const auto calls = static_cast<double>(std::max<std::uint64_t>(run.calls, 1) * calls_per_start);
  Validation validation = comparison.compare(run.quantities, calls);
  for (std::string& warning : trace->warnings()) validation.warnings.push_back(std::move(warning));

  const auto cycles = std::ranges::find(validation.rows, "cycles", &ValidationRow::name);
  if (!validation.comparable || cycles == validation.rows.end() || !cycles->measured || most_suspects == 0)
    return validation;
  if (run.quantities.at("instructions") > most_instructions_for_suspects) {
    validation.warnings.push_back(fmt::format("suspects are sought only in calls of up to {} instructions",
                                              most_instructions_for_suspects));
    return validation;
  }
  const auto predict = [&](const CoreDescription& changed) {
    return static_cast<double>(simulate(*make_trace(), changed).cycles) / calls;
  };
  validation.suspects =
      find_suspects(core, {{*cycles->measured, *cycles->predicted, predict, run.executions}}, most_suspects);
  return validation;
}

}  // namespace portent
