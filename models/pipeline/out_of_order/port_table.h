#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "models/pipeline/counters.h"
#include "models/pipeline/out_of_order/flight.h"
#include "models/pipeline/out_of_order/occupant.h"
#include "models/pipeline/out_of_order/ring.h"

namespace portent::out_of_order {

/// The cycles in which each port, and its result bus, is taken: one bit a cycle.
class PortTable {
 public:
  struct Slot {
    Cycle cycle = 0;
    PortMask ports = 0;
  };

  /// No later request is for an earlier cycle.
  void forget_before(Cycle cycle) {
    if (block_of(cycle) != first_block_) [[unlikely]] {
      forget_blocks_before(block_of(cycle));
    }
  }

  /// The first slot on the route from that cycle on.
  Slot find(const Route& route, const PlannedMicroOp& micro_op, Cycle earliest) {
    if (route.single_ports != 0 && micro_op.hold == 1) [[likely]] {
      blocks_.cover(first_block_, block_of(earliest + micro_op.result_after) + 2);
      unsigned shortest = block_cycles;
      unsigned best = 0;
      PortMask rest = route.single_ports;
      do {
        const unsigned port = std::countr_zero(rest);
        const unsigned wait = std::countr_one(blocked(port, earliest, micro_op.result_after));
        best = wait < shortest ? port : best;
        shortest = std::min(wait, shortest);
      } while ((rest &= rest - 1) != 0);
      if (shortest < block_cycles) [[likely]] {
        return {earliest + shortest, PortMask{1} << best};
      }
    }
    return search(route.choices, micro_op, earliest);
  }

  /// The same for any choices, and any hold.
  Slot search(std::span<const PortMask> choices, const PlannedMicroOp& micro_op, Cycle earliest);

  void take(const Slot& slot, const PlannedMicroOp& micro_op, Occupant occupant) {
    PortMask rest = slot.ports;
    do {
      const unsigned port = std::countr_zero(rest);
      Cycle cycle = slot.cycle;
      do {
        Block& block = blocks_[block_of(cycle)];
        block.busy[port] |= bit_of(cycle);
        block.occupants[port][offset_of(cycle)] = occupant;
      } while (++cycle < slot.cycle + micro_op.hold);
      if (micro_op.result_after != 0) {
        const Cycle result = slot.cycle + micro_op.result_after;
        blocks_[block_of(result)].results[port] |= bit_of(result);
      }
      port_cycles_[port] += micro_op.hold;
    } while ((rest &= rest - 1) != 0);
    ++micro_ops_;
  }

  /// The stamp of a micro-op that could have gone at `ready`, and got that later slot.
  [[gnu::pure]] Stamp blame(Sequence number, Stamp ready, Slot slot) const;

  void take_counters(Counters& counters);

 private:
  static constexpr unsigned block_cycles = 64;
  using Bits = std::array<std::uint64_t, max_ports>;
  struct Block {
    Bits busy{};
    Bits results{};
    std::array<std::array<Occupant, block_cycles>, max_ports> occupants;
  };

  static std::uint64_t block_of(Cycle cycle) { return static_cast<std::uint64_t>(cycle) / block_cycles; }
  static unsigned offset_of(Cycle cycle) { return static_cast<std::uint64_t>(cycle) % block_cycles; }
  static std::uint64_t bit_of(Cycle cycle) { return std::uint64_t{1} << offset_of(cycle); }

  /// Bit n stands for `first + n`.
  std::uint64_t bits_from(const Bits Block::* bits, unsigned port, Cycle first) const {
    const std::uint64_t low = (blocks_[block_of(first)].*bits)[port];
    const std::uint64_t high = (blocks_[block_of(first) + 1].*bits)[port];
    return static_cast<std::uint64_t>((static_cast<__uint128_t>(high) << block_cycles | low) >>
                                      offset_of(first));
  }

  std::uint64_t blocked(unsigned port, Cycle first, unsigned result_after) const {
    const std::uint64_t busy = bits_from(&Block::busy, port, first);
    return result_after == 0 ? busy : busy | bits_from(&Block::results, port, first + result_after);
  }

  Cycle first_free(PortMask ports, const PlannedMicroOp& micro_op, Cycle earliest);
  void forget_blocks_before(std::uint64_t block);

  Ring<Block> blocks_{4};
  std::uint64_t first_block_ = 0;
  std::array<std::uint64_t, max_ports> port_cycles_{};
  std::uint64_t micro_ops_ = 0;
};

}  // namespace portent::out_of_order
