#include "sim/schedule/modulo/bounds.h"

#include <bit>
#include <set>

#include "sim/schedule/modulo/decode_groups.h"

namespace portent::modulo {
namespace {

int divide_up(unsigned amount, unsigned parts) { return static_cast<int>((amount + parts - 1) / parts); }

/// The sets of ports that can be a bottleneck: those that a micro-op may use, and overlapping ones joined.
std::set<PortMask> port_sets(const ModuloProblem& problem) {
  std::set<PortMask> groups;
  for (const Operation& operation : problem.operations) {
    for (const PortNeed& need : operation.ports) {
      PortMask reach = 0;
      for (const PortMask choice : need.choices) reach |= choice;
      groups.insert(reach);
    }
  }
  std::set<PortMask> sets = groups;
  for (const PortMask first : groups) {
    for (const PortMask second : groups) {
      if ((first & second) != 0) sets.insert(first | second);
    }
  }
  return sets;
}

/// The port cycles within `ports` that no choice can avoid.
unsigned demand_on(const ModuloProblem& problem, PortMask ports) {
  unsigned demand = 0;
  for (const Operation& operation : problem.operations) {
    for (const PortNeed& need : operation.ports) {
      int fewest = std::popcount(ports);
      for (const PortMask choice : need.choices) fewest = std::min(fewest, std::popcount(choice & ports));
      demand += fewest * need.hold;
    }
  }
  return demand;
}

std::string name_ports(const ModuloProblem& problem, PortMask ports) {
  std::string name = std::has_single_bit(ports) ? "port" : "ports";
  for (unsigned port = 0; port < problem.ports.size(); ++port) {
    if ((ports >> port & 1) != 0) name += " " + problem.ports[port];
  }
  return name;
}

int dispatch_bound(const ModuloProblem& problem) {
  unsigned slots = 0;
  std::vector<DispatchNeed> needs;
  for (const Operation& operation : problem.operations) {
    slots += operation.dispatch.slots;
    needs.push_back(operation.dispatch);
    needs.back().side_units = {};  // the ports have their own bound
  }
  if (problem.group_slots != 0) slots = pack_groups(needs, problem.group_slots).groups * problem.group_slots;
  return divide_up(slots, problem.dispatch_width);
}

/// Whether no cycle of dependences takes longer than the iterations that it spans.
bool admits(const ModuloProblem& problem, int ii) {
  std::vector<int> earliest(problem.operations.size(), 0);
  for (std::size_t round = 0; round <= earliest.size(); ++round) {
    bool changed = false;
    for (const Dependence& edge : problem.edges) {
      const int ready = earliest[edge.from] + edge.latency - static_cast<int>(edge.distance) * ii;
      if (ready <= earliest[edge.to]) continue;
      earliest[edge.to] = ready;
      changed = true;
    }
    if (!changed) return true;
  }
  return false;
}

int recurrence_bound(const ModuloProblem& problem) {
  int low = 0;
  int high = 0;
  for (const Dependence& edge : problem.edges) high += edge.latency;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (admits(problem, middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

}  // namespace

IntervalBounds find_bounds(const ModuloProblem& problem) {
  IntervalBounds bounds{.resources = 0, .recurrences = recurrence_bound(problem)};
  for (const PortMask ports : port_sets(problem)) {
    const int cycles = divide_up(demand_on(problem, ports), std::popcount(ports));
    if (cycles <= bounds.resources) continue;
    bounds.resources = cycles;
    bounds.busiest = name_ports(problem, ports);
  }
  if (const int cycles = std::max(dispatch_bound(problem), 1); cycles > bounds.resources) {
    bounds.resources = cycles;
    bounds.busiest = "dispatch";
  }
  return bounds;
}

Separations::Separations(const ModuloProblem& problem, int ii)
    : count_(problem.operations.size()), cycles_(count_ * count_, unrelated) {
  for (const Dependence& edge : problem.edges) {
    int& cycles = cycles_[edge.from * count_ + edge.to];
    cycles = std::max(cycles, edge.latency - static_cast<int>(edge.distance) * ii);
  }
  for (std::size_t via = 0; via < count_; ++via) {
    const int* onward = &cycles_[via * count_];
    for (std::size_t from = 0; from < count_; ++from) {
      int* row = &cycles_[from * count_];
      const int first = row[via];
      if (first == unrelated) continue;
      for (std::size_t to = 0; to < count_; ++to) {
        if (onward[to] != unrelated && first + onward[to] > row[to]) row[to] = first + onward[to];
      }
    }
  }
}

}  // namespace portent::modulo
