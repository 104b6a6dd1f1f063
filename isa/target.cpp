#include "isa/target.h"

#include <fmt/format.h>

#include <filesystem>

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

std::vector<std::string> clang_target_flags(const Target& target) {
  const char* cpu_flag = target.architecture == Architecture::systemz ? "-march" : "-mcpu";
  std::vector<std::string> flags = {"--target=" + triple(target), fmt::format("{}={}", cpu_flag, target.cpu)};
  for (const std::string& feature : target.features) {
    flags.insert(flags.end(), {"-Xclang", "-target-feature", "-Xclang", feature});
  }
  const char* const picolibc = "/usr/lib/picolibc/arm-none-eabi/include";
  if (target.architecture == Architecture::thumb && std::filesystem::is_directory(picolibc)) {
    flags.insert(flags.end(), {"-isystem", picolibc});
  }
  return flags;
}

}  // namespace portent
