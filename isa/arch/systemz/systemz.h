#pragma once

#include "isa/arch/architecture.h"

namespace portent {

std::optional<NamedRegister> systemz_register(std::string_view name, unsigned vector_bits);
void refine_systemz(Draft& draft);
Effects systemz_effects(const Instruction& instruction, unsigned vector_bits);
extern const CapstoneDialect systemz_capstone;
extern const AssemblySyntax systemz_syntax;

}  // namespace portent
