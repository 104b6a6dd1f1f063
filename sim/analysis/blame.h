#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "sim/analysis/critical_path.h"
#include "sim/analysis/result.h"

namespace portent {

// The edge that a cycle lies on is not always what the user should change. Latency that is exposed only
// because the window is full is the window's; a window that is full only because a port is saturated is
// the port's. These functions move cycles from the one to the other, and keep their sum.

/// A cause and the resource that it names: a port, an issue queue, a register file or a memory level.
struct Blame {
  Cause cause = Cause::flow;
  std::uint8_t resource = 0;

  bool operator==(const Blame&) const = default;
};

struct Charge {
  /// For cycles that belong to all the users of a port.
  static constexpr std::uint32_t no_line = std::numeric_limits<std::uint32_t>::max();

  double cycles = 0;
  std::uint32_t line = 0;
  Blame blame;
};

BottleneckKind kind_of(Cause cause);

/// Charges each cycle of a path to an instruction and a cause.
void assign_blame(std::span<const Passage> run, std::span<const CriticalStep> path,
                  std::vector<Charge>& charges);

/// From this share of cycles on, a port counts as full.
inline constexpr double saturation = 0.9;

/// Leaves to chains and the window no more than the cycles in which a saturated port stood idle.
void blame_saturated_port(unsigned port, double busy, std::vector<Charge>& charges);

}  // namespace portent
