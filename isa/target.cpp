#include "isa/target.h"

#include "isa/view.h"

namespace portent {

std::string_view to_string(Architecture architecture) {
  constexpr std::string_view names[] = {"aarch64", "thumb", "systemz"};
  return names[static_cast<std::size_t>(architecture)];
}

std::string_view to_string(RegisterFile file) {
  constexpr std::string_view names[] = {"integer", "vector", "predicate", "flags"};
  return names[static_cast<std::size_t>(file)];
}

std::string triple(const Target& target) {
  constexpr const char* triples[] = {"aarch64-unknown-linux-gnu", "thumbv8.1m.main-unknown-none-eabihf",
                                     "s390x-unknown-linux-gnu"};
  return triples[static_cast<std::size_t>(target.architecture)];
}

}  // namespace portent
