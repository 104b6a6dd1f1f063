#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "models/pipeline/out_of_order/flight.h"
#include "models/pipeline/out_of_order/windows.h"

namespace portent::out_of_order {

/// The width of rename and dispatch: slots, micro-ops, and micro-ops for each class of port.
class Dispatcher {
 public:
  explicit Dispatcher(const CoreDescription& core) {
    const std::vector<unsigned> lanes = dispatch_lanes(core);
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
      empty_ |= std::uint64_t{lane_capacity - lanes[lane]} << (8 * lane);
    }
    used_ = empty_;
  }

  Stamp wait_for_slot(const Flight& flight, const Stamp& earliest) const {
    Stamp dispatched = next_;
    if (((used_ + demand(flight)) & overflow) != 0) {
      defer(dispatched, {cycle_ + 1, 1, Stage::dispatched, Cause::dispatch_width});
    }
    defer(dispatched, earliest);
    return dispatched;
  }

  void take_slot(const Flight& flight, Cycle dispatched) {
    used_ = (dispatched == cycle_ ? used_ : empty_) + demand(flight);
    next_ = {dispatched, 1, Stage::dispatched, Cause::flow};
    if (flight.rarely(flight.plan.extra_dispatch_cycles != 0)) {
      next_ = {dispatched + flight.plan.extra_dispatch_cycles, 1, Stage::dispatched, Cause::dispatch_width};
    }
    cycle_ = next_.cycle;
  }

  /// Nothing more is dispatched until the last instruction has retired, in that cycle.
  void drain(Cycle retired) { defer(next_, {retired, 1, Stage::retired, Cause::serialization}); }

 private:
  // Each byte of `used_` starts at lane_capacity less its limit, so that one addition tests every limit.
  static constexpr std::uint64_t overflow = 0x8080808080808080;
  static constexpr std::uint64_t slots_lane = 0xff;

  static std::uint64_t demand(const Flight& flight) {
    return flight.fused ? flight.plan.dispatch_demand & ~slots_lane : flight.plan.dispatch_demand;
  }

  Stamp next_;
  Cycle cycle_ = 0;
  std::uint64_t empty_ = 0;
  std::uint64_t used_ = 0;
};

/// Retirement in program order. A fused pair has one entry.
class ReorderBuffer {
 public:
  explicit ReorderBuffer(const OutOfOrderStructure& structure)
      : entries_(structure.reorder_buffer, Cause::reorder_buffer), width_(structure.retire_width) {}

  Stamp wait_for_room(const Flight& flight, Stamp earliest) const {
    if (!flight.fused) defer(earliest, entries_.room(flight.number, 1));
    return earliest;
  }

  Stamp retire(const Flight& flight, Cycle completed) {
    const bool full = retiring_ == width_ && !flight.fused;
    Stamp retired{completed + 1, 0, Stage::completed, Cause::flow};
    defer(retired, {cycle_ + (full ? 1 : 0), 1, Stage::retired, full ? Cause::retire_width : Cause::flow});
    retiring_ = (retired.cycle == cycle_ ? retiring_ : 0) + (flight.fused ? 0 : 1);
    cycle_ = retired.cycle;
    if (flight.fused) entries_.take_back();
    entries_.hold(flight.number, 1, cycle_);
    return retired;
  }

  /// The cycle of the latest retirement.
  Cycle now() const { return cycle_; }

 private:
  Window entries_;
  unsigned width_;
  unsigned retiring_ = 0;
  Cycle cycle_ = 0;
};

}  // namespace portent::out_of_order
