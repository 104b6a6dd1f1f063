#include "sim/schedule/modulo/scheduler.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <optional>
#include <utility>
#include <vector>

#include "sim/schedule/modulo/bounds.h"
#include "sim/schedule/modulo/checker.h"
#include "sim/schedule/modulo/colouring.h"
#include "sim/schedule/modulo/decode_groups.h"
#include "sim/schedule/modulo/register_pressure.h"
#include "tests/sim/schedule/synthetic_loop.h"

namespace portent::modulo {
namespace {

using test::SyntheticLoop;
using testing::HasSubstr;
using testing::Optional;

const auto& loads = SyntheticLoop::load_ports;
const auto& arithmetic = SyntheticLoop::arithmetic_ports;

TEST(ModuloBounds, BusiestPortsSetResMii) {
  SyntheticLoop loop;
  for (int count = 0; count < 5; ++count) loop.add(loads, 5);
  for (int count = 0; count < 8; ++count) loop.add(arithmetic, 2);
  EXPECT_EQ(find_bounds(loop.problem()).resources, 3);
  EXPECT_EQ(find_bounds(loop.problem()).busiest, "ports L0 L1");

  loop.add(SyntheticLoop::divider, 12, {}, 7);
  EXPECT_EQ(find_bounds(loop.problem()).resources, 7);
  loop.problem().dispatch_width = 1;
  EXPECT_EQ(find_bounds(loop.problem()).resources, 14);
  EXPECT_EQ(find_bounds(loop.problem()).busiest, "dispatch");
}

TEST(ModuloBounds, RecurrenceIsSharedOverItsDistance) {
  SyntheticLoop loop;
  const unsigned multiply = loop.add(arithmetic, 4);
  loop.feed(loop.add(arithmetic, 3, {multiply}), multiply, 2);
  EXPECT_EQ(find_bounds(loop.problem()).recurrences, 4);
}

TEST(DecodeGroups, CrackedAndWideInstructionsCostGroups) {
  const DispatchNeed plain;
  const DispatchNeed cracked{.slots = 2, .begins_group = true};
  const DispatchNeed wide{.shortens_group = true};
  const DispatchNeed alone{.begins_group = true, .ends_group = true};
  EXPECT_EQ(pack_groups(std::vector{plain, plain, plain, plain, plain, plain}, 3).groups, 2U);
  EXPECT_EQ(pack_groups(std::vector{cracked, cracked, cracked}, 3).groups, 3U);
  EXPECT_EQ(pack_groups(std::vector{wide, plain, wide, wide, wide}, 3).groups, 3U);
  EXPECT_EQ(pack_groups(std::vector{plain, alone}, 3).groups, 2U);
  const GroupPacking packing = pack_groups(std::vector{plain, cracked}, 3);
  EXPECT_EQ(packing.groups, 1U);
  EXPECT_LT(packing.rank[1], packing.rank[0]);
}

TEST(DecodeGroups, AGroupHasTheUnitsOfOneSide) {
  const DispatchNeed vector{.side_units = {1}};
  const DispatchNeed load{.side_units = {2}};
  const DispatchNeed either_fixed_point_unit{.side_units = {4 | 8}};
  const DispatchNeed first_fixed_point_unit{.side_units = {4}};
  EXPECT_EQ(pack_groups(std::vector{either_fixed_point_unit, first_fixed_point_unit, load}, 3).groups, 1U);
  EXPECT_EQ(pack_groups(std::vector(3, either_fixed_point_unit), 3).groups, 2U);
  const GroupPacking packing = pack_groups(std::vector{vector, vector, load, load}, 3);
  EXPECT_EQ(packing.groups, 2U);
  EXPECT_EQ(packing.rank[0], packing.rank[2]);
  EXPECT_NE(packing.rank[0], packing.rank[1]);
}

TEST(ModuloScheduler, AResultIsGivenTimeToReachTheOtherSide) {
  SyntheticLoop loop(6, 64);
  const unsigned first = loop.add(arithmetic, 1);
  const unsigned second = loop.add(arithmetic, 1, {first});
  const auto distance = [&] {
    const Schedule schedule = schedule_at(loop.problem(), 4).value();
    return schedule.cycles[second] - schedule.cycles[first];
  };
  loop.problem().out_of_order = true;
  EXPECT_EQ(distance(), 1);
  loop.problem().operations[first].crossing = 1;
  EXPECT_EQ(distance(), 2);
}

TEST(ModuloScheduler, OverlapsIterationsAndUnrollsForTheLongestLifetime) {
  SyntheticLoop loop;
  const unsigned load = loop.add(loads, 5);
  loop.add(arithmetic, 4, {loop.add(arithmetic, 4, {load}), load});
  const Schedule schedule = schedule_at(loop.problem(), 2).value();
  EXPECT_EQ(schedule.cycles, (std::vector{0, 5, 9}));
  EXPECT_EQ(schedule.stages(), 5U);
  EXPECT_EQ(unroll_without_copies(loop.problem(), schedule), 5U);
}

TEST(ModuloScheduler, BeatsOfDifferentPipesInterleave) {
  SyntheticLoop loop(1);
  const std::vector<PortMask> memory{1};
  const std::vector<PortMask> multiplier{4};
  const unsigned first = loop.add(memory, 1, {}, 2);
  const unsigned second = loop.add(memory, 1, {}, 2);
  loop.add(multiplier, 2, {loop.add(multiplier, 2, {first, second}, 2)}, 2);
  const Schedule schedule = schedule_at(loop.problem(), 4).value();
  for (unsigned index = 1; index < 4; ++index)
    EXPECT_NE(schedule.order[index] < 2, schedule.order[index - 1] < 2);
}

TEST(ModuloScheduler, IntervalGrowsUntilLiveValuesFit) {
  // A chain of eight, 6 cycles a step: 42 cycles of lifetime need 11 registers at II 4 and 7 at II 6.
  SyntheticLoop loop(6, 7);
  unsigned value = loop.add(loads, 6);
  for (int step = 0; step < 7; ++step) value = loop.add(arithmetic, 6, {value});
  const Schedule schedule = schedule_within_registers(loop.problem(), 2).value();
  EXPECT_THAT(schedule.ii, testing::AllOf(testing::Ge(6), testing::Le(7)));
  EXPECT_EQ(register_shortage(loop.problem(), schedule), 0U);
}

TEST(ModuloScheduler, RandomProblemsGetSoundSchedulesNearTheirBound) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    ModuloProblem problem = test::random_problem(6 + seed, seed);
    problem.out_of_order = seed % 2 == 0;
    if (seed % 4 == 0) {
      problem.group_slots = 3;
      problem.operations[2].dispatch = {.slots = 2, .begins_group = true};
      problem.operations[3].dispatch = {.shortens_group = true};
      problem.operations[4].dispatch = {.slots = 3, .begins_group = true, .ends_group = true};
    }
    const int ii = find_bounds(problem).least() + 2;
    const std::optional<Schedule> schedule = schedule_at(problem, ii);
    ASSERT_TRUE(schedule) << "seed " << seed;
    EXPECT_EQ(find_violation(problem, *schedule), std::nullopt) << "seed " << seed;
    EXPECT_EQ(schedule_at(problem, ii)->cycles, schedule->cycles) << "seed " << seed;
  }
}

TEST(ScheduleChecker, NamesEachKindOfFault) {
  SyntheticLoop loop(2);
  const unsigned load = loop.add(loads, 2);
  loop.add(arithmetic, 1, {loop.add(arithmetic, 1, {load}, 1, RegisterFile::flags)});
  loop.add(arithmetic, 1, {}, 1, RegisterFile::flags);
  const auto violation = [&](std::vector<int> cycles, std::vector<unsigned> order, PortMask last_port = 16) {
    return find_violation(loop.problem(),
                          {4, std::move(cycles), {{1}, {4}, {8}, {last_port}}, std::move(order)});
  };
  EXPECT_EQ(violation({0, 2, 3, 2}, {0, 3, 1, 2}), std::nullopt);
  EXPECT_THAT(violation({0, 1, 3, 0}, {0, 3, 1, 2}), Optional(HasSubstr("'op1' does not wait for 'op0'")));
  EXPECT_THAT(violation({0, 2, 3, 2}, {0, 3, 1, 2}, 4), Optional(HasSubstr("busy port")));
  EXPECT_THAT(violation({0, 2, 3, 2}, {0, 3, 1, 2}, 1), Optional(HasSubstr("not on a port")));
  EXPECT_THAT(violation({0, 2, 3, 2}, {0, 1, 3, 2}), Optional(HasSubstr("flags")));
  EXPECT_THAT(violation({0, 3, 4, 1}, {2, 0, 3, 1}), Optional(HasSubstr("flags")));
  EXPECT_THAT(violation({0, 4, 5, 0}, {0, 3, 1, 2}), Optional(HasSubstr("dispatches more")));
  EXPECT_THAT(violation({0, 2, 3, 2}, {3, 0, 1, 2}), Optional(HasSubstr("order")));
  EXPECT_THAT(violation({0, 2, 3, 2}, {0, 1, 1, 2}), Optional(HasSubstr("once")));
}

TEST(KernelColouring, OddRingNeedsAThirdRegister) {
  std::vector<Web> ring;
  ring.reserve(5);
  for (unsigned web = 0; web < 5; ++web) ring.push_back({{1, 2}, {(web + 1) % 5, (web + 4) % 5}});
  EXPECT_EQ(colour(ring), std::nullopt);
  ring[1].choices.push_back(4);
  const std::vector<unsigned> chosen = colour(ring).value();
  for (unsigned web = 0; web < 5; ++web) EXPECT_NE(chosen[web], chosen[(web + 1) % 5]);
}

}  // namespace
}  // namespace portent::modulo
