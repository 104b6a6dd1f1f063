#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "models/pipeline/event.h"
#include "models/pipeline/out_of_order/plan.h"

namespace portent::out_of_order {

/// Numbers instructions in program order. It wraps; only differences within the window are used.
using Sequence = std::uint32_t;

/// An instruction on its way through the stages. They are inlined into one step, so where `event` is null
/// the compiler drops all but the cycle of every stamp.
struct Flight {
  const Executed& op;
  Plan& plan;
  Sequence number = 0;
  bool fused = false;  ///< with the instruction before it
  Event* event = nullptr;
  bool plain = false;  ///< Plan::plain, where it is a constant that the compiler can fold
  bool lean = false;   ///< Plan::lean, likewise

  /// A condition that never holds for a plain instruction.
  bool rarely(bool condition) const { return !plain && condition; }

  std::size_t micro_op_count() const { return plain ? 1 : plan.micro_ops.size(); }

  std::span<const PlannedWrite> writes() const { return {plan.writes.data(), lean ? 1 : plan.writes.size()}; }
  std::span<const Claim> claims() const { return {plan.claims.data(), lean ? 1 : plan.claims.size()}; }
  unsigned entries(const Claim& claim) const { return lean ? 1 : claim.entries; }

  PlannedMicroOp micro_op(std::size_t index) const {
    const PlannedMicroOp& planned = plan.micro_ops[index];
    if (!plain) return planned;
    return {.steering = planned.steering,
            .simple = true,
            .result_buses = planned.result_buses,
            .result_after = planned.result_after};
  }

  /// Readies the event for the stages to fill in.
  void open_event() const {
    if (event == nullptr) return;
    event->op = &op;
    event->timing = &plan.timing;
    event->port_use_count = event->slot = event->slots_lost = event->side = 0;
    event->fused = fused;
    event->mispredicted = false;
    event->renamed_bits = {};
  }
};

/// A cycle, and the instruction that it belongs to.
struct Moment {
  Cycle cycle = 0;
  Sequence number = 0;
};

/// Of constraints that tie, the first keeps the stamp.
inline void defer(Stamp& stamp, const Stamp& constraint) {
  if (constraint.cycle > stamp.cycle) stamp = constraint;
}

}  // namespace portent::out_of_order
