#include "sim/schedule/modulo/partial_schedule.h"

#include <algorithm>

namespace portent::modulo {
namespace {

constexpr int whole_file_weight = 256;
/// An out-of-order core often issues an instruction a cycle late. A reader with no slack then waits, and
/// holds an issue-queue entry. We price that like one register held for a cycle, in a file with 20 to spare.
constexpr int zero_slack_weight = 12;

/// Whether `other` begins while `range` holds the register, on a circle of `ii` cycles. One may begin in the
/// cycle where the other ends.
bool interrupts(const LiveRange& range, const LiveRange& other, int ii) {
  const int offset = row_of(other.begin - range.begin, ii);
  return offset < range.length() && (offset != 0 || other.length() != 0);
}

}  // namespace

PartialSchedule::PartialSchedule(const ModuloProblem& problem, int ii)
    : problem_(problem),
      ii_(ii),
      separations_(problem, ii),
      table_(problem, ii),
      cycles_(problem.operations.size(), unplaced),
      touched_(problem.operations.size()),
      slack_edges_(problem.operations.size()) {
  for (const Dependence& edge : problem.edges) {
    if (!problem.out_of_order || edge.kind != DependenceKind::data || edge.from == edge.to ||
        (edge.latency < 2 && problem.operations[edge.from].crossing == 0))
      continue;
    slack_edges_[edge.from].push_back(&edge);
    slack_edges_[edge.to].push_back(&edge);
  }
  std::ranges::copy(problem.registers, spare_.begin());
  for (unsigned index = 0; index < problem.values.size(); ++index) {
    const LoopValue& value = problem.values[index];
    if (!value.definition) {
      spare_[static_cast<std::size_t>(value.file)] -= static_cast<int>(value.size);
      continue;
    }
    if (value.file == RegisterFile::flags) flag_values_.push_back(index);
    touched_[*value.definition].push_back(index);
    for (const LoopValue::Use& use : value.uses) {
      std::vector<unsigned>& touched = touched_[use.operation];
      if (touched.empty() || touched.back() != index) touched.push_back(index);
    }
  }
  for (const LoopValue& value : problem.values) {
    const int size = static_cast<int>(value.size);
    const int spare = std::max(spare_[static_cast<std::size_t>(value.file)], size);
    weights_.push_back(size * whole_file_weight / spare);
  }
}

PartialSchedule::CycleRange PartialSchedule::window(unsigned operation) const {
  CycleRange window;
  for (unsigned other = 0; other < cycles_.size(); ++other) {
    const int cycle = cycles_[other];
    if (cycle == unplaced) continue;
    if (const int after = separations_.between(other, operation); after != Separations::unrelated) {
      window.first = std::max(window.first, cycle + after);
    }
    if (const int before = separations_.between(operation, other); before != Separations::unrelated) {
      window.last = std::min(window.last, cycle - before);
    }
  }
  return window;
}

bool PartialSchedule::place(unsigned operation, int cycle) {
  if (!table_.book(operation, cycle)) return false;
  cycles_[operation] = cycle;
  if (flag_conflict(operation) == nullptr) return true;
  remove(operation);
  return false;
}

void PartialSchedule::restore(unsigned operation, int cycle, const std::vector<PortMask>& ports) {
  table_.rebook(operation, cycle, ports);
  cycles_[operation] = cycle;
}

void PartialSchedule::remove(unsigned operation) {
  table_.release(operation, cycles_[operation]);
  cycles_[operation] = unplaced;
}

std::vector<unsigned> PartialSchedule::too_close(unsigned operation, int cycle) const {
  std::vector<unsigned> found;
  for (unsigned other = 0; other < cycles_.size(); ++other) {
    if (placed(other) && (cycle - cycles_[other] < separations_.between(other, operation) ||
                          cycles_[other] - cycle < separations_.between(operation, other))) {
      found.push_back(other);
    }
  }
  return found;
}

std::vector<unsigned> PartialSchedule::obstacles(unsigned operation, int cycle) {
  cycles_[operation] = cycle;
  const LoopValue* conflict = flag_conflict(operation);
  cycles_[operation] = unplaced;
  if (conflict == nullptr) return table_.obstacles(operation, cycle);
  std::vector<unsigned> found{*conflict->definition};
  for (const LoopValue::Use& use : conflict->uses) found.push_back(use.operation);
  std::erase_if(found, [&](unsigned member) { return !placed(member); });
  return found;
}

LiveRange PartialSchedule::live_range(const LoopValue& value) const {
  LiveRange range;
  const auto include = [&](unsigned operation, unsigned distance) {
    if (placed(operation)) range.include(cycles_[operation] + static_cast<int>(distance) * ii_);
  };
  include(*value.definition, 0);
  for (const LoopValue::Use& use : value.uses) include(use.operation, use.distance);
  return range;
}

const LoopValue* PartialSchedule::flag_conflict(unsigned operation) const {
  for (const unsigned index : touched_[operation]) {
    const LoopValue& value = problem_.values[index];
    if (value.file != RegisterFile::flags) continue;
    const LiveRange range = live_range(value);
    if (range.length() >= ii_) return &value;
    for (const unsigned other_index : flag_values_) {
      if (other_index == index) continue;
      const LoopValue& other = problem_.values[other_index];
      const LiveRange other_range = live_range(other);
      if (!other_range.known()) continue;
      if (interrupts(range, other_range, ii_) || interrupts(other_range, range, ii_)) return &other;
    }
  }
  return nullptr;
}

/// Which side a group takes is not known, so any result may have to cross.
int PartialSchedule::wanted_slack(const Dependence& edge) const {
  return std::max(problem_.operations[edge.from].crossing, 1);
}

int PartialSchedule::zero_slack_penalty(const Dependence& edge) const {
  const int slack =
      cycles_[edge.to] + static_cast<int>(edge.distance) * ii_ - cycles_[edge.from] - edge.latency;
  return slack >= 0 && slack < wanted_slack(edge) ? zero_slack_weight : 0;
}

void PartialSchedule::consider(unsigned operation) {
  considered_values_.clear();
  for (const unsigned index : touched_[operation]) {
    const LoopValue& value = problem_.values[index];
    LiveRange own;
    if (value.definition == operation) own.include(0);
    for (const LoopValue::Use& use : value.uses) {
      if (use.operation == operation) own.include(static_cast<int>(use.distance) * ii_);
    }
    considered_values_.push_back({weights_[index], live_range(value), own});
  }
  tight_cycles_.clear();
  for (const Dependence* edge : slack_edges_[operation]) {
    const int gap = edge->latency - static_cast<int>(edge->distance) * ii_;
    const int more = wanted_slack(*edge) - 1;
    if (placed(edge->from))
      tight_cycles_.push_back({cycles_[edge->from] + gap, cycles_[edge->from] + gap + more});
    if (placed(edge->to)) tight_cycles_.push_back({cycles_[edge->to] - gap - more, cycles_[edge->to] - gap});
  }
}

std::int64_t PartialSchedule::stretch(int cycle) const {
  std::int64_t total = 0;
  for (const auto& [weight, others, own] : considered_values_)
    total += weight * (std::max(others.end, cycle + own.end) - std::min(others.begin, cycle + own.begin));
  for (const CycleRange& tight : tight_cycles_)
    total += cycle >= tight.first && cycle <= tight.last ? zero_slack_weight : 0;
  return total;
}

PartialSchedule::Cost PartialSchedule::cost() const {
  Cost cost;
  for (unsigned operation = 0; operation < cycles_.size(); ++operation) {
    for (const Dependence* edge : slack_edges_[operation])
      cost.lifetimes += edge->to == operation ? zero_slack_penalty(*edge) : 0;
  }
  // For each file, the change in live registers from each row to the next.
  std::vector<int> steps(register_file_count * ii_, 0);
  for (unsigned index = 0; index < problem_.values.size(); ++index) {
    const LoopValue& value = problem_.values[index];
    if (!value.definition) continue;
    const LiveRange range = live_range(value);
    cost.lifetimes += weights_[index] * range.length();
    if (value.file == RegisterFile::flags) continue;
    int* step = &steps[static_cast<std::size_t>(value.file) * ii_];
    const int size = static_cast<int>(value.size);
    const int first = row_of(range.begin, ii_);
    step[0] += size * ((first + range.length()) / ii_);
    step[first] += size;
    step[(first + range.length()) % ii_] -= size;
  }
  for (std::size_t file = 0; file < register_file_count; ++file) {
    int live = 0;
    for (int row = 0; row < ii_; ++row) {
      live += steps[file * ii_ + row];
      cost.excess += std::max(live - spare_[file], 0);
    }
  }
  return cost;
}

}  // namespace portent::modulo
