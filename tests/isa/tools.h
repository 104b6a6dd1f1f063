// Runs the compilers and binary tools whose output people bring.
#pragma once

#include <llvm/ADT/StringExtras.h>

#include <string>
#include <vector>

#include "isa/support/files.h"
#include "isa/support/process.h"
#include "tests/isa/targets.h"

namespace portent::test {

/// The output of a command of blank-separated words, followed by `more`.
inline std::string tool_output(const std::string& words, const std::vector<std::string>& more = {},
                               std::string_view input = "") {
  Command command{.input = std::string(input)};
  for (const llvm::StringRef word : llvm::split(words, ' ')) {
    if (!word.empty()) command.arguments.push_back(word.str());
  }
  command.arguments[0] =
      require_program(command.arguments[0], "the package that scripts/setup --development installs");
  command.arguments.insert(command.arguments.end(), more.begin(), more.end());
  return run_or_throw(command);
}

inline std::string binutils(const Target& target, const std::string& tool) {
  constexpr const char* prefixes[] = {"aarch64-linux-gnu-", "arm-none-eabi-", "s390x-linux-gnu-"};
  return prefixes[static_cast<std::size_t>(target.architecture)] + tool;
}

inline std::string clang_output(const Target& target, const std::string& flags, std::string_view source) {
  return tool_output("clang-22 -O2 -x c++ - -o - " + flags, clang_target_flags(target), source);
}

/// For each region, its path by opcode, with a star on each branch that is taken.
inline std::vector<std::string> paths_of(const Program& program, const RegionSelection& selection = {}) {
  std::vector<std::string> paths;
  for (const Region& region : find_regions(program, selection)) {
    std::string& path = paths.emplace_back();
    for (std::size_t n = 0; n < region.body.size(); ++n)
      path += std::string(region.body[n].view.opcode) + (region.taken[n] ? "* " : " ");
  }
  return paths;
}

inline std::vector<std::string> texts_of(std::span<const Instruction> code) {
  std::vector<std::string> texts;
  for (const Instruction& instruction : code) texts.push_back(instruction.text);
  return texts;
}

/// Globals, constants in pools, a jump table, a call, a tail call and several loops.
inline constexpr std::string_view varied_source = R"(float gain, table[1024];
int other(int);
namespace dsp {
void scale(float* __restrict p, int n) {
  for (int i = 0; i < n; i++)
    p[i] = p[i] * gain + table[i] * 1.2345f;
}
}
template <class A, class B>
__attribute__((noinline)) A pick(const B* p, int n) {
  A s = other(n);
#pragma nounroll
  for (int i = 0; i < n; i++) {
    switch (p[i]) {
      case 0: s += 0x12345; break;
      case 1: s *= s; break;
      case 2: s ^= 77; break;
      case 3: s -= p[i + 1]; break;
      case 4: s >>= 1; break;
      case 5: s /= n; break;
    }
  }
  return s;
}
extern "C" int odd_sum(const short* p, int n) {
  int b = 0;
  while (n--)
    if (p[n] & 1)
      b += p[n];
  return pick<int>(p, b);
}
)";

}  // namespace portent::test
