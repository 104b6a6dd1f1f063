// A listing on its way to a Program. listing_reader.cpp makes it from the lines, listing_encoder.cpp gives it
// bytes, listing_layout.cpp addresses, and listing.cpp puts those together.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/arch/syntax.h"
#include "isa/assemble/assembly.h"
#include "isa/text/listing_line.h"

namespace portent {

/// What a line says of the address in its last operand.
struct ListedTarget {
  AddressUse use = AddressUse::none;
  std::optional<std::uint64_t> number;
  bool may_be_offset = false;  ///< a bare number, which perf counts from the start of the function
  SymbolOffset symbol;
};

struct ListedRelocation {
  std::string_view type;
  SymbolOffset symbol;
};

/// An instruction, or data.
struct ListedItem {
  unsigned line = 0;
  std::optional<std::uint64_t> address;
  std::string bytes;
  unsigned size = 0;
  bool has_raw_bytes = false;
  bool is_data = false;
  std::string_view text;  ///< as listed
  Statement statement;    ///< for the assembler, with a stand-in for any target; empty if there is none
  ListedTarget target;
  std::optional<ListedRelocation> relocation;
};

/// What lies under one heading.
struct ListedBlock {
  SymbolOffset name;
  bool is_function = false;  ///< for certain
  std::optional<std::uint64_t> address;
  unsigned file = 0;
  std::string_view section;
  bool opens_section = false;
  std::vector<ListedItem> items;

  // Set by lay_out().
  bool counts_offsets = false;  ///< as perf does
  bool knows_addresses = true;  ///< a target's number can be compared with them
  std::uint64_t shift = 0;      ///< from the listing's addresses to the program's
};

struct ListedMarker {
  Marker marker;
  unsigned line = 0;  ///< it lies before any item of this line
};

struct ListedCode {
  std::string file;
  const Target& target;
  std::vector<ListedBlock> blocks;
  std::vector<ListedMarker> markers;
  bool starts_at_top = false;  ///< it has objdump's first line
  std::vector<std::string> warnings;
};

/// The result points into `text`.
ListedCode read_listed_code(std::string_view text, const std::string& file, const Target& target);

/// Throws if most lines are another architecture's, or none's.
void check_listed_architecture(const ListedCode& code);

/// For each item in order, what its statement assembles to; "" if it does not.
std::vector<std::string> encode_listed(const ListedCode& code);

/// Gives each block and item an address, from their sizes where the listing has none. Items end up in order.
void lay_out(ListedCode& code);

}  // namespace portent
