#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/program.h"

namespace llvm::object {
class ObjectFile;
}

namespace portent {

/// A listing's line that gives neither bytes nor an instruction that assembles.
struct UnknownCode {
  unsigned size = 0;
  std::string text;
};

struct CodeSection {
  std::uint64_t address = 0;
  std::string_view bytes;
  std::map<std::uint64_t, bool> holds_code;  ///< from each mapping symbol's address on
  std::map<std::uint64_t, UnknownCode> unread;
};

struct Relocation {
  std::string symbol;
  std::uint64_t value = 0;  ///< symbol plus any stated addend; an undefined symbol gets an address of its own
  bool defined = false;
};

/// The line for code from an address on.
struct LineEntry {
  std::uint64_t address = 0;
  SourceLocation location;
  SourceLocation macro_location;
};

/// In a line table of our own assembler's, a row with this column gives the next row's line inside its macro.
inline constexpr unsigned macro_row_column = 0xffff;

/// What matters of an object or a listing, with every section at an address of its own. It points into bytes
/// that it does not own.
struct CodeImage {
  /// To a symbol that is defined elsewhere.
  Relocation relocation_outside(const std::string& symbol, std::int64_t addend = 0);

  std::vector<CodeSection> code;                    ///< in address order
  std::map<std::uint64_t, std::uint64_t> bases;     ///< what to add to an offset, by index of a code section
  std::vector<Symbol> symbols;                      ///< in address order
  std::map<std::uint64_t, Relocation> relocations;  ///< by address
  std::vector<LineEntry> lines;
  std::map<std::string, std::uint64_t> undefined;  ///< numbered from 0
  bool hides_functions = false;                    ///< a symbol that is not called a function may be one
};

/// ELF, Mach-O or COFF.
CodeImage read_code_image(std::string_view bytes, const std::string& file, const Target& target,
                          bool with_lines);

/// What an AArch64 instruction holds of the addend of a COFF relocation, whose type is given by name.
std::int64_t coff_addend(std::string_view type, std::string_view instruction);

std::string too_many_instructions();

/// Throws if the image is past the limit. It decodes nothing, and so is quick.
void require_instruction_limit(const CodeImage& image, const std::string& file, const Target& target);

/// Takes for a function each named label that the code before it does not lead to.
void infer_functions(Program& program);

/// Where the debug information stops describing code, there is an entry with line 0. `bases` is empty if the
/// file gives its sections addresses.
std::vector<LineEntry> read_debug_lines(const llvm::object::ObjectFile& object,
                                        const std::map<std::uint64_t, std::uint64_t>& bases);

}  // namespace portent
