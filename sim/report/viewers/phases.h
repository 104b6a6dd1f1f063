#pragma once

#include <string>
#include <vector>

#include "sim/analysis/result.h"

namespace portent {

/// A part of an instruction's life.
struct Phase {
  const char* name;
  const char* kanata_name;  ///< Konata draws arrows between stages that have an X
  Cycle begin;
  Cycle end;
};

/// Those that take time; execution is always among them.
std::vector<Phase> phases_of(const TimelineEntry& entry);

/// Its rule, its place, its ports and what held it, on one line.
std::string describe(const TimelineEntry& entry, const Result& result);

}  // namespace portent
