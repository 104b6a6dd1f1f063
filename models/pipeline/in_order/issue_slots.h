#pragma once

#include "models/pipeline/in_order/edge.h"
#include "models/pipeline/in_order/timed_instruction.h"

namespace portent::in_order {

/// Keeps issue in program order and decides which instructions share a cycle.
class IssueSlots {
 public:
  explicit IssueSlots(unsigned width) : width_(width) {}

  /// The first cycle with room for it. An instruction that takes no slot can always join the last.
  Edge next_free(const TimedInstruction& timed) const {
    if (timed.slots == 0) return last_;
    if (used_ + timed.slots > width_) return following();
    if (!closed_ && timed.traits.position != InOrderTraits::Position::first) return last_;
    return {last_.cycle + 1, last_.origin.because(Cause::decode_group)};
  }

  /// The first cycle that holds no instruction yet.
  Edge following() const {
    const bool held = last_.origin.cause() != Cause::flow;
    return {last_.cycle + 1, held ? last_.origin : last_.origin.because(Cause::dispatch_width)};
  }

  /// The last cycle that the latest instruction spent in the issue stage.
  Edge last() const { return last_; }

  /// Returns its position in the cycle.
  unsigned take(const TimedInstruction& timed, Cycle cycle, Sequence self) {
    if (cycle > last_.cycle) {
      used_ = count_ = 0;
      closed_ = false;
    }
    used_ += timed.slots;
    closed_ |= timed.traits.position == InOrderTraits::Position::last;
    last_ = {cycle, {self, Stage::issued, Cause::flow}};
    return count_++;
  }

  /// The latest instruction keeps the issue stage. The wait behind it is put down to its unit.
  void block(const TimedInstruction& timed) {
    if (!timed.claims.empty()) last_.origin = last_.origin.because(Cause::port, timed.claims.front().port);
    last_.cycle += timed.issue_cycles - 1;
    count_ = 0;
  }

  /// Nothing more issues before `edge`.
  void hold_until(const Edge& edge) {
    last_ = edge;
    used_ = width_;
    count_ = 0;
  }

 private:
  unsigned width_;
  Edge last_;
  unsigned used_ = 0;
  unsigned count_ = 0;
  bool closed_ = false;
};

}  // namespace portent::in_order
