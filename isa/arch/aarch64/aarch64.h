#pragma once

#include <optional>
#include <string_view>

#include "isa/arch/architecture.h"

namespace portent {

/// What `dc zva` clears: a cache line, on every core that is described.
inline constexpr unsigned zero_block_bytes = 64;

/// The shape of a NEON structure access or of an SVE access, which its opcode's name spells out.
struct VectorAccess {
  enum class Kind : unsigned char { neon, sve, gather };

  Kind kind = Kind::neon;
  unsigned bytes = 0;
  unsigned element_bytes = 0;  ///< in memory
};

std::optional<VectorAccess> aarch64_vector_access(std::string_view opcode, unsigned vector_bits);

std::optional<NamedRegister> aarch64_register(std::string_view name, unsigned vector_bits);
void refine_aarch64(Draft& draft);
Effects aarch64_effects(const Instruction& instruction, unsigned vector_bits);
extern const CapstoneDialect aarch64_capstone;
extern const AssemblySyntax aarch64_syntax;

}  // namespace portent
