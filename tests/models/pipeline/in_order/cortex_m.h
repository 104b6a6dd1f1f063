#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "models/description/description.h"
#include "models/pipeline/counters.h"
#include "models/pipeline/event.h"

namespace portent::test {

const CoreDescription& m55();
const CoreDescription& m85();

/// The core with changes as `--set` takes them.
CoreDescription changed(const CoreDescription& core, const std::vector<std::string>& changes);

/// One execution in a scripted run: an instruction of the text by position, and the addresses that it
/// touches, which share its bytes equally. A branch is taken if the next step does not follow it.
struct Step {
  unsigned instruction = 0;
  std::vector<std::uint64_t> addresses;
};

/// Instructions separated by semicolons, run along a given path with real memories and predictors.
class ScriptedRun {
 public:
  ScriptedRun(const CoreDescription& core, std::string_view text, const std::vector<Step>& steps);

  const Stamp& at(std::size_t step, Stage stage) const { return events_.at(step).at(stage); }

  /// From the issue of one step to that of a later one.
  Cycle between(std::size_t first, std::size_t last) const {
    return at(last, Stage::issued).cycle - at(first, Stage::issued).cycle;
  }

  const Counters& counters() const { return counters_; }

 private:
  std::vector<Event> events_;
  Counters counters_;
};

}  // namespace portent::test
