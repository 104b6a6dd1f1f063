#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/support/error.h"

namespace portent {

inline constexpr std::size_t max_counter_file_bytes = std::size_t{64} << 20;

/// One event's count over the whole run: summed over intervals and processors, averaged over repeats.
struct CounterReading {
  std::string event;             ///< as the file spells it
  std::optional<double> value;   ///< nothing for <not counted> and <not supported>
  double running_percent = 100;  ///< the share of `value` that was counted; perf scaled that up
  SourceLocation location;
};

/// A line that holds no count that could be read.
struct UnreadLine {
  std::string text;
  SourceLocation location;
};

struct CounterFile {
  std::string file;
  std::vector<CounterReading> readings;  ///< in the file's order
  std::vector<UnreadLine> unread;        ///< the last few, without comments
  std::vector<std::string> warnings;
  std::optional<std::uint64_t> calls;  ///< as the program of `microbench` states them
};

/// The output of `perf stat` in any layout (human, -x, -j; with -r, -I, -A or --per-ANY), or lines of
/// `event,value`. Lines that hold no count, such as a title or the program's own output, are passed over.
CounterFile parse_counters(std::string_view text, const std::string& file);

}  // namespace portent
