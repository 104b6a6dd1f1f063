#pragma once

#include <optional>
#include <string_view>

namespace portent {

/// What to write in place of one of llvm-mca's flags.
std::optional<std::string_view> advice_on_mca_flag(std::string_view argument);

/// Whether it looks like one of clang's, which belong after `--`.
bool is_compiler_flag(std::string_view argument);

}  // namespace portent
