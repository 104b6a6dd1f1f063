#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/instruction.h"
#include "isa/target.h"

namespace portent {

/// The branch_target of a branch to an undefined symbol.
inline constexpr std::uint64_t unknown_address = ~std::uint64_t{0};

inline constexpr std::size_t max_program_instructions = 1'000'000;

struct Symbol {
  std::string name;
  std::uint64_t address = 0;
  std::uint64_t size = 0;  ///< 0 if not stated
  bool function = false;
};

/// The instructions between a pair of llvm-mca or OSACA markers.
struct MarkedRange {
  std::string name;
  SourceLocation location;
  std::size_t begin = 0;  ///< indices into Program::instructions
  std::size_t end = 0;
  std::string warning;  ///< of a marker that was passed over
  std::string fault;    ///< why the marker at `location` pairs with none; an error unless markers are ignored
};

/// All the code of one input. The sections of an object lie one after another from address 0.
struct Program {
  Target target;
  std::string file;
  /// In address order. Bytes that do not decode have an empty opcode; see require_decoded().
  std::vector<Instruction> instructions;
  std::vector<Symbol> symbols;  ///< those in code, in address order
  std::vector<MarkedRange> marked;
  bool has_debug_lines = false;  ///< locations are in the source that it was compiled from
  std::vector<std::string> warnings;

  /// The instruction that starts at an address, or null.
  const Instruction* at(std::uint64_t address) const;
};

/// Why an instruction has no opcode.
std::string explain_undecoded(const Instruction& instruction, const Target& target);

/// Throws, saying why, if any of these is not an instruction of the target.
void require_decoded(std::span<const Instruction> instructions, const Target& target);

/// For each function that has an instruction which the target lacks, a warning that it is left out.
std::map<std::string, std::string> functions_beyond(std::span<const Instruction> instructions,
                                                    const Target& target);

/// Assembly text, or a disassembler's listing. `file` names it in locations; `.include` looks beside it and
/// in `include_directories`.
Program assemble(std::string_view text, const std::string& file, const Target& target,
                 std::span<const std::string> include_directories = {});

/// An assembly file, read as load_program() reads it, as the bytes of an ELF object.
std::string assemble_file(const std::filesystem::path& path, const Target& target,
                          std::span<const std::string> flags = {});

/// An object, executable or shared library: ELF, Mach-O or COFF. Locations come from its debug information.
/// With `around`, only the function that holds that address is decoded.
Program read_object(std::string_view bytes, const std::string& file, const Target& target,
                    std::optional<std::uint64_t> around = {});

/// Assembly, a listing or an object, told apart by content; "-" is standard input. A `.S` file goes through
/// the C preprocessor with `flags`, whose -I directories also serve `.include`.
Program load_program(const std::filesystem::path& path, const Target& target,
                     std::span<const std::string> flags = {});

/// The same, but a static library gives a Program for each of its objects.
std::vector<Program> load_programs(const std::filesystem::path& path, const Target& target,
                                   std::span<const std::string> flags = {});

/// Whether it is a regular file that starts as an object, a program or a library does.
bool holds_machine_code(const std::filesystem::path& path);

}  // namespace portent
