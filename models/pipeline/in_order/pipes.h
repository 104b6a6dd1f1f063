#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#include "models/pipeline/in_order/edge.h"
#include "models/pipeline/in_order/timed_instruction.h"

namespace portent::in_order {

/// The execution ports. Each serves instructions in program order, so one cycle says when it is free.
/// A vector instruction holds its pipe for two ticks but the issue stage for one: that is the overlap.
class Pipes {
 public:
  Pipes() { free_.fill(long_ago); }

  /// Puts `issue` off until every micro-op has a port. A port that was held for several cycles and is only
  /// just free shares the blame with the issue width, and is the one named.
  void wait(const TimedInstruction& timed, Edge& issue) const {
    for (const TimedInstruction::Claim& claim : timed.claims) {
      unsigned port = last_free(claim.choices[0]);
      for (unsigned choice = 1; choice < claim.choice_count; ++choice) {
        const unsigned other = last_free(claim.choices[choice]);
        if (free_[other] < free_[port]) port = other;
      }
      if (free_[port] - claim.delay + (held_[port] ? 1 : 0) > issue.cycle) issue = edge(port, claim.delay);
    }
  }

  /// When all of these ports are free.
  Edge idle(PortMask ports) const { return ports == 0 ? Edge{} : edge(last_free(ports), 0); }

  /// Takes the first free choice of each micro-op, and keeps it through a stall.
  void take(const TimedInstruction& timed, Cycle issue, unsigned stall, Sequence self, PortUse* uses) {
    for (const TimedInstruction::Claim& claim : timed.claims) {
      const Cycle start = issue + claim.delay;
      const PortMask* choice = claim.choices;
      const PortMask* const last = claim.choices + claim.choice_count - 1;
      while (choice != last && free_[last_free(*choice)] > start) ++choice;
      // Two micro-ops of one instruction may want the same port.
      const Cycle begin = std::max(start, free_[last_free(*choice)]);
      for (PortMask rest = *choice; rest != 0; rest &= rest - 1) {
        const int port = std::countr_zero(rest);
        free_[port] = begin + claim.hold + stall;
        users_[port] = self;
        held_[port] = claim.hold > 1;
        busy_[port] += claim.hold;
      }
      if (uses != nullptr) *uses++ = {begin, *choice, claim.hold};
    }
  }

  std::array<std::uint64_t, max_ports> take_busy_cycles() { return std::exchange(busy_, {}); }

 private:
  unsigned last_free(PortMask ports) const {
    unsigned last = std::countr_zero(ports);
    for (ports &= ports - 1; ports != 0; ports &= ports - 1) {
      const unsigned port = std::countr_zero(ports);
      if (free_[port] > free_[last]) last = port;
    }
    return last;
  }

  Edge edge(unsigned port, unsigned delay) const {
    return {free_[port] - delay, users_[port], Stage::issued, Cause::port, static_cast<std::uint8_t>(port)};
  }

  std::array<Cycle, max_ports> free_;
  std::array<Sequence, max_ports> users_{};
  std::array<bool, max_ports> held_{};
  std::array<std::uint64_t, max_ports> busy_{};
};

}  // namespace portent::in_order
