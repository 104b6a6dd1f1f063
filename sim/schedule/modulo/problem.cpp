// Reads a dependence graph and a core description into the ports, slots and values that the modulo scheduler
// works on.
#include "sim/schedule/modulo/problem.h"

#include <algorithm>
#include <map>

#include "models/description/description.h"
#include "models/description/pipeline_features.h"
#include "models/description/sections/grouped.h"

namespace portent::modulo {
namespace {

/// An out-of-order core may send a long operation to a different port in each iteration. A modulo schedule
/// has one port for it, so it is booked a cycle at a time, on any port, which gives the same throughput.
void add_port_needs(Operation& operation, const MicroOp& micro_op, const CoreDescription& core) {
  const std::vector<PortMask>& choices = core.port_groups[micro_op.group].choices;
  if (!features_of(core.pipeline).out_of_order || choices.size() == 1) {
    operation.ports.push_back({choices, micro_op.delay, micro_op.hold});
    return;
  }
  for (unsigned cycle = 0; cycle < micro_op.hold; ++cycle) {
    operation.ports.push_back({choices, micro_op.delay + cycle, 1});
  }
}

/// Micro-ops of one instruction that outnumber their ports wait for one another.
void stagger(std::vector<PortNeed>& needs) {
  std::map<unsigned, PortMask> busy;
  for (PortNeed& need : needs) {
    const auto is_free = [&](PortMask choice) {
      return std::all_of(busy.lower_bound(need.delay), busy.lower_bound(need.delay + need.hold),
                         [&](const auto& cycle) { return (cycle.second & choice) == 0; });
    };
    while (std::ranges::none_of(need.choices, is_free)) ++need.delay;
    const PortMask choice = *std::ranges::find_if(need.choices, is_free);
    for (unsigned held = 0; held < need.hold; ++held) busy[need.delay + held] |= choice;
  }
}

DispatchNeed dispatch_need(const Timing& timing, const CoreDescription& core) {
  if (!core.grouped || timing.rule == nullptr) return {.slots = timing.slots};
  const GroupFormer::Demand demand = GroupFormer(*core.grouped).demand(timing);
  std::array<PortMask, 2> side_units{};
  std::size_t count = 0;
  for (const MicroOp& micro_op : timing.micro_ops) {
    PortMask units = 0;
    for (const PortMask choice : core.port_groups[micro_op.group].choices) units |= choice;
    if (core.grouped->sides.size() > 1 && micro_op.delay == 0 && count < side_units.size() &&
        (units & core.grouped->sides.front()) != 0)
      side_units[count++] = units & core.grouped->sides.front();
  }
  return {.slots = (demand.groups - 1) * core.grouped->group_slots + demand.slots,
          .begins_group = demand.begins,
          .ends_group = demand.ends,
          .shortens_group = demand.group_limit < core.grouped->group_slots,
          .side_units = side_units};
}

Operation make_operation(const GraphNode& node, const CoreDescription& core) {
  Operation operation{.text = node.text, .dispatch = dispatch_need(node.timing, core)};
  for (const MicroOp& micro_op : node.timing.micro_ops) add_port_needs(operation, micro_op, core);
  // The reservation table books in this order, so the micro-ops with the fewest choices go first.
  std::ranges::stable_sort(operation.ports, {}, [](const PortNeed& need) { return need.choices.size(); });
  stagger(operation.ports);
  return operation;
}

void add_values(ModuloProblem& problem, const DependenceGraph& loop) {
  for (const GraphValue& value : loop.values)
    problem.values.push_back({.file = value.file, .size = value.size});
  for (unsigned index = 0; index < loop.nodes.size(); ++index) {
    for (const unsigned value : loop.nodes[index].writes) problem.values[value].definition = index;
    for (const ValueRead& read : loop.nodes[index].reads) {
      problem.values[read.value].uses.push_back({index, read.distance});
      if (read.overwritten_by) problem.values[*read.overwritten_by].overwrites = {read.value, read.distance};
    }
  }
}

}  // namespace

unsigned Schedule::stages() const { return std::ranges::max(cycles) / ii + 1; }

ModuloProblem make_problem(const DependenceGraph& loop, const CoreDescription& core,
                           const PerRegisterFile& registers) {
  ModuloProblem problem{.edges = loop.edges,
                        .ports = core.ports,
                        .dispatch_width = core.dispatch_width,
                        .group_slots = core.grouped ? core.grouped->group_slots : 0,
                        .out_of_order = features_of(core.pipeline).out_of_order,
                        .registers = registers};
  for (const GraphNode& node : loop.nodes) problem.operations.push_back(make_operation(node, core));
  for (Dependence& edge : problem.edges) edge.latency = std::max(edge.latency, 0);
  add_values(problem, loop);
  for (const LoopValue& value : problem.values) {
    if (!value.definition || !core.grouped || core.grouped->sides.size() < 2) continue;
    int& crossing = problem.operations[*value.definition].crossing;
    crossing = std::max<int>(crossing, core.grouped->cross_side_delay[static_cast<std::size_t>(value.file)]);
  }
  return problem;
}

bool schedules_alike(const ModuloProblem& first, const ModuloProblem& second) {
  const auto same_needs = [](const Operation& one, const Operation& other) {
    return one.ports == other.ports && one.dispatch == other.dispatch;
  };
  const auto same_life = [](const LoopValue& one, const LoopValue& other) {
    return one.file == other.file && one.definition == other.definition && one.uses == other.uses;
  };
  return first.edges == second.edges && std::ranges::equal(first.operations, second.operations, same_needs) &&
         std::ranges::equal(first.values, second.values, same_life);
}

}  // namespace portent::modulo
