#pragma once

#include <cstdint>

#include "models/pipeline/event.h"

namespace portent::in_order {

/// An instruction's place in the trace. It may wrap round, as only differences are used.
using Sequence = std::uint32_t;

/// Earlier than any cycle of a run, by more than any late read can make up.
inline constexpr Cycle long_ago = -(Cycle{1} << 32);

/// The stage of an instruction that something waits for, and why. It is one word, to be copied as one.
class Origin {
 public:
  constexpr Origin() = default;
  constexpr Origin(Sequence source, Stage from, Cause cause, std::uint8_t resource = 0)
      : bits_(source | field(from, from_shift) | field(cause, cause_shift) |
              field(resource, resource_shift)) {}

  Cause cause() const { return static_cast<Cause>(bits_ >> cause_shift); }
  std::uint8_t resource() const { return static_cast<std::uint8_t>(bits_ >> resource_shift); }

  /// The same stage of the same instruction, for another reason.
  Origin because(Cause cause, std::uint8_t resource = 0) const {
    Origin other;
    other.bits_ =
        (bits_ & (field(1, cause_shift) - 1)) | field(cause, cause_shift) | field(resource, resource_shift);
    return other;
  }

  Stamp stamp(Cycle cycle, Sequence self) const {
    return {cycle, self - static_cast<Sequence>(bits_), static_cast<Stage>(bits_ >> from_shift), cause(),
            resource()};
  }

 private:
  static constexpr unsigned from_shift = 32;
  static constexpr unsigned cause_shift = 40;
  static constexpr unsigned resource_shift = 48;

  static constexpr std::uint64_t field(auto value, unsigned shift) {
    return static_cast<std::uint64_t>(value) << shift;
  }

  std::uint64_t bits_ = 0;
};

/// A cycle before which something cannot happen.
struct Edge {
  Cycle cycle = long_ago;
  Origin origin;

  /// Keeps the later of the two, and this one in a tie.
  void wait_for(const Edge& other) {
    if (other.cycle > cycle) *this = other;
  }

  Edge plus(Cycle cycles) const { return {cycle + cycles, origin}; }
  Stamp stamp(Sequence self) const { return origin.stamp(cycle, self); }
};

}  // namespace portent::in_order
