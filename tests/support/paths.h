#pragma once

#include <filesystem>

namespace portent::test {

/// A path inside the source tree.
std::filesystem::path source_path(const std::filesystem::path& relative);

/// A path inside the build tree.
std::filesystem::path build_path(const std::filesystem::path& relative);

}  // namespace portent::test
