#include "sim/search/tune.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <set>
#include <utility>

#include "sim/search/moves.h"
#include "sim/search/variants.h"

namespace portent {
namespace {

constexpr std::size_t first_beam_width = 3;
constexpr std::size_t reported_variants = 12;
/// A variant this much slower than the best is not worth building on.
constexpr double beam_margin = 1.6;
/// A pass over all the families that gains less than this ends the search.
constexpr double least_gain = 0.005;

struct Candidate {
  Decisions decisions;
  Result result;
  double cost = 0;
};

class Search {
 public:
  Search(Kernel& kernel, const TuneOptions& options) : kernel_(kernel), options_(options) {}

  Tuned run() {
    measure({Decisions{}}, std::nullopt);
    const Result& baseline = tried_.front().result;
    if (has_failed(baseline)) {
      throw Error({kernel_.request().input.string()},
                  "clang's own code does not agree with the plain build, so nothing can be verified: " +
                      baseline.failure);
    }
    if (!options_.fixed.asked.empty()) measure({options_.fixed}, options_.deadline);
    for (std::size_t width = first_beam_width; !budget_spent_; width = 1) {
      const double before = leaders(1).front()->cost;
      for (const MoveFamily family : families_for(leaders(1).front()->result.bottleneck.kind))
        widen(family, width);
      if (leaders(1).front()->cost > before * (1 - least_gain)) break;
    }
    return conclude();
  }

 private:
  void measure(const std::vector<Decisions>& choices,
               std::optional<std::chrono::steady_clock::time_point> deadline) {
    std::vector<Variant> variants;
    for (const Decisions& decisions : choices) {
      if (seen_.insert(decisions.asked).second) variants.push_back({&kernel_, decisions});
    }
    const std::string label = fmt::format("tuning ({} tried)", tried_.size());
    auto measured = measure_variants(variants, {options_.jobs, label, deadline});
    for (std::size_t index = 0; index < variants.size(); ++index) {
      budget_spent_ |= measured[index].empty();
      if (measured[index].empty()) continue;
      Result& result = measured[index].front();
      const std::vector<std::string> settings = settings_of(variants[index].decisions);
      result.name = settings.empty() ? "clang" : fmt::format("{}", fmt::join(settings, " "));
      const bool comparable =
          !has_failed(result) &&
          (tried_.empty() || result.elements.has_value() == tried_.front().result.elements.has_value());
      const double cost = comparable ? cost_of(result) : std::numeric_limits<double>::infinity();
      tried_.push_back({variants[index].decisions, std::move(result), cost});
    }
  }

  /// The best few with different costs: equal ones are nearly always the same code, and the first is
  /// simplest.
  std::vector<const Candidate*> leaders(std::size_t count, double margin = beam_margin) const {
    std::map<double, const Candidate*> by_cost;
    for (const Candidate& candidate : tried_) by_cost.emplace(candidate.cost, &candidate);
    std::vector<const Candidate*> best;
    for (const auto& [cost, candidate] : by_cost) {
      if (best.size() < count && cost <= by_cost.begin()->first * margin) best.push_back(candidate);
    }
    return best;
  }

  void widen(MoveFamily family, std::size_t width) {
    if (budget_spent_) return;
    const bool is_costly = family == MoveFamily::vector_shape || family == MoveFamily::ordering;
    std::vector<Decisions> choices;
    for (const Candidate* parent : leaders(is_costly ? 1 : width)) {
      for (const Move& move : moves_from(family, parent->result, kernel_.core().target)) {
        Decisions& decisions = choices.emplace_back(parent->decisions);
        for (const auto& [name, value] : move) decisions.set(name, value);
        for (const auto& [name, value] : options_.fixed.asked) decisions.set(name, value);
      }
    }
    measure(choices, options_.deadline);
  }

  Tuned conclude() const {
    const std::vector<const Candidate*> best = leaders(reported_variants, std::numeric_limits<float>::max());
    std::vector<Result> results;
    for (const Candidate& candidate : tried_) {
      if (results.empty() || has_failed(candidate.result) || std::ranges::count(best, &candidate) > 0) {
        results.push_back(candidate.result);
      }
    }
    return {rank(std::move(results), 0), best.front()->decisions, tried_.size(), budget_spent_};
  }

  Kernel& kernel_;
  const TuneOptions& options_;
  std::vector<Candidate> tried_;  ///< the baseline first
  std::set<std::map<std::string, std::string>> seen_;
  bool budget_spent_ = false;
};

}  // namespace

Tuned tune(Kernel& kernel, const TuneOptions& options) {
  kernel.generate(options.fixed, false);  // refuses machine code, and a function or loop that is not there
  kernel.prepare_ranking(nullptr);
  return Search(kernel, options).run();
}

}  // namespace portent
