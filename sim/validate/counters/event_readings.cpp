#include "sim/validate/counters/event_readings.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <tuple>
#include <utility>

namespace portent {
namespace {

struct SpeltReading : EventReading {
  std::string pmu;
};

/// perf opens an event on each PMU, and scales each count up to the whole run. This is undone to see where
/// the work was.
void find_busiest_pmu(std::span<const SpeltReading> all, EventReadings& found) {
  std::set<std::string> named;
  for (const SpeltReading& each : all) named.insert(each.pmu);
  if (named.size() - named.count("") < 2) return;
  for (const std::string_view quantity : {"cycles", "instructions", ""}) {
    std::map<std::string, double> work;
    double total = 0;
    for (const SpeltReading& each : all) {
      if (each.pmu.empty() || !(quantity.empty() || each.event->is(quantity))) continue;
      const double counted = each.reading.value.value_or(0) * each.reading.running_percent;
      work[each.pmu] += counted;
      total += counted;
    }
    if (total == 0) continue;
    const auto busiest = std::ranges::max_element(work, {}, [](const auto& each) { return each.second; });
    found.pmu = busiest->first;
    found.pmu_percent = 100 * busiest->second / total;
    return;
  }
}

/// Counts that each cover the whole run, as those of `perf stat -a` do, are parts of one total.
void add_other_pmus(std::span<const SpeltReading> all, const SpeltReading& chosen, EventReading& sum) {
  if (chosen.pmu.empty() || !sum.reading.value || sum.reading.running_percent < 100) return;
  for (const SpeltReading& other : all) {
    if (other.event == chosen.event && other.user_mode == chosen.user_mode && !other.pmu.empty() &&
        other.pmu != chosen.pmu && other.reading.running_percent >= 100)
      *sum.reading.value += other.reading.value.value_or(0);
  }
}

}  // namespace

EventReadings read_events(const CounterFile& file, const std::vector<HardwareEvent>& events,
                          const std::string& pmu) {
  EventReadings found{.pmu = pmu};
  std::vector<SpeltReading> all;
  for (const CounterReading& reading : file.readings) {
    const EventSpelling spelling = split_spelling(reading.event);
    if (const HardwareEvent* event = find_event(events, reading.event)) {
      all.push_back(
          {{event, reading, event->user_mode || (spelling.user && !spelling.kernel)}, spelling.pmu});
    } else {
      found.unused.push_back(reading.event);
    }
  }
  if (pmu.empty()) find_busiest_pmu(all, found);

  const auto elsewhere = [&](const SpeltReading& each) {
    return !found.pmu.empty() && !each.pmu.empty() && each.pmu != found.pmu;
  };
  const auto rank = [&](const SpeltReading* each) {
    return std::tuple(!elsewhere(*each), each->reading.value > 0, each->reading.value.has_value(),
                      each->user_mode);
  };
  std::vector<const SpeltReading*> best;
  for (const SpeltReading& each : all) {
    const auto rival = std::ranges::find(best, each.event, &EventReading::event);
    if (rival == best.end()) {
      best.push_back(&each);
      continue;
    }
    const SpeltReading* loser = rank(&each) > rank(*rival) ? std::exchange(*rival, &each) : &each;
    if (!elsewhere(*loser)) found.unused.push_back(loser->reading.event);
  }
  for (const SpeltReading* chosen : best) {
    EventReading& reading = found.events.emplace_back(static_cast<const EventReading&>(*chosen));
    if (elsewhere(*chosen)) reading.reading.value.reset();
    add_other_pmus(all, *chosen, reading);
  }
  return found;
}

}  // namespace portent
