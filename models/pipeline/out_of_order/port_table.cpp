#include "models/pipeline/out_of_order/port_table.h"

#include <limits>
#include <utility>

namespace portent::out_of_order {

PortTable::Slot PortTable::search(std::span<const PortMask> choices, const PlannedMicroOp& micro_op,
                                  Cycle earliest) {
  Slot best{.cycle = std::numeric_limits<Cycle>::max()};
  for (const PortMask choice : choices) {
    const Cycle cycle = first_free(choice, micro_op, earliest);
    if (cycle < best.cycle) best = {cycle, choice};
    if (cycle == earliest) break;
  }
  return best;
}

Cycle PortTable::first_free(PortMask ports, const PlannedMicroOp& micro_op, Cycle earliest) {
  const auto taken_from = [&](Cycle first, unsigned result_after) {
    std::uint64_t taken = 0;
    for (PortMask rest = ports; rest != 0; rest &= rest - 1) {
      taken |= blocked(std::countr_zero(rest), first, result_after);
    }
    return taken;
  };
  for (Cycle start = earliest;;) {
    blocks_.cover(first_block_, block_of(start + micro_op.hold + micro_op.result_after) + 2);
    if (const int wait = std::countr_one(taken_from(start, micro_op.result_after)); wait != 0) {
      start += wait;
      continue;
    }
    unsigned free = 1;
    for (unsigned more = block_cycles; more == block_cycles && free < micro_op.hold; free += more) {
      more = std::countr_zero(taken_from(start + free, 0));
    }
    if (free >= micro_op.hold) return start;
    start += free;
  }
}

Stamp PortTable::blame(Sequence number, Stamp ready, Slot slot) const {
  for (Cycle cycle = slot.cycle - 1; cycle >= ready.cycle; --cycle) {
    const Block& block = blocks_[block_of(cycle)];
    for (PortMask rest = slot.ports; rest != 0; rest &= rest - 1) {
      const unsigned port = std::countr_zero(rest);
      if ((block.busy[port] & bit_of(cycle)) == 0) continue;
      const Cause cause = cycle == slot.cycle - 1 ? Cause::port : Cause::result_bus;
      return block.occupants[port][offset_of(cycle)].delays(number, slot.cycle, cause, port);
    }
  }
  return {slot.cycle, ready.distance, ready.from, Cause::result_bus,
          static_cast<std::uint8_t>(std::countr_zero(slot.ports))};
}

void PortTable::take_counters(Counters& counters) {
  counters.port_cycles = std::exchange(port_cycles_, {});
  counters.micro_ops = std::exchange(micro_ops_, 0);
}

void PortTable::forget_blocks_before(std::uint64_t block) {
  const std::uint64_t end = std::min(block, first_block_ + blocks_.size());
  for (std::uint64_t old = first_block_; old < end; ++old) {
    blocks_[old].busy = {};
    blocks_[old].results = {};
  }
  first_block_ = block;
}

}  // namespace portent::out_of_order
