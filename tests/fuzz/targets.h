#pragma once

#include <span>
#include <string_view>

namespace portent::test {

/// One of the readers that Portent's own code makes up. `read` accepts its input or throws an Error.
struct FuzzTarget {
  std::string_view name;  ///< also its folder in corpus/
  void (*read)(std::string_view input);
};

std::span<const FuzzTarget> fuzz_targets();

}  // namespace portent::test
