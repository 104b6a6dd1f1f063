#include "tests/support/paths.h"

namespace portent::test {

std::filesystem::path build_path(const std::filesystem::path& relative) {
  // Test programs are built into <build>/tests.
  return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path() / relative;
}

std::filesystem::path source_path(const std::filesystem::path& relative) {
  return std::filesystem::canonical(build_path("share/portent/configs")).parent_path() / relative;
}

}  // namespace portent::test
