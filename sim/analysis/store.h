#pragma once

#include <string>
#include <string_view>

#include "sim/analysis/result.h"

namespace portent {

/// A whole Result as one line of versioned JSON, to pass between processes and to keep on disk.
/// It is not the `--format json` report.
std::string store_result(const Result& result);

/// Throws an Error, naming `where`, for text that is damaged or from a newer release.
Result restore_result(std::string_view text, const SourceLocation& where = {});

}  // namespace portent
