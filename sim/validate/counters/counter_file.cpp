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

/// With -x and -j perf rounds down to a whole percentage, so a count may have run for 0%.
constexpr double least_running_percent = 0.01;

/// The lines of one event.
class Tally {
 public:
  Tally(std::string event, SourceLocation location)
      : reading_{.event = std::move(event), .location = std::move(location)} {}

  void add(const CounterLine& line) {
    // `perf stat -I --summary` ends with the totals of the intervals above them.
    if (has_intervals_ && line.interval.empty()) return;
    has_intervals_ = !line.interval.empty();
    if (!line.value || (*line.value == 0 && line.running_percent == 0)) {
      // One that was never enabled, as in an interval that the program slept through, has missed nothing.
      uncounted_ += line.running_percent < 100 ? 1 : 0;
      return;
    }
    Part& part = parts_[{line.interval, line.scope}];
    // A repeat that reads zero beside one that does not was opened on another kind of core.
    if (*line.value == 0 && part.counted > 0) return;
    if (part.counted == 0) part = {};
    const double share = std::max(line.running_percent, least_running_percent) / 100;
    part.counted += *line.value * share;
    part.shares += share;
    repeats_ = std::max(repeats_, ++part.lines);
  }

  void finish(CounterFile& counters) {
    double counted = 0;
    for (const auto& [where, part] : parts_) {
      reading_.value = reading_.value.value_or(0) + part.counted / part.shares;
      counted += part.counted / part.lines;
    }
    if (reading_.value > 0) reading_.running_percent = 100 * (counted / *reading_.value);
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
    double counted = 0;  ///< before perf scaled it
    double shares = 0;   ///< of the time, by which repeats are weighed
    unsigned lines = 0;
  };

  CounterReading reading_;
  std::map<std::pair<std::string, std::string>, Part> parts_;
  unsigned repeats_ = 0;
  unsigned uncounted_ = 0;
  bool has_intervals_ = false;
};

std::optional<std::uint64_t> stated_calls(llvm::StringRef text) {
  std::uint64_t calls = 0;
  llvm::StringRef digits = text.split("'portent validate' these lines and --calls ").second;
  return digits.consumeInteger(10, calls) || calls == 0 ? std::nullopt : std::optional(calls);
}

}  // namespace

CounterFile parse_counters(std::string_view text, const std::string& file) {
  CounterFile counters{file};
  std::vector<Tally> tallies;
  std::map<std::string, std::size_t> positions;
  std::optional<CounterLine> last;  // the lines below may still add to it
  const auto tally_last = [&] {
    if (last) tallies[positions.at(llvm::StringRef(last->event).lower())].add(*last);
  };
  SourceLocation location{file};
  for (const llvm::StringRef line_text : llvm::split(text, '\n')) {
    ++location.line;
    if (std::optional<CounterLine> line = parse_counter_line(line_text, location)) {
      tally_last();
      if (positions.emplace(llvm::StringRef(line->event).lower(), tallies.size()).second)
        tallies.emplace_back(line->event, location);
      last = std::move(line);
    } else if (const std::optional<double> running = running_percent_below(line_text); running && last) {
      last->running_percent = *running;
      tally_last();
      last.reset();
    } else if (const std::optional<std::uint64_t> calls = stated_calls(line_text)) {
      counters.calls = calls;
    } else {
      if (counters.unread.size() == most_unread_lines) counters.unread.erase(counters.unread.begin());
      counters.unread.push_back(
          {line_text.split('#').first.trim().take_front(longest_unread_line).str(), location});
    }
  }
  tally_last();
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
