#pragma once

#include "sim/report/json.h"
#include "sim/report/report.h"
#include "sim/report/standing.h"

namespace portent {

/// A result as `--format json` prints it. Without `detailed` it has only what a table of variants shows.
Json result_json(const Result& result, bool detailed = true);

/// Adds how a compared result stands against the reference, and why.
void add_standing(const Result& result, const Standing& standing, Json& json);

/// All of a report but its results.
Json report_head(const Report& report);

}  // namespace portent
