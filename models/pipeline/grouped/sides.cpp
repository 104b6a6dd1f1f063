#include "models/pipeline/grouped/sides.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

namespace portent::grouped {
namespace {

/// The back end knows nothing of sides: it sees the second's results as coming from regions of their own.
constexpr std::size_t regions_per_side = max_regions / side_count;

void charge_crossing(out_of_order::PlannedRead& read, std::size_t side, int delay, RegionMask exempt) {
  for (std::size_t region = 0; region < regions_per_side; ++region) {
    const std::int8_t near = read.adjustment[region];
    read.adjustment[(side * regions_per_side) + region] = near;
    read.adjustment[((1 - side) * regions_per_side) + region] =
        static_cast<std::int8_t>(std::min<int>(near + (((exempt >> region) & 1) != 0 ? 0 : delay), INT8_MAX));
  }
}

/// An operand that is needed only once the load has its data must not hold up the load.
void detach_late_reads(const Instruction& instruction, out_of_order::Plan& plan) {
  if (plan.micro_ops.size() < 2) return;
  const auto later = std::span(plan.micro_ops).subspan(1);
  const auto operation = std::ranges::max_element(later, {}, &out_of_order::PlannedMicroOp::delay);
  if (operation->task != Task::main || operation->delay == 0) return;

  std::erase_if(plan.reads, [&](out_of_order::PlannedRead read) {
    const bool late = std::ranges::all_of(instruction.reads, [&](const RegisterUse& use) {
      return use.id != read.id ||
             std::cmp_equal(plan.timing.read_of(use.role, use.operand).late, operation->delay);
    });
    if (!late) return false;
    for (std::int8_t& adjustment : read.adjustment) {
      adjustment = static_cast<std::int8_t>(adjustment + operation->delay);
    }
    plan.late_reads.push_back(read);
    operation->takes_late_reads = true;
    return true;
  });
}

}  // namespace

SidePlanner::SidePlanner(const CoreDescription& core) : structure_(*core.grouped) {
  planners_.reserve(side_count);
  for (std::size_t side = 0; side < side_count; ++side) {
    const PortMask opposite = structure_.sides.size() == side_count ? structure_.sides[1 - side] : 0;
    planners_.emplace_back(core, ~opposite);
  }
}

SidedPlan SidePlanner::plan(const Instruction& instruction) {
  SidedPlan plan;
  for (std::size_t side = 0; side < structure_.sides.size(); ++side) {
    plan.on_side[side] = planners_[side].plan(instruction);
    detach_late_reads(instruction, plan.on_side[side]);
    place_on_side(instruction, side, plan.on_side[side]);
  }
  plan.demand = GroupFormer(structure_).demand(plan.on_side.front().timing);
  return plan;
}

void SidePlanner::place_on_side(const Instruction& instruction, std::size_t side,
                                out_of_order::Plan& plan) const {
  for (out_of_order::PlannedWrite& write : plan.writes) write.region += side * regions_per_side;
  for (auto* reads : {&plan.reads, &plan.late_reads, &plan.store_data_reads, &plan.address_reads}) {
    for (out_of_order::PlannedRead& read : *reads) {
      const RegisterFile file = std::ranges::find(instruction.reads, read.id, &RegisterUse::id)->file;
      const unsigned delay = structure_.cross_side_delay[static_cast<std::size_t>(file)];
      charge_crossing(read, side, static_cast<int>(delay), structure_.same_on_both_sides);
    }
  }
}

}  // namespace portent::grouped
