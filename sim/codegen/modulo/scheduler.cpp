// Operations are placed one at a time, in swing order, each where it stretches lifetimes least. One that
// finds no room evicts others. The result is then improved by taking a few related operations out and placing
// them again, for as long as that shortens lifetimes or relieves the registers.
#include "sim/codegen/modulo/scheduler.h"

#include <algorithm>
#include <deque>
#include <numeric>
#include <random>
#include <utility>

#include "sim/codegen/modulo/kernel.h"
#include "sim/codegen/modulo/swing_order.h"
#include "sim/codegen/modulo/timetable.h"

namespace portent::modulo {
namespace {

constexpr unsigned fresh_starts = 4;
constexpr unsigned most_fresh_starts = 12;
constexpr unsigned placements_per_operation = 8;
constexpr unsigned repairs_per_operation = 12;
constexpr unsigned fewest_repairs = 150;
constexpr unsigned largest_repair = 6;
constexpr unsigned placements_per_repair = 16;

class Scheduler {
 public:
  Scheduler(const ModuloProblem& problem, int ii, std::uint32_t seed)
      : problem_(problem),
        ii_(ii),
        count_(problem.operations.size()),
        random_(seed),
        timetable_(problem, ii),
        neighbours_(count_),
        earliest_(count_, 0) {
    for (const Dependence& edge : problem.edges) {
      if (edge.from == edge.to) continue;
      neighbours_[edge.from].push_back(edge.to);
      neighbours_[edge.to].push_back(edge.from);
    }
  }

  std::optional<Schedule> run() {
    for (unsigned start = 0; start < (best_ ? fresh_starts : most_fresh_starts); ++start) start_afresh(start);
    if (!best_) return std::nullopt;
    load(best_timetable_);
    Timetable::Cost cost = timetable_.cost();
    const unsigned repairs = std::max(fewest_repairs, repairs_per_operation * count_);
    for (unsigned repair = 0; repair < repairs; ++repair) cost = try_repair(cost);
    return std::move(best_);
  }

 private:
  struct Placement {
    unsigned operation = 0;
    int cycle = Timetable::unplaced;
    std::vector<PortMask> ports;
  };

  unsigned below(std::size_t limit) { return random_() % limit; }

  Placement placement_of(unsigned operation) const {
    return {operation, timetable_.cycle(operation), timetable_.ports(operation)};
  }

  void load(const std::vector<Placement>& placements) {
    for (const Placement& old : placements) {
      if (timetable_.placed(old.operation)) timetable_.remove(old.operation);
    }
    for (const Placement& old : placements) timetable_.restore(old.operation, old.cycle, old.ports);
  }

  /// Remembers where a repair found the operation, so that the repair can be undone.
  void take_out(unsigned operation) {
    if (std::ranges::find(moved_, operation, &Placement::operation) == moved_.end()) {
      moved_.push_back(placement_of(operation));
    }
    timetable_.remove(operation);
    waiting_.push_back(operation);
  }

  void start_afresh(unsigned start) {
    for (unsigned operation = 0; operation < count_; ++operation) {
      if (timetable_.placed(operation)) timetable_.remove(operation);
    }
    SwingOrder swing = swing_order(problem_, start % 2 == 0, start < 2 ? 0 : random_());
    earliest_ = std::move(swing.depths);
    waiting_.assign(swing.operations.begin(), swing.operations.end());
    if (place_waiting(placements_per_operation * count_)) keep_if_best(timetable_.cost());
  }

  Timetable::Cost try_repair(const Timetable::Cost& before) {
    moved_.clear();
    waiting_.clear();
    take_out(below(count_));
    for (unsigned more = below(largest_repair); more > 0; --more) {
      const std::vector<unsigned>& near = neighbours_[waiting_[below(waiting_.size())]];
      const unsigned other = near.empty() ? below(count_) : near[below(near.size())];
      if (timetable_.placed(other)) take_out(other);
    }
    if (below(2) == 0) std::ranges::reverse(waiting_);
    if (below(2) == 0) {
      const unsigned first = waiting_.front();
      waiting_.pop_front();
      force(first, candidates(first));
    }
    if (place_waiting(placements_per_repair)) {
      const Timetable::Cost after = timetable_.cost();
      if (after <= before) {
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
      const std::vector<int> cycles = candidates(operation);
      if (std::ranges::none_of(cycles, [&](int cycle) { return timetable_.place(operation, cycle); })) {
        force(operation, cycles);
      }
    }
    return waiting_.empty();
  }

  /// At most one cycle for each row, the best first. Lifetimes are convex in the cycle, so walking outwards
  /// from their minimum meets the cycles in order.
  std::vector<int> candidates(unsigned operation) {
    const Timetable::Window window = timetable_.window(operation);
    const bool from_last = window.last != INT_MAX && (window.first == INT_MIN || below(2) == 0);
    int best = from_last ? window.last : window.first != INT_MIN ? window.first : earliest_[operation];
    const auto stretch = [&](int cycle) {
      return cycle < window.first || cycle > window.last ? INT64_MAX : timetable_.stretch(operation, cycle);
    };
    for (const int step : {-1, 1}) {
      while (stretch(best + step) < stretch(best)) best += step;
    }
    std::vector<int> cycles{best};
    int low = best - 1;
    int high = best + 1;
    std::int64_t at_low = stretch(low);
    std::int64_t at_high = stretch(high);
    while (std::ssize(cycles) < ii_ && std::min(at_low, at_high) != INT64_MAX) {
      if (at_low < at_high) {
        cycles.push_back(low);
        at_low = stretch(--low);
      } else {
        cycles.push_back(high);
        at_high = stretch(++high);
      }
    }
    return cycles;
  }

  /// Takes one of the best cycles, or one beside it, from whatever is in the way.
  void force(unsigned operation, const std::vector<int>& cycles) {
    int cycle = cycles[below(below(cycles.size()) + 1)];
    if (below(4) == 0) cycle += below(2) == 0 ? 1 : -1;
    for (const unsigned other : timetable_.too_close(operation, cycle)) take_out(other);
    while (!timetable_.place(operation, cycle)) {
      const std::vector<unsigned> obstacles = timetable_.obstacles(operation, cycle);
      if (obstacles.empty()) return waiting_.push_back(operation);
      take_out(obstacles[below(obstacles.size())]);
    }
  }

  void keep_if_best(const Timetable::Cost& cost) {
    if (best_ && cost >= best_cost_) return;
    Schedule schedule{.ii = ii_};
    std::vector<Placement> placements;
    for (unsigned operation = 0; operation < count_; ++operation) {
      placements.push_back(placement_of(operation));
      schedule.cycles.push_back(timetable_.cycle(operation));
      schedule.ports.push_back(timetable_.ports(operation));
    }
    if (!arrange_kernel(problem_, schedule)) return;
    best_ = std::move(schedule);
    best_cost_ = cost;
    best_timetable_ = std::move(placements);
  }

  const ModuloProblem& problem_;
  int ii_;
  unsigned count_;
  std::mt19937 random_;
  Timetable timetable_;
  std::vector<std::vector<unsigned>> neighbours_;
  std::vector<int> earliest_;
  std::deque<unsigned> waiting_;
  std::vector<Placement> moved_;
  std::optional<Schedule> best_;
  Timetable::Cost best_cost_;
  std::vector<Placement> best_timetable_;
};

/// An interval at which iterations need not overlap at all.
int sequential_length(const ModuloProblem& problem) {
  std::vector<int> cycles;
  for (const Operation& operation : problem.operations) {
    unsigned busy = std::max(operation.dispatch.slots, 1U);
    for (const PortNeed& need : operation.ports) busy = std::max(busy, need.delay + need.hold);
    cycles.push_back(static_cast<int>(busy));
  }
  for (const Dependence& edge : problem.edges) cycles[edge.from] = std::max(cycles[edge.from], edge.latency);
  return std::reduce(cycles.begin(), cycles.end());
}

}  // namespace

std::optional<Schedule> schedule_at(const ModuloProblem& problem, int ii, std::uint32_t seed) {
  return Scheduler(problem, ii, seed).run();
}

std::optional<Schedule> schedule_within_registers(const ModuloProblem& problem, int least_ii) {
  std::optional<Schedule> best;
  unsigned least_shortage = 0;
  const auto fits_at = [&](int ii) {
    std::optional<Schedule> schedule = schedule_at(problem, ii);
    if (!schedule) return false;
    const unsigned shortage = register_shortage(problem, *schedule);
    if (!best || std::pair(shortage, ii) < std::pair(least_shortage, best->ii)) {
      best = std::move(schedule);
      least_shortage = shortage;
    }
    return shortage == 0;
  };

  // Pressure falls as the interval grows: take ever longer steps to one that fits, then bisect.
  const int limit = std::max(least_ii, sequential_length(problem));
  int too_small = least_ii - 1;
  int enough = least_ii;
  for (int step = 1; !fits_at(enough); step *= 2) {
    if (enough == limit) return best;
    too_small = enough;
    enough = std::min(enough + step, limit);
  }
  while (enough - too_small > 1) {
    const int middle = (too_small + enough) / 2;
    (fits_at(middle) ? enough : too_small) = middle;
  }
  return best;
}

}  // namespace portent::modulo
