#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/support/expression.h"
#include "models/description/description.h"

namespace portent {

/// An entry of a description's `counters`: an event of the hardware, and what it is in the simulation.
struct HardwareEvent {
  std::string name;
  std::vector<std::string> aliases;
  std::optional<std::uint64_t> code;
  Expression counts;       ///< over Quantities
  bool user_mode = false;  ///< it leaves out the kernel, with no modifier

  bool is(std::string_view quantity) const { return counts.text() == quantity; }
};

/// Those of the description, then `cycles` and `instructions` if it has no event of either name.
std::vector<HardwareEvent> hardware_events(const CoreDescription& core);

/// The parts of `name:u`, `pmu/name/u`, `pmu/name:u/`, `pmu/event=0x11/` or `name:u [pmu]`.
struct EventSpelling {
  std::string name;  ///< or the code
  std::string pmu;
  bool user = false;    ///< by a modifier
  bool kernel = false;  ///< or the hypervisor, likewise
};

EventSpelling split_spelling(std::string_view spelling);

/// The event that perf spells thus: by any of its names in any case, or by its code (`r11`, `0x11`). Null
/// also for a count of the kernel alone, and for one from a PMU outside the cores.
const HardwareEvent* find_event(const std::vector<HardwareEvent>& events, std::string_view spelling);

}  // namespace portent
