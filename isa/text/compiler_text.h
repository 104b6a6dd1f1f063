// Compilers' output as people copy it: with names demangled, with directives filtered out, or for another
// platform. Each edit keeps the lines where they are. `triple` is an AssemblyJob's.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "isa/target.h"

namespace portent {

std::string_view without_comment(std::string_view line, const Target& target, std::string_view triple);

/// Mending keeps only what bears on timing.
enum class DemangledDirectives : bool { keep, mend };

/// With quotes round each demangled name, so that the assembler takes it for a symbol.
std::string with_quoted_names(std::string_view text, const Target& target, std::string_view triple,
                              DemangledDirectives directives);

/// Where the directives for sections and alignment are gone, data lies among the code and shifts it. It is
/// aligned if the code needs it near, and otherwise left out. Nothing if the text is not of that kind.
std::optional<std::string> with_data_set_apart(std::string_view text, const Target& target,
                                               std::string_view triple);

/// Apple's triple or Windows's, if the text has their directives, operands or comments; or "".
std::string_view platform_shown_by(std::string_view text, const Target& target);

}  // namespace portent
