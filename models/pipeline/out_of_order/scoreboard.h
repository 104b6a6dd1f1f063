#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "models/pipeline/out_of_order/flight.h"

namespace portent::out_of_order {

/// The newest value of each architectural register: renaming leaves only true dependences.
class Scoreboard {
 public:
  /// See PlannedWrite.
  struct Value {
    Cycle ready = 0;
    Sequence producer = 0;
    std::uint8_t region = 0;
    std::uint8_t lead = 0;
    Stage after = Stage::fetched;
    std::uint8_t port = 0;
  };

  /// When the last of the operands can be used.
  Stamp ready(Sequence number, std::span<const PlannedRead> reads) const {
    Stamp latest;
    for (const PlannedRead& read : reads) {
      const Value& value = values_[read.id];
      defer(latest, arrival(number, read, read.adjustment[value.region]));
    }
    return latest;
  }

  /// The same on a port that takes operands late only from itself.
  Stamp ready_on(PortMask ports, Sequence number, std::span<const PlannedRead> reads) const {
    Stamp latest;
    for (const PlannedRead& read : reads) {
      const Value& value = values_[read.id];
      const std::int8_t adjustment = read.adjustment[value.region];
      defer(latest, arrival(number, read,
                            ((ports >> value.port) & 1) != 0 ? adjustment : std::max<int>(adjustment, 0)));
    }
    return latest;
  }

  /// The same for the second of a fused pair, which has the first's results as soon as that has issued.
  Stamp ready_in_pair(Sequence number, std::span<const PlannedRead> reads, Cycle first_issued) const {
    Stamp latest{first_issued, 1, Stage::issued, Cause::flow};
    for (const PlannedRead& read : reads) {
      if (values_[read.id].producer != number - 1) defer(latest, ready(number, {&read, 1}));
    }
    return latest;
  }

  bool reads_previous(Sequence number, std::span<const PlannedRead> reads) const {
    return std::ranges::any_of(
        reads, [&](const PlannedRead& read) { return values_[read.id].producer == number - 1; });
  }

  void write(RegisterId id, const Value& value) { values_[id] = value; }

 private:
  Stamp arrival(Sequence number, const PlannedRead& read, int adjustment) const {
    const Value& value = values_[read.id];
    const Stage from = adjustment < 0 && value.after == Stage::completed ? Stage::issued : value.after;
    return {value.ready + std::max(adjustment, -value.lead), number - value.producer, from, Cause::operand,
            read.id};
  }

  std::array<Value, max_registers> values_{};
};

}  // namespace portent::out_of_order
