// Reads what disassemblers print: objdump, llvm-objdump, otool, gdb, lldb, perf annotate, and Compiler
// Explorer's binary view. Each instruction goes back to its address, so a listing is timed as its object is.
#pragma once

#include <string>
#include <string_view>

#include "isa/program.h"

namespace portent {

/// Whether a line that only a disassembler writes comes before any directive, and outside comments.
bool is_listing(std::string_view text);

/// Locations are the listing's own lines.
Program read_listing(std::string_view text, const std::string& file, const Target& target);

}  // namespace portent
