#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "isa/target.h"

namespace portent {

/// The text of an assembly file with its preprocessor lines obeyed, keeping comments and line numbers. In a
/// `.S` file, or under `-x assembler-with-cpp`, every `#` line is the preprocessor's. Otherwise `#` also
/// opens a comment, and only a line that has the form of a directive is one.
std::string preprocessed_assembly(std::string text, const std::filesystem::path& path, const Target& target,
                                  std::span<const std::string> flags);

}  // namespace portent
