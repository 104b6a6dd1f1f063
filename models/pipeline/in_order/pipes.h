#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <utility>

#include "models/pipeline/counters.h"
#include "models/pipeline/in_order/edge.h"
#include "models/pipeline/in_order/timed_instruction.h"

namespace portent::in_order {

/// The execution ports. Each serves instructions in program order, so one cycle says when it is free.
/// A vector instruction holds its pipe for two ticks but the issue stage for one: that is the overlap.
class Pipes {
 public:
  /// Puts `issue` off until every micro-op has a port. One that was held for several cycles is named even
  /// when it ties with the issue width.
  [[gnu::always_inline]] void wait(const TimedInstruction& timed, Edge& issue) const {
    for (const TimedInstruction::Claim& claim : timed.claims) {
      const unsigned port = claim.fixed ? claim.port : soonest(claim, issue.cycle + claim.delay);
      const Cycle ready = ports_[port].free - claim.delay;
      if (ready < issue.cycle) continue;
      if (ready > issue.cycle || (ports_[port].held && issue.origin.cause() != Cause::port))
        issue = {ready, blame(port)};
    }
  }

  /// When all of these ports are free.
  Edge idle(PortMask ports) const {
    if (ports == 0) return {};
    const unsigned port = last_free(ports);
    return {ports_[port].free, blame(port)};
  }

  /// Takes the first free choice of each micro-op. `uses` may be null.
  [[gnu::always_inline]] void take(const TimedInstruction& timed, Cycle issue, Sequence self, PortUse* uses) {
    for (const TimedInstruction::Claim& claim : timed.claims) {
      Cycle start = issue + claim.delay;
      const auto occupy = [&](Port& port) {
        port = {start + claim.hold, port.busy + claim.hold, self, claim.hold > 1};
      };
      PortMask taken = claim.choices.front();
      if (claim.fixed) {
        // An earlier micro-op of the same instruction may have the port.
        start = std::max(start, ports_[claim.port].free);
        occupy(ports_[claim.port]);
      } else {
        taken = choose(claim, start);
        start = std::max(start, ports_[last_free(taken)].free);
        for (PortMask rest = taken; rest != 0; rest &= rest - 1) occupy(ports_[std::countr_zero(rest)]);
      }
      if (uses != nullptr) *uses++ = {start, taken, claim.hold};
    }
  }

  void take_counters(Counters& counters) {
    for (std::size_t port = 0; port < max_ports; ++port) {
      counters.port_cycles[port] = std::exchange(ports_[port].busy, 0);
    }
  }

 private:
  struct Port {
    Cycle free = long_ago;
    std::uint64_t busy = 0;
    Sequence user = 0;
    bool held = false;  ///< for more than a cycle
  };

  unsigned last_free(PortMask ports) const {
    unsigned last = std::countr_zero(ports);
    for (ports &= ports - 1; ports != 0; ports &= ports - 1) {
      const unsigned port = std::countr_zero(ports);
      if (ports_[port].free > ports_[last].free) last = port;
    }
    return last;
  }

  /// The first choice that is free at `start`, or else the one that is free first.
  PortMask choose(const TimedInstruction::Claim& claim, Cycle start) const {
    PortMask best = claim.choices.front();
    if (claim.choices.size() == 1) return best;
    Cycle earliest = std::numeric_limits<Cycle>::max();
    for (const PortMask choice : claim.choices) {
      const Cycle free = ports_[last_free(choice)].free;
      if (free <= start) return choice;
      if (free < earliest) {
        earliest = free;
        best = choice;
      }
    }
    return best;
  }

  unsigned soonest(const TimedInstruction::Claim& claim, Cycle start) const {
    return last_free(choose(claim, start));
  }

  Origin blame(unsigned port) const {
    return {ports_[port].user, Stage::issued, Cause::port, static_cast<std::uint8_t>(port)};
  }

  std::array<Port, max_ports> ports_{};
};

}  // namespace portent::in_order
