#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/assemble/fragment.h"
#include "isa/program.h"

namespace portent {

/// Where the assembler put what it made of a line.
struct Placement {
  unsigned section = 0;  ///< its index in the object
  std::uint64_t offset = 0;
  SourceLocation location;
  SourceLocation macro_location;
};

struct Marker {
  bool begins = false;
  std::string name;
  Placement placement;
};

/// An object, and what only its text can tell.
struct Assembly {
  std::string object;
  std::vector<Placement> statements;
  std::vector<Marker> markers;
  std::map<std::string, std::string, std::less<>> numeric_labels;      ///< the object's name to the text's
  std::vector<std::pair<std::string, Placement>> labels;               ///< those that the object leaves out
  std::vector<std::pair<std::size_t, OutsideSymbol>> outside_symbols;  ///< by the statement that stands in
  bool has_outside_labels = false;                                     ///< a local label is left undefined
};

struct AssemblyOptions {
  /// The object is exact ELF, with debug information for the text's lines unless the text brings its own.
  /// Otherwise it serves only to be timed, and the text may be a fragment or another platform's.
  bool to_link = false;
  bool for_apple = false;  ///< even if the text does not show it
};

Assembly run_assembler(std::string_view text, const std::string& file, const Target& target,
                       std::span<const std::string> include_directories, const AssemblyOptions& options = {});

/// The marker in the text of a comment, without its placement.
std::optional<Marker> parse_marker(std::string_view comment);

/// Pairs markers as llvm-mca does, and passes over copies. `positions` holds the index of the instruction
/// that follows each; a region that is never closed ends at `end`.
std::vector<MarkedRange> pair_markers(std::span<const Marker> markers, std::span<const std::size_t> positions,
                                      std::size_t end);

struct CodeImage;

/// `assembly` gives the lines and the markers; its object is not read.
Program build_program(CodeImage image, const Assembly& assembly, const std::string& file,
                      const Target& target);

Program read_assembly(const Assembly& assembly, const std::string& file, const Target& target);

}  // namespace portent
