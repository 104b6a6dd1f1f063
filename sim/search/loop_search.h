#pragma once

// The search of `tune`. It takes the hot loops one at a time, and for each tries the families of moves in
// order, building on the best few variants. The order is fixed, so only a spent budget makes the answer
// depend on the machine.

#include <deque>
#include <string>
#include <vector>

#include "sim/codegen/decisions/decision_table.h"
#include "sim/input/input.h"
#include "sim/search/workers.h"

namespace portent {

struct Candidate {
  Decisions decisions;
  Probe probe;
};

class LoopSearch {
 public:
  /// Measures clang's own code, whatever the deadline. `fixed` is kept in every other variant.
  LoopSearch(Input& input, Decisions fixed, WorkerOptions workers);

  void run();

  const Candidate& baseline() const { return candidates_.front(); }

  /// Those that beat the baseline, fastest first. No two have the same code.
  std::vector<const Candidate*> by_cost() const;

  /// The same code with none of the decisions that were declined, unless one of them did change it.
  Decisions without_declined(const Candidate& candidate) const;

  std::size_t variants_tried() const { return tried_.size(); }
  bool budget_spent() const { return budget_spent_; }

  /// Why variants could not be built or run.
  const std::vector<std::string>& failures() const { return failures_; }

 private:
  using Candidates = std::vector<const Candidate*>;

  void measure_baseline();
  void explore(const std::vector<Decisions>& choices, bool may_expire = true);
  void search_loop(const LoopProbe& loop);
  void search_straight_code();
  void try_family(MoveFamily family, const Candidates& parents);
  Decisions in_place(const Decisions& decisions) const;
  Decisions after(const Decisions& parent, const Move& move) const;

  Candidates leaders(std::size_t count, double margin) const;
  Candidates promising(std::size_t count, double hoped_gain) const;
  const Candidate* quick_forebear(const Candidate& winner) const;
  double potential(const Candidate& candidate) const;

  Input& input_;
  Decisions fixed_;
  WorkerOptions workers_;
  std::deque<Candidate> candidates_;  ///< the baseline first
  std::set<std::map<std::string, std::string>> tried_;
  std::vector<std::string> failures_;
  Screen screen_;
  bool budget_spent_ = false;

  // Of the loop in hand.
  std::optional<LoopProbe> loop_;
  LoopPlace place_;
  Candidates pool_;  ///< the variants that differ in it alone
};

/// "clang" for none.
std::string variant_name(const Decisions& decisions);

}  // namespace portent
