#include "sim/validate/counters/validate_counters.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "sim/system/simulate.h"
#include "sim/validate/counters/events.h"
#include "sim/validate/counters/quantities.h"
#include "sim/validate/suspects.h"

namespace portent {
namespace {

// The caller's loop and the call itself are counted on hardware, and are not simulated.
constexpr double instruction_tolerance = 0.02;
constexpr double instructions_around_call = 16;

/// Looking for suspects simulates the call a few hundred times.
constexpr std::int64_t most_instructions_for_suspects = 200'000;

struct Matched {
  const HardwareEvent* event;
  const CounterReading* reading;
};

class Comparison {
 public:
  Comparison(const CounterMeasurement& measurement, const CoreDescription& core)
      : measurement_(measurement),
        events_(hardware_events(core)),
        validation_{.kind = Validation::Kind::counters, .core = core.name} {
    validation_.warnings = measurement.counters.warnings;
    matched_ = match(measurement.counters, validation_.warnings);
    for (const UnreadLine& line : measurement.counters.unread) check_unread(line);
    if (measurement.baseline) {
      const std::vector<std::string>& doubts = measurement.baseline->warnings;
      validation_.warnings.insert(validation_.warnings.end(), doubts.begin(), doubts.end());
      std::vector<std::string> unused_events;  // the warning about the counters names these too
      baseline_ = match(*measurement.baseline, unused_events);
    }
    if (std::ranges::none_of(matched_, [](const Matched& entry) { return entry.reading->value.has_value(); }))
      refuse();
  }

  Validation compare(const Quantities& quantities, double simulated_calls) {
    for (const auto& [event, reading] : matched_) {
      const auto total = event->counts.evaluate(
          [&](const std::string& name, auto /*arguments*/) { return quantities.at(name); });
      const bool basic = event->is("cycles") || event->is("instructions");
      const bool renamed = basic && find_row(event->counts.text()) == nullptr;
      ValidationRow row{.name = renamed ? event->counts.text() : event->name,
                        .predicted = static_cast<double>(total) / simulated_calls};
      measure(*event, *reading, row);
      validation_.rows.push_back(std::move(row));
    }
    check_instructions();
    score();
    return validation_;
  }

 private:
  /// One reading for each event: the first that was counted.
  std::vector<Matched> match(const CounterFile& file, std::vector<std::string>& warnings) const {
    std::vector<Matched> matched;
    std::vector<std::string> unused;
    for (const CounterReading& reading : file.readings) {
      const HardwareEvent* event = find_event(events_, reading.event);
      const auto earlier = std::ranges::find(matched, event, &Matched::event);
      if (event != nullptr && earlier == matched.end()) {
        matched.push_back({event, &reading});
      } else if (event != nullptr && !earlier->reading->value) {
        earlier->reading = &reading;
      } else {
        unused.push_back(reading.event);
      }
    }
    if (!unused.empty()) {
      warnings.push_back(
          fmt::format("not compared, as they repeat an event or are not among the 'counters' of {}: {}",
                      validation_.core, fmt::join(unused, ", ")));
    }
    return matched;
  }

  /// A line that names an event which no other line counts was probably meant to count it.
  void check_unread(const UnreadLine& line) {
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(line.text, words, " \t,;|=\"");
    for (const llvm::StringRef word : words) {
      const HardwareEvent* event = llvm::isAlpha(word.front()) ? find_event(events_, word) : nullptr;
      if (event == nullptr || std::ranges::count(matched_, event, &Matched::event) > 0) continue;
      validation_.warnings.push_back(fmt::format("{}: no count of {} can be read in '{}'",
                                                 to_string(line.location), word.str(), line.text));
    }
  }

  [[noreturn]] void refuse() const {
    if (!matched_.empty()) {
      throw Error(
          matched_.front().reading->location,
          "every counter is <not counted> or <not supported>; a virtual machine often has no counters");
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

  void measure(const HardwareEvent& event, const CounterReading& reading, ValidationRow& row) {
    if (!reading.value) return warn(row, "not counted, so not compared");
    double total = *reading.value;
    double running = reading.running_percent;
    if (measurement_.baseline) {
      const auto base = std::ranges::find(baseline_, &event, &Matched::event);
      if (base == baseline_.end() || !base->reading->value)
        return warn(row, "not counted in the baseline, so not compared");
      total -= *base->reading->value;
      running = std::min(running, base->reading->running_percent);
    }
    if (total <= 0 && event.is("cycles")) {
      throw Error(reading.location,
                  measurement_.baseline
                      ? "the baseline has as many cycles or more; are the two files swapped?"
                      : "no cycle was counted; was the counter enabled?");
    }
    if (total < 0) return warn(row, "lower than in the baseline, so not compared");
    row.measured = total / static_cast<double>(measurement_.calls);
    if (running < 100)
      warn(row, fmt::format("multiplexed: counted for {:.0f}% of the run, and scaled up by perf",
                            std::floor(running)));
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
  std::vector<Matched> matched_;
  std::vector<Matched> baseline_;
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
