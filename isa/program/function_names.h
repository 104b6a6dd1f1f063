#pragma once

#include <optional>
#include <span>
#include <string>

#include "isa/support/error.h"

namespace portent {

/// "ns::f" for "_ZN2ns1fEi", for Microsoft's spelling and for "void ns::f(int)"; any other symbol as it is.
std::string source_name(const std::string& symbol);

/// Whether it has the form of a number, or of a label that a compiler makes up.
bool is_local_label(std::string_view name);

/// `typed`, or else the same with or without the underscore that Apple's names start with, if that is a
/// symbol.
std::string allowing_underscore(const std::string& typed, std::span<const std::string> symbols);

/// The symbol that a user means: by itself, or by its C++ name with or without namespace, template arguments
/// and parameters.
/// Throws an Error at `where` if overloads share the name.
std::optional<std::string> match_function(const std::string& typed, std::span<const std::string> symbols,
                                          const SourceLocation& where);

/// The same, but an unknown name is an Error too.
std::string resolve_function(const std::string& typed, std::span<const std::string> symbols,
                             const SourceLocation& where);

}  // namespace portent
