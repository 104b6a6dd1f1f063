#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "models/description/description.h"
#include "models/pipeline/event.h"

namespace portent::checker {

struct Fault {
  std::string rule;
  std::size_t event = 0;
};

/// Replays the events of one unbroken run against the description, and lists every rule that they break.
/// It knows the description and the Event record, and nothing of how a pipeline works.
std::vector<Fault> check_events(const CoreDescription& core, std::span<const Event> events);

}  // namespace portent::checker
