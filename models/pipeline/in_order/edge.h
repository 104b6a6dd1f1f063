#pragma once

#include <cstdint>

#include "models/pipeline/event.h"

namespace portent::in_order {

/// An instruction's place in the trace. It may wrap round, as only differences are used.
using Sequence = std::uint32_t;

/// Earlier than any cycle of a run, by more than any late read can make up.
inline constexpr Cycle long_ago = -(Cycle{1} << 32);

/// A cycle before which something cannot happen, and the stage of the instruction that decides it.
struct Edge {
  Cycle cycle = long_ago;
  Sequence source = 0;
  Stage from = Stage::fetched;
  Cause cause = Cause::flow;
  std::uint8_t resource = 0;

  /// Keeps the later of the two, and this one in a tie.
  void wait_for(const Edge& other) {
    if (other.cycle > cycle) *this = other;
  }

  Edge plus(Cycle cycles) const {
    Edge later = *this;
    later.cycle += cycles;
    return later;
  }

  Stamp stamp(Sequence self) const { return {cycle, self - source, from, cause, resource}; }
};

/// Cycles for which the whole pipeline stands still.
struct Stall {
  unsigned cycles = 0;
  Cause cause = Cause::memory_conflict;
  std::uint8_t resource = 0;
};

}  // namespace portent::in_order
