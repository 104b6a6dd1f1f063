#pragma once

#include <algorithm>
#include <array>
#include <climits>
#include <compare>
#include <cstdint>
#include <vector>

#include "sim/schedule/modulo/bounds.h"
#include "sim/schedule/modulo/reservation_table.h"

namespace portent::modulo {

/// The cycles from a value's definition to its last use.
struct LiveRange {
  int begin = INT_MAX;
  int end = INT_MIN;

  void include(int cycle) {
    begin = std::min(begin, cycle);
    end = std::max(end, cycle);
  }
  bool known() const { return begin <= end; }
  int length() const { return known() ? end - begin : 0; }
};

/// A schedule under construction. What is placed always keeps to the ports, the dispatch and the flags.
class PartialSchedule {
 public:
  static constexpr int unplaced = INT_MIN;

  /// The cycles that the placed operations leave open to another.
  struct CycleRange {
    int first = INT_MIN;
    int last = INT_MAX;
  };

  PartialSchedule(const ModuloProblem& problem, int ii);

  int cycle(unsigned operation) const { return cycles_[operation]; }
  const std::vector<PortMask>& ports(unsigned operation) const { return table_.ports_of(operation); }
  bool placed(unsigned operation) const { return cycles_[operation] != unplaced; }

  CycleRange window(unsigned operation) const;

  /// Fails if a port, the dispatch or the flags are taken; does not look at dependences.
  bool place(unsigned operation, int cycle);
  /// Undoes a removal.
  void restore(unsigned operation, int cycle, const std::vector<PortMask>& ports);
  void remove(unsigned operation);

  /// The placed operations whose dependences rule out the cycle.
  std::vector<unsigned> too_close(unsigned operation, int cycle) const;
  /// Placed operations of which some must go for `place` to succeed.
  std::vector<unsigned> obstacles(unsigned operation, int cycle);

  /// Over the placed operations among the value's definition and uses.
  LiveRange live_range(const LoopValue& value) const;

  /// Makes stretch() speak of that operation, which is not placed, until any other moves.
  void consider(unsigned operation);
  /// The weighted lifetimes of the values that it touches, were it at `cycle`.
  std::int64_t stretch(int cycle) const;

  /// Meaningful once every operation is placed.
  struct Cost {
    std::int64_t excess = 0;     ///< registers wanted beyond those available, summed over the rows
    std::int64_t lifetimes = 0;  ///< weighted by the scarcity of their registers

    auto operator<=>(const Cost&) const = default;
  };
  Cost cost() const;

 private:
  /// A flag value that is live where one that the operation touches is.
  const LoopValue* flag_conflict(unsigned operation) const;

  /// What it costs that a value's reader comes so soon after it that it may have to wait in an issue queue.
  int zero_slack_penalty(const Dependence& edge) const;
  int wanted_slack(const Dependence& edge) const;

  /// A value of the operation under consideration.
  struct TouchedValue {
    int weight = 0;
    LiveRange others;  ///< over the placed operations
    LiveRange own;     ///< from the operation's cycle
  };

  const ModuloProblem& problem_;
  int ii_;
  Separations separations_;
  ReservationTable table_;
  std::vector<int> cycles_;
  std::vector<std::vector<unsigned>> touched_;  ///< for each operation, values that change in the loop
  /// For each operation, its edges that zero_slack_penalty() prices.
  std::vector<std::vector<const Dependence*>> slack_edges_;
  std::vector<unsigned> flag_values_;
  std::vector<int> weights_;
  std::vector<TouchedValue> considered_values_;
  std::vector<CycleRange> tight_cycles_;          ///< where that operation leaves an edge too little slack
  std::array<int, register_file_count> spare_{};  ///< the registers that invariants leave
};

}  // namespace portent::modulo
