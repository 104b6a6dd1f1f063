#pragma once

#include <bit>
#include <cstdint>

#include "models/pipeline/in_order/edge.h"
#include "models/pipeline/in_order/timed_instruction.h"

namespace portent::in_order {

/// Keeps issue in program order and decides which instructions share a cycle.
class IssueSlots {
 public:
  explicit IssueSlots(unsigned width) : width_(width) {}

  /// The first cycle with room for it. An instruction that takes no slot can always join the last.
  Edge next_free(const TimedInstruction& timed) const {
    const unsigned slots = timed.timing.slots;
    if (slots == 0) return last_;
    if (used_ + slots > width_) return following_;
    if (!closed_ && timed.traits.position != InOrderTraits::Position::first) return last_;
    Edge unpaired = following_;
    if (unpaired.cause == Cause::dispatch_width) unpaired.cause = Cause::decode_group;
    return unpaired;
  }

  /// The earliest of later cycles, which a stall puts off.
  const Edge& following() const { return following_; }

  /// The last cycle that the latest instruction spent in the issue stage.
  const Edge& last() const { return last_; }

  /// Returns its position in the cycle.
  unsigned take(const TimedInstruction& timed, Cycle cycle, Sequence self, const Stall& stall) {
    if (cycle > last_.cycle) {
      used_ = count_ = 0;
      closed_ = false;
    }
    used_ += timed.timing.slots;
    closed_ = closed_ || timed.traits.position == InOrderTraits::Position::last;
    last_ = {cycle, self, Stage::issued, Cause::flow};
    Edge following{cycle + 1, self, Stage::issued, Cause::dispatch_width};
    if (timed.issue_cycles > 1) [[unlikely]] {
      if (!timed.claims.empty()) {
        last_.cause = Cause::port;
        last_.resource = std::countr_zero(timed.claims.front().choices[0]);
      }
      last_.cycle += timed.issue_cycles - 1;
      following = last_.plus(1);
    }
    if (stall.cycles != 0) {
      following = {following.cycle + stall.cycles, self, Stage::issued, stall.cause, stall.resource};
    }
    if (following.cycle >= following_.cycle) following_ = following;
    return count_++;
  }

  /// Nothing more issues before `edge`.
  void hold_until(const Edge& edge) {
    last_ = following_ = edge;
    used_ = count_ = 0;
  }

 private:
  unsigned width_;
  Edge last_;
  Edge following_;
  unsigned used_ = 0;
  unsigned count_ = 0;
  bool closed_ = false;
};

}  // namespace portent::in_order
