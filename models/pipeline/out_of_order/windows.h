#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "models/pipeline/counters.h"
#include "models/pipeline/out_of_order/flight.h"
#include "models/pipeline/out_of_order/ring.h"

namespace portent::out_of_order {

/// Entries that are taken at dispatch and freed at retirement, both in program order.
class Window {
 public:
  Window(unsigned capacity, Cause cause, std::uint8_t resource = 0)
      : freed_(capacity + 2), capacity_(capacity), cause_(cause), resource_(resource) {}

  /// When that many entries are free.
  Stamp room(Sequence number, unsigned entries) const {
    const Moment& freed = freed_[taken_ + entries - 1 - capacity_];
    return {freed.cycle, number - freed.number, Stage::retired, cause_, resource_};
  }

  void hold(Sequence number, unsigned entries, Cycle retired) {
    freed_[taken_++] = {retired, number};
    for (; entries != 1; --entries) [[unlikely]] {
      freed_[taken_++] = {retired, number};
    }
  }

  /// Undoes the latest `hold` of one entry.
  void take_back() { --taken_; }

  /// Adds entries that are about to be held to the occupancy figures.
  void count(unsigned entries, Cycle dispatched, Cycle retired) {
    entry_cycles_ += entries * (retired - dispatched);
    while (peak_ < entries || freed_[taken_ + entries - peak_ - 1].cycle > dispatched) [[unlikely]] {
      ++peak_;
    }
  }

  struct Use {
    std::uint64_t entry_cycles = 0;
    unsigned peak = 0;
  };
  Use take_use() { return {std::exchange(entry_cycles_, 0), std::exchange(peak_, 0)}; }

 private:
  Ring<Moment> freed_;
  std::uint64_t taken_ = 0;
  std::uint64_t entry_cycles_ = 0;
  unsigned capacity_;
  unsigned peak_ = 0;
  Cause cause_;
  std::uint8_t resource_;
};

/// The rename registers of each class, and the load and store queues.
class Windows {
 public:
  explicit Windows(const OutOfOrderStructure& structure);

  Stamp wait_for_room(const Flight& flight, Stamp earliest) const {
    for (const Claim& claim : flight.claims()) {
      defer(earliest, windows_[claim.window].room(flight.number, flight.entries(claim)));
    }
    return earliest;
  }

  void hold(const Flight& flight, Cycle dispatched, Cycle retired) {
    for (const Claim& claim : flight.claims()) {
      Window& window = windows_[claim.window];
      const unsigned entries = flight.entries(claim);
      if (flight.lean || claim.window < register_file_count) {
        window.count(entries, dispatched, retired);
        if (flight.event != nullptr)
          flight.event->renamed_bits[claim.window] = entries * entry_bits_[claim.window];
      }
      window.hold(flight.number, entries, retired);
    }
  }

  void take_counters(Counters& counters);

 private:
  const OutOfOrderStructure& structure_;
  std::vector<Window> windows_;
  std::array<unsigned, register_file_count> entry_bits_{};
};

}  // namespace portent::out_of_order
