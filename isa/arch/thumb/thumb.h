#pragma once

#include "isa/arch/architecture.h"
#include "isa/arch/syntax.h"

namespace portent {

inline constexpr RegisterId thumb_pc = 15;

std::optional<NamedRegister> thumb_register(std::string_view name, unsigned vector_bits);
void refine_thumb(Draft& draft);
Effects thumb_effects(const Instruction& instruction, unsigned vector_bits);
extern const CapstoneDialect thumb_capstone;
extern const AssemblySyntax thumb_syntax;
void respell_gnu_thumb(Statement& statement, const Respelling& context);

void mend_gnu_listing(Statement& statement, std::string_view comment, std::optional<std::uint64_t> address);

/// Whether it is one of the blank-separated names, with any condition, vector predicate and suffix.
bool is_thumb_mnemonic(std::string_view mnemonic, std::string_view names);

}  // namespace portent
