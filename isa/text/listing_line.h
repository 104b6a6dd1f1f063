// The columns of one line of a listing, whichever tool wrote it. A line alone cannot always tell an
// instruction from the source that is printed between them, so it also keeps the evidence.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace portent {

/// "<total+0x20>".
struct SymbolOffset {
  std::string_view name;
  std::int64_t offset = 0;
};

SymbolOffset split_offset(std::string_view text);

/// Unicode's arrows, and the lines and blocks with which a terminal draws: three bytes each.
bool starts_with_drawing(std::string_view text);

struct ListingLineParts {
  enum class Kind : std::uint8_t {
    blank,
    source,  ///< or anything else
    file,
    section,
    function,  ///< gdb's and perf's headings, which name nothing else
    symbol,    ///< "<name>:"
    label,     ///< "name:"
    code,
    relocation,
    marker,
  };

  /// Whether only a disassembler would write it.
  bool shows_listing() const;

  Kind kind = Kind::blank;
  bool sampled = false;       ///< it has one of perf's percentages or arrows
  bool ruled = false;         ///< it has the line between perf's columns
  bool heads_counts = false;  ///< it has the title of a column of perf's counts
  bool prefixed = false;      ///< its address has a form that no label has
  bool plausible = false;     ///< `text` has the form of an instruction or of data
  bool tabbed = false;        ///< a tab follows the mnemonic
  unsigned number = 0;
  unsigned address_column = 0;  ///< where it ends
  unsigned text_column = 0;
  std::optional<std::uint64_t> address;
  std::string_view name;        ///< a heading's; for code, the symbol and offset of its own address
  std::string_view raw;         ///< the bytes, in hexadecimal groups
  std::string_view text;        ///< without what follows
  std::string_view annotation;  ///< between the angle brackets after a target
  std::string_view comment;
  std::string_view relocation;  ///< its type, then its symbol
};

/// With `counts`, a number at the start is one of perf's, and not an instruction's bytes.
ListingLineParts split_listing_line(std::string_view line, bool counts = false);

/// A group of several bytes is one number, in the target's byte order.
std::string bytes_of_groups(std::string_view raw, bool big_endian);

}  // namespace portent
