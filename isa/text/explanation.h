#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "isa/assemble/assembler.h"

namespace portent {

/// The cause of an assembler's error, and what to do about it.
std::string explain(const AssemblyFailure& failure, const Target& target);

/// The same for the text of a listing's line that gave no instruction.
std::string explain_unread(const std::string& text, const Target& target);

/// If the line has a character that a web page or a word processor puts in the place of an ASCII one: which.
std::optional<std::string> explain_odd_character(std::string_view line);

/// The architecture, other than `ours`, that the statement belongs to.
std::optional<Architecture> other_architecture_of(const std::string& statement, Architecture ours);

}  // namespace portent
