#include "sim/validate/suspects.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include "sim/validate/changes.h"

namespace portent {
namespace {

constexpr double disagreement_percent = 3;  ///< a smaller error is the noise of measurement
constexpr double movement_percent = 0.5;
constexpr std::size_t most_rules_tried = 16;
constexpr std::size_t most_wrong_rows_fitted = 8;
constexpr std::size_t most_right_rows_fitted = 8;
constexpr std::size_t rows_screened = 2;

using Rows = std::vector<std::size_t>;

struct Halves {
  Rows fitted;  ///< the worst first
  Rows held_out;
};

/// The best change to one rule, or to the parameters if the suspect names no rule.
struct Proposal {
  Suspect suspect;
  double gain = 0;  ///< percentage points of error, summed over the observations
  std::vector<std::pair<std::size_t, double>> predictions;
  std::size_t round = 0;  ///< how many suspects had been accepted when it was made
};

class Search {
 public:
  Search(CoreDescription core, std::vector<Observation> observations)
      : core_(std::move(core)), observations_(std::move(observations)) {}

  /// A proposal is made afresh only when it comes to the top, as accepting another seldom adds to its gain.
  std::vector<Suspect> run(std::size_t most) {
    for (const std::string& rule : rules_by_blame()) propose(rule);
    propose("");
    while (!proposals_.empty() && accepted_.size() < most) {
      const auto top = std::ranges::max_element(proposals_, {}, &Proposal::gain);
      const Proposal best = std::move(*top);
      proposals_.erase(top);
      if (best.round == accepted_.size()) accept(best);
      if (accepted_.size() < most) propose(best.suspect.rule);
    }
    return accepted_;
  }

 private:
  double error(std::size_t row, double predicted) const {
    return 100 * std::abs(predicted / observations_[row].measured - 1);
  }
  double error(std::size_t row) const { return error(row, observations_[row].predicted); }

  /// Each wrong observation's error is shared among the rules of its instructions.
  std::vector<std::string> rules_by_blame() const {
    std::map<std::string, double> blame;
    for (std::size_t row = 0; row < observations_.size(); ++row) {
      if (error(row) < disagreement_percent) continue;
      double total = 0;
      for (const auto& [rule, count] : observations_[row].executions) total += static_cast<double>(count);
      for (const auto& [rule, count] : observations_[row].executions)
        blame[rule] += error(row) * static_cast<double>(count) / total;
    }
    std::vector<std::string> rules;
    rules.reserve(blame.size());
    for (const auto& entry : blame) rules.push_back(entry.first);
    std::ranges::stable_sort(rules, std::greater{}, [&](const std::string& rule) { return blame[rule]; });
    rules.resize(std::min(rules.size(), most_rules_tried));
    return rules;
  }

  Halves deal(const std::string& rule) const {
    Rows rows;
    for (std::size_t row = 0; row < observations_.size(); ++row) {
      if (rule.empty() || observations_[row].executions.contains(rule)) rows.push_back(row);
    }
    // Rows that are alike end up side by side, and so in different halves.
    std::ranges::stable_sort(rows, std::greater{}, [&](std::size_t row) {
      return std::pair(error(row) >= disagreement_percent ? error(row) : 0, observations_[row].predicted);
    });
    Halves halves;
    std::size_t wrong = 0;
    std::size_t right = 0;
    for (std::size_t place = 0; place < rows.size(); ++place) {
      const bool fitted =
          place % 2 == 0 && (error(rows[place]) >= disagreement_percent ? wrong++ < most_wrong_rows_fitted
                                                                        : right++ < most_right_rows_fitted);
      (fitted ? halves.fitted : halves.held_out).push_back(rows[place]);
    }
    return halves;
  }

  double gain(const CoreDescription& changed, std::span<const std::size_t> rows) const {
    double sum = 0;
    for (const std::size_t row : rows) sum += error(row) - error(row, observations_[row].predict(changed));
    return sum;
  }

  std::optional<Change> fit(const std::vector<Change>& changes, std::span<const std::size_t> rows) const {
    const std::size_t screened = std::min(rows.size(), rows_screened);
    std::set<std::string> rules;
    for (const std::size_t row : rows) {
      for (const auto& entry : observations_[row].executions) rules.insert(entry.first);
    }
    const CoreDescription trimmed = with_only_rules(core_, rules);
    std::optional<Change> best;
    double best_gain = disagreement_percent;
    for (const Change& change : changes) {
      if (std::ranges::count(accepted_, change.path, &Suspect::path) > 0) continue;
      try {
        const CoreDescription changed = with_change(trimmed, change);
        double sum = gain(changed, rows.first(screened));
        if (sum < movement_percent) continue;
        sum += gain(changed, rows.subspan(screened));
        if (sum < best_gain) continue;
        best = change;
        best_gain = sum + movement_percent;
      } catch (const Error&) {
        continue;  // the description does not allow that value
      }
    }
    return best;
  }

  /// Over the rows that the change moves.
  ErrorChange judge(const CoreDescription& changed, const Rows& rows, Proposal& proposal) const {
    ErrorChange change;
    for (const std::size_t row : rows) {
      const double predicted = observations_[row].predict(changed);
      proposal.predictions.emplace_back(row, predicted);
      if (std::abs(predicted - observations_[row].predicted) * 100 <
          movement_percent * observations_[row].measured)
        continue;
      ++change.rows;
      change.before_percent += error(row);
      change.after_percent += error(row, predicted);
    }
    proposal.gain += change.before_percent - change.after_percent;
    change.before_percent /= static_cast<double>(std::max<std::size_t>(change.rows, 1));
    change.after_percent /= static_cast<double>(std::max<std::size_t>(change.rows, 1));
    return change;
  }

  void propose(const std::string& rule) {
    const Halves halves = deal(rule);
    if (halves.fitted.empty() || error(halves.fitted.front()) < disagreement_percent) return;
    const Observation& worst = observations_[halves.fitted.front()];
    const double ratio = worst.measured / std::max(worst.predicted, 1e-9);
    const std::optional<Change> change =
        fit(rule.empty() ? changes_to_parameters(core_, ratio)
                         : changes_to_rule(core_, *std::ranges::find(core_.rules, rule, &Rule::name), ratio),
            halves.fitted);
    if (!change) return;

    Proposal proposal{.suspect = {rule, change->path, change->from, change->to}, .round = accepted_.size()};
    const CoreDescription changed = with_change(core_, *change);
    proposal.suspect.fitted = judge(changed, halves.fitted, proposal);
    proposal.suspect.held_out = judge(changed, halves.held_out, proposal);
    if (proposal.suspect.held_out.rows == 0 || proposal.suspect.confirmed())
      proposals_.push_back(std::move(proposal));
  }

  void accept(const Proposal& proposal) {
    core_ = with_change(core_, {proposal.suspect.path, proposal.suspect.from, proposal.suspect.to});
    for (const auto& [row, predicted] : proposal.predictions) observations_[row].predicted = predicted;
    accepted_.push_back(proposal.suspect);
  }

  CoreDescription core_;
  std::vector<Observation> observations_;
  std::vector<Proposal> proposals_;
  std::vector<Suspect> accepted_;
};

}  // namespace

std::vector<Suspect> find_suspects(const CoreDescription& core, std::vector<Observation> observations,
                                   std::size_t most) {
  if (most == 0) return {};
  return Search(core, std::move(observations)).run(most);
}

}  // namespace portent
