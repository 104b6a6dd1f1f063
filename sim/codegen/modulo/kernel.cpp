#include "sim/codegen/modulo/kernel.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "sim/codegen/modulo/decode_groups.h"

namespace portent::modulo {
namespace {

struct FlagRange {
  const LoopValue* value;
  int begin;
  int end;
};

std::vector<FlagRange> flag_ranges(const ModuloProblem& problem, const Schedule& schedule) {
  std::vector<FlagRange> ranges;
  for (const LoopValue& value : problem.values) {
    if (value.file != RegisterFile::flags || !value.definition) continue;
    FlagRange range{&value, schedule.cycles[*value.definition], schedule.cycles[*value.definition]};
    for (const LoopValue::Use& use : value.uses)
      range.end = std::max(range.end, schedule.cycles[use.operation]);
    ranges.push_back(range);
  }
  return ranges;
}

/// Begins the kernel as late as possible, which gives the fewest stages, but where no flags are live.
bool choose_first_row(const ModuloProblem& problem, Schedule& schedule) {
  const std::vector<FlagRange> ranges = flag_ranges(problem, schedule);
  const int earliest = std::ranges::min(schedule.cycles);
  for (int first = earliest; first > earliest - schedule.ii; --first) {
    const auto crosses = [&](const FlagRange& range) {
      return (range.begin - first) / schedule.ii != (range.end - first) / schedule.ii;
    };
    if (std::ranges::any_of(ranges, crosses)) continue;
    for (int& cycle : schedule.cycles) cycle -= first;
    return true;
  }
  return false;
}

/// For each operation, those of its row that must be listed before it.
std::vector<std::vector<unsigned>> precedences(const ModuloProblem& problem, const Schedule& schedule) {
  std::vector<std::vector<unsigned>> before(problem.operations.size());
  const auto require = [&](unsigned first, unsigned second) {
    if (first != second) before[second].push_back(first);
  };
  for (const Dependence& edge : problem.edges) {
    const int cycle = schedule.cycles[edge.to] + static_cast<int>(edge.distance) * schedule.ii;
    if (cycle == schedule.cycles[edge.from]) require(edge.from, edge.to);
  }
  std::vector<FlagRange> ranges = flag_ranges(problem, schedule);
  std::ranges::sort(ranges, {}, [&](const FlagRange& range) {
    return std::tuple(range.begin % schedule.ii, range.end % schedule.ii, -range.begin,
                      *range.value->definition);
  });
  for (std::size_t index = 1; index < ranges.size(); ++index) {
    const LoopValue& previous = *ranges[index - 1].value;
    const unsigned writer = *ranges[index].value->definition;
    require(*previous.definition, writer);
    for (const LoopValue::Use& use : previous.uses) require(use.operation, writer);
  }
  return before;
}

/// For each operation, the storage that it takes less what it frees. Last readers in one cycle share the
/// credit.
std::vector<double> register_growth(const ModuloProblem& problem, const Schedule& schedule) {
  std::vector<double> growth(problem.operations.size(), 0);
  for (const LoopValue& value : problem.values) {
    if (!value.definition || value.uses.empty()) continue;
    const auto cycle = [&](const LoopValue::Use& use) {
      return schedule.cycles[use.operation] + static_cast<int>(use.distance) * schedule.ii;
    };
    const int last = cycle(std::ranges::max(value.uses, {}, cycle));
    const auto last_readers = static_cast<double>(std::ranges::count(value.uses, last, cycle));
    growth[*value.definition] += value.size;
    for (const LoopValue::Use& use : value.uses) {
      if (cycle(use) == last) growth[use.operation] -= value.size / last_readers;
    }
  }
  return growth;
}

/// What frees registers comes first, then older iterations; decode groups override both.
std::vector<unsigned> preferred_order(const ModuloProblem& problem, const Schedule& schedule,
                                      const std::vector<double>& growth, std::vector<unsigned> operations) {
  std::ranges::stable_sort(operations, {}, [&](unsigned operation) {
    return std::pair(growth[operation], -schedule.cycles[operation]);
  });
  if (problem.group_slots == 0) return operations;

  std::vector<DispatchNeed> needs;
  needs.reserve(operations.size());
  for (const unsigned operation : operations) needs.push_back(problem.operations[operation].dispatch);
  const GroupPacking packing = pack_groups(needs, problem.group_slots);
  std::vector<unsigned> rank(problem.operations.size());
  for (std::size_t index = 0; index < operations.size(); ++index)
    rank[operations[index]] = packing.rank[index];
  std::ranges::stable_sort(operations, {}, [&](unsigned operation) { return rank[operation]; });
  return operations;
}

/// Lifetimes counted in instructions of the endlessly repeated kernel.
class Positions {
 public:
  explicit Positions(const Schedule& schedule)
      : length_(static_cast<int>(schedule.order.size())), positions_(length_) {
    for (int index = 0; index < length_; ++index) {
      const unsigned operation = schedule.order[index];
      positions_[operation] = static_cast<int>(schedule.stage(operation)) * length_ + index;
    }
  }

  int length() const { return length_; }
  int birth(const LoopValue& value) const { return positions_[*value.definition]; }
  int death(const LoopValue& value) const {
    int last = birth(value) + 1;
    for (const LoopValue::Use& use : value.uses) {
      last = std::max(last, positions_[use.operation] + static_cast<int>(use.distance) * length_);
    }
    return last;
  }

 private:
  int length_;
  std::vector<int> positions_;
};

/// When the register of a value was first taken. A chain of overwrites that closes on itself, like an
/// accumulator, keeps its register for ever and needs no renaming.
int register_birth(const ModuloProblem& problem, const Positions& positions, const LoopValue& value) {
  const LoopValue* head = &value;
  int iterations = 0;
  for (std::size_t steps = 0; head->overwrites && problem.values[head->overwrites->value].definition;
       ++steps) {
    if (steps == problem.values.size()) return positions.birth(value);
    iterations += static_cast<int>(head->overwrites->distance);
    head = &problem.values[head->overwrites->value];
  }
  return positions.birth(*head) - iterations * positions.length();
}

ScheduledInstruction describe(const ModuloProblem& problem, const Schedule& schedule, unsigned operation) {
  ScheduledInstruction instruction{.text = problem.operations[operation].text,
                                   .cycle = static_cast<unsigned>(schedule.cycles[operation]),
                                   .stage = schedule.stage(operation)};
  for (unsigned port = 0; port < problem.ports.size(); ++port) {
    for (std::size_t index = 0; index < schedule.ports[operation].size(); ++index) {
      if ((schedule.ports[operation][index] >> port & 1) == 0) continue;
      const PortNeed& need = problem.operations[operation].ports[index];
      ScheduledPort* last = instruction.ports.empty() ? nullptr : &instruction.ports.back();
      if (last != nullptr && last->port == problem.ports[port] && last->delay + last->hold == need.delay) {
        last->hold += need.hold;
      } else {
        instruction.ports.push_back({problem.ports[port], need.delay, need.hold});
      }
    }
  }
  return instruction;
}

}  // namespace

bool arrange_kernel(const ModuloProblem& problem, Schedule& schedule) {
  if (!choose_first_row(problem, schedule)) return false;
  const std::vector<std::vector<unsigned>> before = precedences(problem, schedule);
  std::vector<bool> listed(problem.operations.size(), false);
  const auto ready = [&](unsigned operation) {
    return std::ranges::all_of(before[operation], [&](unsigned other) { return listed[other]; });
  };
  schedule.order.clear();
  std::map<int, std::vector<unsigned>> rows;
  for (unsigned operation = 0; operation < schedule.cycles.size(); ++operation) {
    rows[schedule.cycles[operation] % schedule.ii].push_back(operation);
  }
  const std::vector<double> growth = register_growth(problem, schedule);
  for (const auto& [row, operations] : rows) {
    for (std::vector<unsigned> waiting = preferred_order(problem, schedule, growth, operations);
         !waiting.empty();) {
      const auto next = std::ranges::find_if(waiting, ready);
      if (next == waiting.end()) return false;
      listed[*next] = true;
      schedule.order.push_back(*next);
      waiting.erase(next);
    }
  }
  return true;
}

PerRegisterFile peak_live(const ModuloProblem& problem, const Schedule& schedule) {
  const Positions positions(schedule);
  std::vector<PerRegisterFile> live(positions.length());
  for (const LoopValue& value : problem.values) {
    const int first = value.definition ? positions.birth(value) : 0;
    const int last = value.definition ? positions.death(value) : positions.length();
    for (int position = first; position < last; ++position) {
      live[position % positions.length()][static_cast<std::size_t>(value.file)] += value.size;
    }
  }
  PerRegisterFile peak{};
  for (const PerRegisterFile& here : live) {
    for (std::size_t file = 0; file < register_file_count; ++file)
      peak[file] = std::max(peak[file], here[file]);
  }
  peak[static_cast<std::size_t>(RegisterFile::flags)] = 0;
  return peak;
}

unsigned register_shortage(const ModuloProblem& problem, const Schedule& schedule) {
  const PerRegisterFile peak = peak_live(problem, schedule);
  unsigned shortage = 0;
  for (std::size_t file = 0; file < register_file_count; ++file) {
    shortage += peak[file] - std::min(peak[file], problem.registers[file]);
  }
  return shortage;
}

unsigned unroll_without_copies(const ModuloProblem& problem, const Schedule& schedule) {
  const Positions positions(schedule);
  int longest = 1;
  for (const LoopValue& value : problem.values) {
    if (!value.definition || value.file == RegisterFile::flags) continue;
    longest = std::max(longest, positions.death(value) - register_birth(problem, positions, value));
  }
  return (longest + positions.length() - 1) / positions.length();
}

ModuloSchedule summarise(const ModuloProblem& problem, const Bounds& bounds, const Schedule& schedule,
                         unsigned unroll, unsigned vector_size) {
  ModuloSchedule summary{.ii = static_cast<unsigned>(schedule.ii),
                         .res_mii = static_cast<unsigned>(bounds.resources),
                         .rec_mii = static_cast<unsigned>(bounds.recurrences),
                         .busiest = bounds.busiest,
                         .stages = schedule.stages(),
                         .unroll = unroll};
  const PerRegisterFile peak = peak_live(problem, schedule);
  for (std::size_t index = 0; index < register_file_count; ++index) {
    const auto file = static_cast<RegisterFile>(index);
    const unsigned size = file == RegisterFile::vector ? vector_size : 1;
    if (peak[index] != 0)
      summary.live.push_back({file, (peak[index] + size - 1) / size, problem.registers[index] / size});
  }
  PortMask used = 0;
  for (const unsigned operation : schedule.order) {
    summary.instructions.push_back(describe(problem, schedule, operation));
    for (const PortMask ports : schedule.ports[operation]) used |= ports;
  }
  for (unsigned port = 0; port < problem.ports.size(); ++port) {
    if ((used >> port & 1) != 0) summary.ports.push_back(problem.ports[port]);
  }
  return summary;
}

}  // namespace portent::modulo
