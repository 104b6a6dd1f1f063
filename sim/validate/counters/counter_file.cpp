#include "sim/validate/counters/counter_file.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <map>
#include <utility>

#include "sim/validate/counters/counter_line.h"

namespace portent {
namespace {

constexpr std::size_t most_unread_lines = 64;
constexpr std::size_t longest_unread_line = 200;

/// The lines of one event.
class Tally {
 public:
  Tally(std::string event, SourceLocation location)
      : reading_{.event = std::move(event), .location = std::move(location)} {}

  void add(const CounterLine& line) {
    // `perf stat -I --summary` ends with the totals of the intervals above them.
    if (has_intervals_ && line.interval.empty()) return;
    has_intervals_ = !line.interval.empty();
    if (!line.value) {
      ++uncounted_;
      return;
    }
    Part& part = parts_[{line.interval, line.scope}];
    part.sum += *line.value;
    repeats_ = std::max(repeats_, ++part.lines);
    reading_.running_percent = std::min(reading_.running_percent, line.running_percent);
  }

  void finish(CounterFile& counters) {
    for (const auto& [where, part] : parts_)
      reading_.value = reading_.value.value_or(0) + part.sum / part.lines;
    if (repeats_ > 1) {
      counters.warnings.push_back(fmt::format("{} is given {} times in {}; their mean is used",
                                              reading_.event, repeats_, counters.file));
    }
    if (reading_.value && uncounted_ > 0) {
      counters.warnings.push_back(
          fmt::format("{} is not counted on {} of its lines in {}, so its total may be low", reading_.event,
                      uncounted_, counters.file));
    }
    counters.readings.push_back(std::move(reading_));
  }

 private:
  struct Part {
    double sum = 0;
    unsigned lines = 0;
  };

  CounterReading reading_;
  std::map<std::pair<std::string, std::string>, Part> parts_;
  unsigned repeats_ = 0;
  unsigned uncounted_ = 0;
  bool has_intervals_ = false;
};

}  // namespace

CounterFile parse_counters(std::string_view text, const std::string& file) {
  CounterFile counters{file};
  std::vector<Tally> tallies;
  std::map<std::string, std::size_t> positions;
  SourceLocation location{file};
  for (const llvm::StringRef line_text : llvm::split(text, '\n')) {
    ++location.line;
    const std::optional<CounterLine> line = parse_counter_line(line_text, location);
    if (!line) {
      if (counters.unread.size() == most_unread_lines) counters.unread.erase(counters.unread.begin());
      counters.unread.push_back(
          {line_text.split('#').first.trim().take_front(longest_unread_line).str(), location});
      continue;
    }
    const auto [position, is_new] = positions.emplace(line->event, tallies.size());
    if (is_new) tallies.emplace_back(line->event, location);
    tallies[position->second].add(*line);
  }
  if (tallies.empty()) {
    throw Error(
        {file},
        "holds no counter; give the output of 'perf stat' (it goes to standard error, or to the file of -o), "
        "or lines of 'event,value'");
  }
  for (Tally& tally : tallies) tally.finish(counters);
  return counters;
}

}  // namespace portent
