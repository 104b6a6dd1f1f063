#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "isa/support/error.h"

namespace portent {

/// One line of a counter file.
struct CounterLine {
  std::string event;
  std::optional<double> value;
  double running_percent = 100;
  std::string interval;  ///< the time stamp of `perf stat -I`
  std::string scope;     ///< the processor, cluster, thread or cgroup, where perf did not add them up
};

/// Nothing for a line that holds no count. Throws for one whose count could be read in two ways.
std::optional<CounterLine> parse_counter_line(std::string_view text, const SourceLocation& location);

/// An event with several metrics has a line for each, and its running percentage ends the last. Nothing for a
/// line of any other kind.
std::optional<double> running_percent_below(std::string_view text);

}  // namespace portent
