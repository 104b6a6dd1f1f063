#include "sim/validate/validation.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace portent {
namespace {

constexpr double refusal_percent = 100;

double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// Tied values share the mean of their ranks.
std::vector<double> ranks(const std::vector<double>& values) {
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  std::vector<double> result;
  result.reserve(values.size());
  for (const double value : values) {
    const auto [first, last] = std::ranges::equal_range(sorted, value);
    result.push_back(static_cast<double>((first - sorted.begin()) + (last - sorted.begin())) / 2);
  }
  return result;
}

std::optional<double> correlation(const std::vector<double>& left, const std::vector<double>& right) {
  if (left.size() < 3) return std::nullopt;
  const double left_mean = mean(left);
  const double right_mean = mean(right);
  double product = 0;
  double left_square = 0;
  double right_square = 0;
  for (std::size_t i = 0; i < left.size(); ++i) {
    product += (left[i] - left_mean) * (right[i] - right_mean);
    left_square += std::pow(left[i] - left_mean, 2);
    right_square += std::pow(right[i] - right_mean, 2);
  }
  if (left_square == 0 || right_square == 0) return std::nullopt;
  return product / std::sqrt(left_square * right_square);
}

}  // namespace

std::optional<double> ValidationRow::error_percent() const {
  if (!measured || !predicted || *measured == 0) return std::nullopt;
  return 100 * (*predicted - *measured) / *measured;
}

ErrorSummary summarise(std::span<const ValidationRow> rows) {
  ErrorSummary summary;
  std::vector<double> errors;
  std::vector<double> rival_errors;
  std::vector<double> measured;
  std::vector<double> predicted;
  for (const ValidationRow& row : rows) {
    if (!row.scored || row.measured.value_or(0) == 0) continue;
    errors.push_back(std::abs(row.error_percent().value_or(refusal_percent)));
    if (row.llvm_mca) rival_errors.push_back(100 * std::abs(*row.llvm_mca / *row.measured - 1));
    if (row.predicted) {
      measured.push_back(*row.measured);
      predicted.push_back(*row.predicted);
    }
  }
  if (errors.empty()) return summary;

  std::ranges::sort(errors);
  summary.rows = errors.size();
  summary.refused = errors.size() - predicted.size();
  summary.mean_percent = mean(errors);
  summary.median_percent = std::midpoint(errors[(errors.size() - 1) / 2], errors[errors.size() / 2]);
  summary.within_5_percent = static_cast<double>(std::ranges::upper_bound(errors, 5.0) - errors.begin()) /
                             static_cast<double>(errors.size());
  summary.rank_correlation = correlation(ranks(measured), ranks(predicted));
  if (!rival_errors.empty()) summary.llvm_mca_mean_percent = mean(rival_errors);
  return summary;
}

std::vector<ErrorSummary> summarise_groups(std::span<const ValidationRow> rows) {
  std::vector<std::string> order;
  std::map<std::string, std::vector<ValidationRow>> members;
  for (const ValidationRow& row : rows) {
    if (!members.contains(row.group)) order.push_back(row.group);
    members[row.group].push_back(row);
  }
  std::vector<ErrorSummary> groups;
  if (order.size() < 2) return groups;
  for (const std::string& name : order) {
    groups.push_back(summarise(members[name]));
    groups.back().group = name;
  }
  return groups;
}

std::vector<const ValidationRow*> worst_rows(const Validation& validation, std::size_t most) {
  std::vector<const ValidationRow*> rows;
  for (const ValidationRow& row : validation.rows) {
    if (row.scored && row.error_percent()) rows.push_back(&row);
  }
  std::ranges::stable_sort(rows, std::greater{},
                           [](const ValidationRow* row) { return std::abs(*row->error_percent()); });
  rows.resize(std::min(most, rows.size()));
  return rows;
}

}  // namespace portent
