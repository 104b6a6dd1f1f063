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
  Expression counts;  ///< over Quantities

  bool is(std::string_view quantity) const { return counts.text() == quantity; }
};

/// Those of the description, then `cycles` and `instructions` if it has no event of either name.
std::vector<HardwareEvent> hardware_events(const CoreDescription& core);

/// The event that perf spells thus: by any of its names in any case, or by its code (`r11`, `0x11`,
/// `pmu/event=0x11/`), with or without a PMU and modifiers. Null also for a count of the kernel alone.
const HardwareEvent* find_event(const std::vector<HardwareEvent>& events, std::string_view spelling);

}  // namespace portent
