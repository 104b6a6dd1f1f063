// libFuzzer's entry point; PORTENT_FUZZ names the target.
#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "isa/support/error.h"
#include "tests/fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using portent::test::FuzzTarget;
  static const FuzzTarget& target = []() -> const FuzzTarget& {
    const char* name = std::getenv("PORTENT_FUZZ");
    const auto targets = portent::test::fuzz_targets();
    const auto found = std::ranges::find(targets, name != nullptr ? name : "", &FuzzTarget::name);
    portent::check(found != targets.end(), "PORTENT_FUZZ names a target");
    return *found;
  }();
  try {
    target.read({reinterpret_cast<const char*>(data), size});
  } catch (const portent::Error& error) {
    if (std::string_view(error.what()).starts_with("internal error")) throw;
  }
  return 0;
}
