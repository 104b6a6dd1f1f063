// Chooses one count for each event of the core. A file may give several: for each PMU of a machine with two
// kinds of core, and with and without the kernel.
#pragma once

#include <string>
#include <vector>

#include "sim/validate/counters/counter_file.h"
#include "sim/validate/counters/events.h"

namespace portent {

struct EventReading {
  const HardwareEvent* event = nullptr;
  CounterReading reading;
  bool user_mode = false;  ///< the kernel's share is left out
};

struct EventReadings {
  std::vector<EventReading> events;  ///< in the file's order
  std::vector<std::string> unused;   ///< as the file spells them
  std::string pmu;                   ///< the one that did most of the work, where the file names several
  double pmu_percent = 100;          ///< its share of that work
};

/// `pmu`, if given, is taken for the busiest: a baseline must be read on the PMU of its measurement.
EventReadings read_events(const CounterFile& file, const std::vector<HardwareEvent>& events,
                          const std::string& pmu = "");

}  // namespace portent
