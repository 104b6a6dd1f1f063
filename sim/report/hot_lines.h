#pragma once

#include <cstddef>
#include <vector>

#include "sim/analysis/result.h"

namespace portent {

/// Which lines to show of a listing that has room for `most`: those that ran most, and those that cost most.
std::vector<bool> hot_lines(const Result& result, std::size_t most);

}  // namespace portent
