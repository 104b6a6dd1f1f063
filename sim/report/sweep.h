#pragma once

#include <iosfwd>
#include <string>

#include "sim/report/report.h"
#include "sim/search/sweep/summary.h"

namespace portent {

/// CSV holds the rows only. `plan` is for the title.
void write_sweep(const SweepSummary& summary, const std::string& plan, Format format, std::ostream& out);

void write_sweep_means_csv(const SweepSummary& summary, std::ostream& out);

}  // namespace portent
