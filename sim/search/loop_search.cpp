#include "sim/search/loop_search.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/search/variants.h"

namespace portent {
namespace {

/// A loop with less than this share of the cycles is left to LLVM.
constexpr double hot_share = 0.03;
constexpr std::size_t most_hot_loops = 8;
/// A variant this much slower than the best is not worth building on, unless its bound promises more.
constexpr double beam_margin = 1.3;
/// A smaller gain may be only how a run begins and ends, and is no reason to leave simpler code.
constexpr double least_visible_gain = 0.002;
/// A round that gains less than this ends the search of a loop.
constexpr double least_gain = 0.02;

}  // namespace

std::string variant_name(const Decisions& decisions) {
  return decisions.asked.empty() ? "clang" : fmt::format("{}", fmt::join(settings_of(decisions), " "));
}

LoopSearch::LoopSearch(Input& input, Decisions fixed, WorkerOptions workers)
    : input_(input), fixed_(std::move(fixed)), workers_(std::move(workers)) {
  measure_baseline();
  bool widened = false;
  for (const LoopProbe& loop : baseline().probe.loops) {
    if (loop.opened || loop.cycles < hot_share * baseline().probe.cycles) continue;
    input_.open_source(loop.source);
    widened = true;
  }
  if (widened) measure_baseline();
}

void LoopSearch::measure_baseline() {
  candidates_.clear();
  tried_.clear();
  screen_.known.clear();
  explore({Decisions()}, false);
}

void LoopSearch::explore(const std::vector<Decisions>& choices, bool may_expire) {
  std::vector<Decisions> fresh;
  for (const Decisions& decisions : choices) {
    if (!(budget_spent_ && may_expire) && tried_.insert(decisions.asked).second) fresh.push_back(decisions);
  }
  if (fresh.empty()) return;
  screen_.rival = loop_ ? &leaders(1, 1).front()->probe : nullptr;
  screen_.loop = loop_ ? &*loop_ : nullptr;
  std::vector<std::optional<JobOutcome>> outcomes(fresh.size());
  run_jobs(
      fresh.size(),
      {workers_.jobs, fmt::format("tuning ({} tried)", tried_.size()),
       may_expire ? workers_.deadline : std::nullopt},
      [&](std::size_t index) { return input_.probe(fresh[index], screen_).bytes(); },
      [&](std::size_t index, const JobOutcome& outcome) { outcomes[index] = outcome; });
  for (const auto& [decisions, outcome] : llvm::zip(fresh, outcomes)) {
    if (!outcome) {
      budget_spent_ = true;
      tried_.erase(decisions.asked);
    } else if (outcome->kind == JobOutcome::Kind::done) {
      Probe probe = Probe::from_bytes(outcome->text);
      // The pinned decisions are searched from even where they change nothing.
      if (probe.repeated && pool_.empty()) probe = baseline().probe;
      if (!screen_.known.insert(probe.fingerprint).second && !pool_.empty()) continue;
      candidates_.push_back({decisions, std::move(probe)});
      if (!pool_.empty()) pool_.push_back(&candidates_.back());
    } else if (decisions.asked.empty()) {
      throw Error(outcome->text);
    } else {
      failures_.push_back(fmt::format("{} could not be built or run, and was left out: {}",
                                      variant_name(decisions), outcome->text));
    }
  }
}

std::vector<const Candidate*> LoopSearch::by_cost() const {
  Candidates found;
  for (const Candidate& candidate : candidates_) {
    if (candidate.probe.ran && candidate.probe.cost < baseline().probe.cost * (1 - least_visible_gain))
      found.push_back(&candidate);
  }
  std::ranges::stable_sort(found, {}, [](const Candidate* each) { return each->probe.cost; });
  return found;
}

/// Of equal costs only the first is taken, which has the fewest decisions.
LoopSearch::Candidates LoopSearch::leaders(std::size_t count, double margin) const {
  Candidates sorted = pool_;
  std::ranges::stable_sort(sorted, {}, [](const Candidate* each) { return each->probe.cost; });
  Candidates found;
  for (const Candidate* each : sorted) {
    const bool is_new =
        found.empty() || each->probe.cost > found.back()->probe.cost * (1 + least_visible_gain);
    if (found.size() < count && is_new && each->probe.cost <= sorted.front()->probe.cost * margin)
      found.push_back(each);
  }
  return found;
}

/// The cycles that a variant would take if its loop waited for nothing.
double LoopSearch::potential(const Candidate& candidate) const {
  const LoopProbe* loop = candidate.probe.find(*loop_);
  return candidate.probe.cycles - (loop == nullptr ? 0 : loop->cycles - std::min(loop->cycles, loop->bound));
}

/// The leaders and the variant with the least work, but none that could not win even with its work cut by
/// `hoped_gain`.
LoopSearch::Candidates LoopSearch::promising(std::size_t count, double hoped_gain) const {
  Candidates found = leaders(count, beam_margin);
  const Probe& best = found.front()->probe;
  const Candidate* lightest =
      std::ranges::min(pool_, {}, [&](const Candidate* each) { return potential(*each); });
  if (!llvm::is_contained(found, lightest) &&
      potential(*lightest) < potential(*found.front()) * (1 - 2 * least_gain))
    found.push_back(lightest);
  // With several sizes, the cycles at one do not bound the cost.
  const bool bounded = best.cost == best.cycles;
  std::erase_if(found, [&](const Candidate* each) {
    return bounded && potential(*each) * (1 - hoped_gain) >= best.cycles;
  });
  return found;
}

Decisions LoopSearch::in_place(const Decisions& decisions) const {
  return decisions.in_source(place_.source, place_.source.empty()).at_line(place_.line);
}

/// The pipeliner and the rescheduler are slow, and do not change how other loops are compiled. So the next
/// loop is searched from the best of the winner's forebears that has neither.
const Candidate* LoopSearch::quick_forebear(const Candidate& winner) const {
  const Candidate* found = pool_.front();
  const auto is_quick = [&](const auto& setting) {
    const MoveFamily family = find_decision(DecisionKey::parse(setting.first).name).family;
    return fixed_.asked.contains(setting.first) ||
           (family != MoveFamily::pipelining && family != MoveFamily::polishing);
  };
  for (const Candidate* each : pool_) {
    if (each->probe.ran && each->probe.cost < found->probe.cost &&
        std::ranges::all_of(each->decisions.asked, is_quick) &&
        std::ranges::includes(winner.decisions.asked, each->decisions.asked))
      found = each;
  }
  return found;
}

Decisions LoopSearch::after(const Decisions& parent, const Move& move) const {
  const Decisions pinned = in_place(fixed_);
  Decisions decisions = parent;
  for (const auto& [name, value] : move) {
    if (!pinned.asked.contains(name)) decisions.set(DecisionKey{name, place_}.text(), value);
  }
  return decisions;
}

void LoopSearch::try_family(MoveFamily family, const Candidates& parents) {
  std::vector<Decisions> choices;
  for (const Candidate* parent : parents) {
    const LoopProbe* loop = loop_ ? parent->probe.find(*loop_) : nullptr;
    // Where its loop has been unrolled away, a variant has none to build on.
    if (loop_ && loop == nullptr) continue;
    const TunedVariant from{input_.core().target, in_place(parent->decisions),
                            loop != nullptr ? loop->facts : LoopFacts(), loop_ ? loop_->trips : 0};
    for (const DecisionInfo& decision : llvm::reverse(decision_table())) {
      if (decision.family != family || decision.moves == nullptr) continue;
      for (const Move& move : decision.moves(from)) choices.push_back(after(parent->decisions, move));
    }
  }
  explore(choices);
}

void LoopSearch::search_loop(const LoopProbe& loop) {
  using enum MoveFamily;
  loop_ = loop;
  place_ = {input_.name_of_source(loop.source), baseline().probe.sole_loop ? 0 : loop.line};
  const auto cost = [&] { return leaders(1, 1).front()->probe.cost; };
  for (double before = HUGE_VAL; cost() < before * (1 - least_gain);) {
    before = cost();
    try_family(preparation, leaders(1, 1));
  }
  for (bool first = true;; first = false) {
    const double before = cost();
    Candidates shapes = leaders(1, 1);
    // A better width for the loop as it was written may still beat a jammed nest.
    constexpr double beyond_reach = 2;
    const LoopProbe* leading = shapes.front()->probe.find(loop);
    if (first && leading != nullptr && leading->facts.outer_iterations > loop.facts.outer_iterations &&
        pool_.front()->probe.cost < beyond_reach * cost())
      shapes.push_back(pool_.front());
    try_family(vector_shape, shapes);
    try_family(tail, leaders(first ? 3 : 1, first ? 2 : 1));
    if (!first && cost() > before * (1 - least_gain)) break;
    const double shaped = cost();
    // Unrolling spreads the work of the loop's own counting.
    try_family(unrolling, promising(first ? 2 : 1, 0.25));
    try_family(pipelining, promising(first ? 2 : 1, 0));
    Candidates pipelined = leaders(3, 1.1);
    std::erase_if(pipelined, [&](const Candidate* each) {
      const LoopProbe* own = each->probe.find(loop);
      return own == nullptr || own->facts.ii == 0 ||
             potential(*each) >= each->probe.cycles * (1 - least_gain);
    });
    pipelined.resize(std::min<std::size_t>(pipelined.size(), 1));
    try_family(interval, pipelined);
    if (!first || cost() > shaped * (1 - least_gain)) break;
  }
  const Candidate* leader = leaders(1, 1).front();
  if (potential(*leader) < leader->probe.cycles * (1 - least_gain)) try_family(ordering, {leader});
  // The rescheduler pipelines too, and has more freedom in a loop that is not yet pipelined.
  Candidates last = promising(1, -least_gain);
  const auto plain = std::ranges::find_if(pool_, [&](const Candidate* each) {
    const LoopProbe* own = each->probe.find(loop);
    return own != nullptr && own->facts.ii == 0 && own->facts.unroll == 1 &&
           potential(*each) < cost() * (1 - least_gain);
  });
  last.resize(std::min<std::size_t>(last.size(), 1));
  if (plain != pool_.end()) last.push_back(*plain);
  try_family(polishing, last);
}

/// Decisions with no place reach the code between the loops too.
void LoopSearch::search_straight_code() {
  place_ = {};
  for (const MoveFamily family :
       {MoveFamily::preparation, MoveFamily::vector_shape, MoveFamily::unrolling, MoveFamily::ordering})
    try_family(family, leaders(1, 1));
}

void LoopSearch::run() {
  explore({fixed_});
  if (candidates_.back().decisions.asked != fixed_.asked) return;
  const Candidate* current = &candidates_.back();
  std::vector<LoopProbe> hot = current->probe.loops;
  std::erase_if(hot, [&](const LoopProbe& loop) {
    return !loop.opened || loop.cycles < hot_share * current->probe.cycles;
  });
  std::ranges::stable_sort(hot, std::greater{}, &LoopProbe::cycles);
  hot.resize(std::min(hot.size(), most_hot_loops));
  Decisions winners = fixed_;
  for (const LoopProbe& loop : hot) {
    pool_ = {current};
    search_loop(loop);
    const Candidate& winner = *leaders(1, 1).front();
    winners.asked.insert(winner.decisions.asked.begin(), winner.decisions.asked.end());
    current = quick_forebear(winner);
  }
  loop_.reset();
  explore({winners}, false);

  double in_loops = 0;
  for (const LoopProbe& loop : current->probe.loops) in_loops += loop.cycles;
  constexpr double notable_share = 0.25;
  if (in_loops >= (1 - notable_share) * current->probe.cycles) return;
  pool_ = {current};
  search_straight_code();
  const Decisions& straight = leaders(1, 1).front()->decisions;
  winners.asked.insert(straight.asked.begin(), straight.asked.end());
  explore({winners});
}

Decisions LoopSearch::without_declined(const Candidate& candidate) const {
  Decisions kept = candidate.decisions;
  std::erase_if(kept.asked, [&](const auto& setting) {
    const DecisionInfo* entry = &find_decision(DecisionKey::parse(setting.first).name);
    return !fixed_.asked.contains(setting.first) &&
           (candidate.probe.declined >> (entry - decision_table().data()) & 1) != 0;
  });
  if (kept.asked == candidate.decisions.asked) return kept;
  bool same = false;
  run_jobs(
      1, {1}, [&](std::size_t) { return input_.probe(kept, {screen_.known}).bytes(); },
      [&](std::size_t, const JobOutcome& outcome) {
        same = outcome.kind == JobOutcome::Kind::done &&
               Probe::from_bytes(outcome.text).fingerprint == candidate.probe.fingerprint;
      });
  return same ? kept : candidate.decisions;
}

}  // namespace portent
