#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace portent {

enum class Architecture : std::uint8_t { aarch64, thumb, systemz };

/// The instruction set of a core: all that the assembler, the compiler and QEMU need to know of it.
struct Target {
  Architecture architecture = Architecture::aarch64;
  std::string name;                   ///< the core's, for messages
  std::string cpu;                    ///< LLVM's name for it
  std::vector<std::string> features;  ///< LLVM features beyond the CPU's own: "+sve2", "-spe"
  unsigned vector_bits = 128;         ///< the SVE vector length, where there is one
};

std::string_view to_string(Architecture architecture);

std::string triple(const Target& target);

/// The clang arguments that select the target.
std::vector<std::string> clang_target_flags(const Target& target);

}  // namespace portent
