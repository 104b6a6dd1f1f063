#pragma once

#include <optional>
#include <string_view>

namespace portent {

/// Whether it is one of llvm-mca's that Portent has too, but for a second dash.
bool is_shared_mca_flag(std::string_view argument);

/// What to write in place of one of llvm-mca's flags.
std::optional<std::string_view> advice_on_mca_flag(std::string_view argument);

/// Whether it looks like one of clang's, which belong after `--`.
bool is_compiler_flag(std::string_view argument);

}  // namespace portent
