#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "models/description/description.h"
#include "sim/validate/validation.h"

namespace portent {

/// Measured cycles, and how to predict them on any variant of the core.
struct Observation {
  double measured = 0;
  double predicted = 0;
  std::function<double(const CoreDescription&)> predict;
  std::map<std::string, std::uint64_t> executions;  ///< by the name of the rule that times them
};

/// The changes to single figures that best explain the disagreement, chosen one after another.
///
/// The observations that a rule bears on are dealt into two halves. A value is chosen on one half alone and
/// then judged on the other; a change that makes that half worse is dropped.
std::vector<Suspect> find_suspects(const CoreDescription& core, std::vector<Observation> observations,
                                   std::size_t most);

}  // namespace portent
