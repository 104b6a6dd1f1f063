#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "models/description/description.h"
#include "sim/validate/validation.h"

namespace portent {

/// Another value for one figure of a description.
struct Change {
  std::string path;  ///< as `--set` takes it
  std::string from;
  std::string to;  ///< YAML
};

/// Other latencies, late reads, ports and occupancies for a rule. `ratio` is measured over predicted cycles
/// in the case that the change should explain.
std::vector<Change> changes_to_rule(const CoreDescription& core, const Rule& rule, double ratio);

/// Other values for each number outside the rules: widths, sizes, penalties and assumptions.
std::vector<Change> changes_to_parameters(const CoreDescription& core, double ratio);

CoreDescription with_change(const CoreDescription& core, const Change& change);

/// It times those rules' instructions as before, and is far quicker to change than the whole.
CoreDescription with_only_rules(const CoreDescription& core, const std::set<std::string>& rules);

/// A description that extends `parent` (a core's name, or a path) with the suspects' values and anything
/// else in which `core` differs from `unchanged`, the description that `parent` names.
std::string suggested_description(const CoreDescription& core, const CoreDescription& unchanged,
                                  std::string_view parent, const Validation& validation);

}  // namespace portent
