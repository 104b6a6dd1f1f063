#pragma once

#include <array>
#include <cstdint>

#include "models/pipeline/in_order/edge.h"
#include "models/pipeline/in_order/timed_instruction.h"

namespace portent::in_order {

/// When each register's latest value can be forwarded.
class Scoreboard {
 public:
  explicit Scoreboard(const CoreDescription& core) : crossing_(core.crossing) {}

  /// The earliest issue at which it would find its operands in the stage that its rule describes.
  Edge operands(const TimedInstruction& timed) const {
    const unsigned region = timed.timing.region;
    Cycle latest = long_ago;
    RegisterId last = 0;
    for (const TimedInstruction::Read& read : timed.reads) {
      const Value& value = values_[read.id];
      const Cycle ready = value.ready + crossing_[value.region][region] -
                          ((read.from >> value.region & 1) != 0 ? read.late : 0);
      if (ready > latest) {
        latest = ready;
        last = read.id;
      }
    }
    return {latest, values_[last].producer, values_[last].from, Cause::operand, last};
  }

  /// Latencies count from `start`. `from` is the producer's stage that explains that cycle.
  void write(const TimedInstruction& timed, Cycle start, Sequence self, Stage from) {
    for (const TimedInstruction::Write& write : timed.writes) {
      values_[write.id] = {start + write.latency, self, write.region, from};
    }
  }

 private:
  struct Value {
    Cycle ready = long_ago;
    Sequence producer = 0;
    std::uint8_t region = 0;
    Stage from = Stage::issued;
  };

  std::array<std::array<std::int8_t, max_regions>, max_regions> crossing_;
  std::array<Value, max_registers> values_{};
};

}  // namespace portent::in_order
