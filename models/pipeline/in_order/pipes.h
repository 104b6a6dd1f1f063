#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>

#include "models/pipeline/counters.h"
#include "models/pipeline/in_order/edge.h"
#include "models/pipeline/in_order/timed_instruction.h"

namespace portent::in_order {

/// The execution ports. Each serves instructions in program order, so one cycle says when it is free.
/// A vector instruction holds its pipe for two ticks but the issue stage for one: that is the overlap.
class Pipes {
 public:
  using Claims = std::span<const TimedInstruction::Claim>;

  /// Puts `issue` off until every micro-op has a port. One that was held for several cycles is named even
  /// when it ties with the issue width.
  [[gnu::always_inline]] void wait(Claims claims, Edge& issue) const {
    for (const TimedInstruction::Claim& claim : claims) {
      const unsigned port = choose(claim, issue.cycle + claim.delay).last;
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
  [[gnu::always_inline]] void take(Claims claims, Cycle issue, Sequence self, PortUse* uses) {
    for (const TimedInstruction::Claim& claim : claims) {
      const Choice choice = choose(claim, issue + claim.delay);
      // An earlier micro-op of the same instruction may have the port.
      const Cycle start = std::max(issue + claim.delay, ports_[choice.last].free);
      const auto occupy = [&](unsigned port) {
        ports_[port] = {start + claim.hold, ports_[port].busy + claim.hold, self, claim.hold > 1};
      };
      if (claim.form == Form::both) {
        occupy(claim.port);
        occupy(claim.other);
      } else if (claim.form == Form::any) [[unlikely]] {
        for (PortMask rest = choice.ports; rest != 0; rest &= rest - 1) occupy(std::countr_zero(rest));
      } else {
        occupy(choice.last);
      }
      if (uses != nullptr) *uses++ = {start, choice.ports, claim.hold};
    }
  }

  void take_counters(Counters& counters) {
    for (std::size_t port = 0; port < max_ports; ++port) {
      counters.port_cycles[port] = std::exchange(ports_[port].busy, 0);
    }
  }

 private:
  using Form = TimedInstruction::Claim::Form;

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

  struct Choice {
    PortMask ports = 0;
    unsigned last = 0;  ///< the one of them that is free last
  };

  /// The first choice that is free at `start`, or else the one that is free first.
  [[gnu::always_inline]] Choice choose(const TimedInstruction::Claim& claim, Cycle start) const {
    const auto only = [](unsigned port) { return Choice{PortMask{1} << port, port}; };
    if (claim.form == Form::one) return only(claim.port);
    const Cycle first = ports_[claim.port].free;
    const Cycle second = ports_[claim.other].free;
    if (claim.form == Form::both) return {claim.choices.front(), second > first ? claim.other : claim.port};
    if (claim.form == Form::either) return only(first <= std::max(start, second) ? claim.port : claim.other);
    return search(claim, start);
  }

  [[gnu::noinline]] Choice search(const TimedInstruction::Claim& claim, Cycle start) const {
    Choice best;
    Cycle earliest = std::numeric_limits<Cycle>::max();
    for (const PortMask ports : claim.choices) {
      const Choice choice{ports, last_free(ports)};
      const Cycle free = ports_[choice.last].free;
      if (free <= start) return choice;
      if (free < earliest) {
        earliest = free;
        best = choice;
      }
    }
    return best;
  }

  Origin blame(unsigned port) const {
    return {ports_[port].user, Stage::issued, Cause::port, static_cast<std::uint8_t>(port)};
  }

  std::array<Port, max_ports> ports_{};
};

}  // namespace portent::in_order
