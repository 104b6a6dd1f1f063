#pragma once

#include <functional>
#include <vector>

#include "sim/analysis/blame.h"

namespace portent {

/// From this share of cycles on, a port counts as full and a chain as tight.
inline constexpr double saturation = 0.9;

/// What no window could get below, as shares of the cycles of a stretch.
struct Bounds {
  unsigned busiest_port = 0;
  double port = 0;
  std::function<double()>
      dataflow;  ///< costly, so asked for only where it matters; empty on an in-order core
};

/// A critical path is one of many that are nearly as long, so it can overstate a cause. This leaves to the
/// window no more than the slack of a bound that is nearly met, and to chains no more than their own bound.
void respect_bounds(const Bounds& bounds, std::vector<Charge>& charges);

}  // namespace portent
