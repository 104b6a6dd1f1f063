#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace portent {

/// One case, or one counter per call.
struct ValidationRow {
  std::string name;
  std::string group;
  std::optional<double> measured;   ///< nothing: the counter was not counted
  std::optional<double> predicted;  ///< nothing: it could not be simulated
  std::optional<double> llvm_mca;   ///< where the case file gives its prediction
  std::string note;                 ///< why a figure is missing, or how far to trust it
  bool scored = true;               ///< it counts towards the mean error

  /// Signed: above zero where the model is too slow. Nothing without both figures, or for a measured zero.
  std::optional<double> error_percent() const;
};

/// Absolute errors over the scored rows. A case that could not be simulated counts as 100% wrong.
struct ErrorSummary {
  std::string group;
  std::size_t rows = 0;
  std::size_t refused = 0;
  double mean_percent = 0;
  double median_percent = 0;
  double within_5_percent = 0;             ///< a share, from 0 to 1
  std::optional<double> rank_correlation;  ///< Spearman's; nothing where either side is constant
  std::optional<double> llvm_mca_mean_percent;
};

/// The mean absolute error of some rows without and with a change to the description.
struct ErrorChange {
  std::size_t rows = 0;
  double before_percent = 0;
  double after_percent = 0;
};

/// A figure of the description whose change explains some of the disagreement.
struct Suspect {
  std::string rule;  ///< empty for a parameter outside the rules
  std::string path;  ///< as `--set` takes it
  std::string from;
  std::string to;
  ErrorChange fitted;    ///< over the rows that chose the value
  ErrorChange held_out;  ///< over other rows that it moves; there may be none

  /// It lowers the error of rows that it was not fitted to.
  bool confirmed() const { return held_out.rows > 0 && held_out.after_percent < held_out.before_percent; }
};

/// What `validate` found.
struct Validation {
  enum class Kind : std::uint8_t { cases, counters };

  Kind kind = Kind::cases;
  std::string core;
  std::string input;
  std::vector<ValidationRow> rows;  ///< in the file's order
  ErrorSummary overall;
  std::vector<ErrorSummary> groups;  ///< in order of first appearance; empty unless there are several
  std::vector<Suspect> suspects;     ///< the one that explains most first; each builds on those before it
  std::vector<std::string> warnings;
  bool comparable = true;  ///< false where the instruction counts show that different code was measured
};

ErrorSummary summarise(std::span<const ValidationRow> rows);
std::vector<ErrorSummary> summarise_groups(std::span<const ValidationRow> rows);

/// The scored rows that have an error, largest first.
std::vector<const ValidationRow*> worst_rows(const Validation& validation, std::size_t most);

}  // namespace portent
