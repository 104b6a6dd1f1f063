#pragma once

#include <iosfwd>

#include "sim/report/report.h"

namespace portent {

void write_text_report(const Report& report, const ReportOptions& options, std::ostream& out);
void write_json_report(const Report& report, std::ostream& out);
void write_csv_report(const Report& report, std::ostream& out);
void write_html_report(const Report& report, std::ostream& out);

}  // namespace portent
