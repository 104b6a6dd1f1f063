#pragma once

#include <string>

#include "sim/analysis/result.h"

namespace portent {

/// The file that Result::loop's line is in, which is a header for an inlined loop. Empty if unknown.
std::string loop_file(const Result& result);

/// "12" for a loop of the input itself, and "stl_algo.h:4262" for another. Empty if it has no line.
std::string loop_place(const Result& result, const std::string& input);

/// The file that most of the listing comes from.
std::string chief_file(const Result& result);

}  // namespace portent
