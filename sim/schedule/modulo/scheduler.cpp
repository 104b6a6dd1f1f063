// Operations are placed one at a time, in swing order, each where it stretches lifetimes least. One that
// finds no room evicts others. The result is then improved by taking a few related operations out and placing
// them again, for as long as that shortens lifetimes or relieves the registers.
#include "sim/schedule/modulo/scheduler.h"

#include <algorithm>
#include <climits>
#include <deque>
#include <random>
#include <utility>

#include "sim/schedule/modulo/arrangement.h"
#include "sim/schedule/modulo/partial_schedule.h"
#include "sim/schedule/modulo/swing_order.h"

namespace portent::modulo {
namespace {

constexpr unsigned fresh_starts = 4;
constexpr unsigned most_fresh_starts = 8;
constexpr unsigned placements_per_operation = 8;
constexpr unsigned farthest_force = 3;

constexpr unsigned repairs_per_operation = 10;
constexpr unsigned fewest_repairs = 100;
constexpr unsigned largest_repair = 8;
constexpr unsigned placements_per_repair = 20;

/// While registers are short, repairs go on for so many times longer, and at first may make things worse.
constexpr unsigned extra_rounds = 3;
constexpr unsigned first_tolerance = 60;
constexpr int excess_weight = 30;
constexpr int curable_excess_per_row = 4;

class Scheduler {
 public:
  Scheduler(const ModuloProblem& problem, int ii, std::uint32_t seed)
      : problem_(problem),
        ii_(ii),
        count_(problem.operations.size()),
        random_(seed),
        partial_(problem, ii),
        neighbours_(count_),
        flag_partners_(count_),
        earliest_(count_, 0) {
    for (const LoopValue& value : problem.values) {
      if (!value.is_written_flags()) continue;
      for (const LoopValue::Use& use : value.uses) {
        flag_partners_[use.operation].push_back(*value.definition);
        flag_partners_[*value.definition].push_back(use.operation);
      }
    }
    for (const Dependence& edge : problem.edges) {
      if (edge.from == edge.to) continue;
      neighbours_[edge.from].push_back(edge.to);
      neighbours_[edge.to].push_back(edge.from);
    }
  }

  std::optional<Schedule> run() {
    for (unsigned start = 0; start < (best_ ? fresh_starts : most_fresh_starts); ++start) start_afresh(start);
    if (!best_) start_in_program_order();
    if (!best_) return std::nullopt;
    load(best_partial_);
    PartialSchedule::Cost cost = partial_.cost();
    const unsigned repairs = std::max(fewest_repairs, repairs_per_operation * count_);
    for (unsigned repair = 0; repair < repairs; ++repair) cost = try_repair(cost, 0);
    const int within_reach = curable_excess_per_row * ii_;
    const unsigned extra_repairs = extra_rounds * repairs;
    for (unsigned left = extra_repairs;
         left > 0 && best_cost_.excess != 0 && best_cost_.excess <= within_reach; --left) {
      cost = try_repair(cost, first_tolerance * left / extra_repairs);
    }
    return std::move(best_);
  }

 private:
  struct PlacedOperation {
    unsigned operation = 0;
    int cycle = PartialSchedule::unplaced;
    std::vector<PortMask> ports;
  };

  unsigned below(std::size_t limit) { return random_() % limit; }

  PlacedOperation placement_of(unsigned operation) const {
    return {operation, partial_.cycle(operation), partial_.ports(operation)};
  }

  void load(const std::vector<PlacedOperation>& placements) {
    for (const PlacedOperation& old : placements) {
      if (partial_.placed(old.operation)) partial_.remove(old.operation);
    }
    for (const PlacedOperation& old : placements) partial_.restore(old.operation, old.cycle, old.ports);
  }

  /// Remembers where a repair found the operation, so that the repair can be undone.
  void take_out(unsigned operation) {
    if (std::ranges::find(moved_, operation, &PlacedOperation::operation) == moved_.end()) {
      moved_.push_back(placement_of(operation));
    }
    partial_.remove(operation);
    waiting_.push_back(operation);
  }

  void clear() {
    for (unsigned operation = 0; operation < count_; ++operation) {
      if (partial_.placed(operation)) partial_.remove(operation);
    }
  }

  /// The last resort where most instructions set or read the flags: in program order their ranges never
  /// overlap.
  void start_in_program_order() {
    clear();
    int cycle = 0;
    for (unsigned operation = 0; operation < count_; ++operation) {
      const PartialSchedule::CycleRange window = partial_.window(operation);
      cycle = std::max(cycle, window.first);
      const int last = std::min(window.last, cycle + ii_ - 1);
      while (cycle <= last && !partial_.place(operation, cycle)) ++cycle;
      if (cycle > last) return;
    }
    keep_if_best(partial_.cost());
  }

  void start_afresh(unsigned start) {
    clear();
    SwingOrder swing = swing_order(problem_, start % 2 == 0, start < 2 ? 0 : random_());
    earliest_ = std::move(swing.depths);
    waiting_.assign(swing.operations.begin(), swing.operations.end());
    if (place_waiting(placements_per_operation * count_)) keep_if_best(partial_.cost());
  }

  PartialSchedule::Cost try_repair(const PartialSchedule::Cost& before, unsigned tolerance) {
    moved_.clear();
    waiting_.clear();
    take_out(below(count_));
    for (unsigned more = below(largest_repair); more > 0; --more) {
      const std::vector<unsigned>& near = neighbours_[waiting_[below(waiting_.size())]];
      const unsigned other = near.empty() ? below(count_) : near[below(near.size())];
      if (partial_.placed(other)) take_out(other);
    }
    if (below(2) == 0) std::ranges::reverse(waiting_);
    if (below(2) == 0) {
      const unsigned first = waiting_.front();
      waiting_.pop_front();
      force(first, ideal_cycle(first, partial_.window(first)));
    }
    if (place_waiting(placements_per_repair)) {
      const PartialSchedule::Cost after = partial_.cost();
      const std::int64_t worsening =
          after.lifetimes - before.lifetimes + excess_weight * (after.excess - before.excess);
      if (worsening <= below(tolerance + 1)) {
        keep_if_best(after);
        return after;
      }
    }
    load(moved_);
    return before;
  }

  bool place_waiting(unsigned budget) {
    for (; budget > 0 && !waiting_.empty(); --budget) {
      const unsigned operation = waiting_.front();
      waiting_.pop_front();
      const PartialSchedule::CycleRange window = partial_.window(operation);
      const int ideal = ideal_cycle(operation, window);
      if (!place_near(operation, ideal, window)) force(operation, ideal);
      // Its readers or its writer of the flags go next, before another writer takes the cycles between them.
      for (const unsigned partner : flag_partners_[operation]) {
        if (std::erase(waiting_, partner) != 0) waiting_.push_front(partner);
      }
    }
    return waiting_.empty();
  }

  std::int64_t stretch(int cycle, const PartialSchedule::CycleRange& window) const {
    return cycle < window.first || cycle > window.last ? INT64_MAX : partial_.stretch(cycle);
  }

  /// Lifetimes are convex in the cycle, so a descent in ever shorter steps finds their minimum.
  int ideal_cycle(unsigned operation, const PartialSchedule::CycleRange& window) {
    partial_.consider(operation);
    const bool from_last = window.last != INT_MAX && (window.first == INT_MIN || below(2) == 0);
    int best = from_last ? window.last : window.first != INT_MIN ? window.first : earliest_[operation];
    std::int64_t least = stretch(best, window);
    const int direction = from_last ? -1 : 1;
    for (int step = 1; step > 0;) {
      const std::int64_t there = stretch(best + direction * step, window);
      if (there < least && (step == 1 || there < stretch(best + direction * (step - 1), window))) {
        best += direction * step;
        least = there;
        step *= 2;
      } else {
        step /= 2;
      }
    }
    return best;
  }

  /// Tries each row once, outwards from the ideal cycle just found, in the order of rising lifetimes.
  bool place_near(unsigned operation, int ideal, const PartialSchedule::CycleRange& window) {
    if (partial_.place(operation, ideal)) return true;
    int low = ideal - 1;
    int high = ideal + 1;
    std::int64_t at_low = stretch(low, window);
    std::int64_t at_high = stretch(high, window);
    while (high - low <= ii_ && std::min(at_low, at_high) != INT64_MAX) {
      if (partial_.place(operation, at_low < at_high ? low : high)) return true;
      if (at_low < at_high) {
        at_low = stretch(--low, window);
      } else {
        at_high = stretch(++high, window);
      }
    }
    return false;
  }

  /// Places the operation near its ideal cycle, and evicts whatever is in the way.
  void force(unsigned operation, int ideal) {
    const int reach = static_cast<int>(below(farthest_force + 1));
    const int cycle = ideal + static_cast<int>(below(2 * reach + 1)) - reach;
    for (const unsigned other : partial_.too_close(operation, cycle)) take_out(other);
    while (!partial_.place(operation, cycle)) {
      const std::vector<unsigned> obstacles = partial_.obstacles(operation, cycle);
      if (obstacles.empty()) return waiting_.push_back(operation);
      take_out(obstacles[below(obstacles.size())]);
    }
  }

  void keep_if_best(const PartialSchedule::Cost& cost) {
    if (best_ && cost >= best_cost_) return;
    Schedule schedule{.ii = ii_};
    std::vector<PlacedOperation> placements;
    for (unsigned operation = 0; operation < count_; ++operation) {
      placements.push_back(placement_of(operation));
      schedule.cycles.push_back(partial_.cycle(operation));
      schedule.ports.push_back(partial_.ports(operation));
    }
    if (!arrange_kernel(problem_, schedule)) return;
    best_ = std::move(schedule);
    best_cost_ = cost;
    best_partial_ = std::move(placements);
  }

  const ModuloProblem& problem_;
  int ii_;
  unsigned count_;
  std::mt19937 random_;
  PartialSchedule partial_;
  std::vector<std::vector<unsigned>> neighbours_;
  std::vector<std::vector<unsigned>> flag_partners_;
  std::vector<int> earliest_;
  std::deque<unsigned> waiting_;
  std::vector<PlacedOperation> moved_;
  std::optional<Schedule> best_;
  PartialSchedule::Cost best_cost_;
  std::vector<PlacedOperation> best_partial_;
};

}  // namespace

std::optional<Schedule> schedule_at(const ModuloProblem& problem, int ii, std::uint32_t seed) {
  return Scheduler(problem, ii, seed).run();
}

}  // namespace portent::modulo
