// Sorts a listing's lines into headings, code, and the source that is printed between.

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <deque>
#include <map>

#include "isa/arch/architecture.h"
#include "isa/arch/names.h"
#include "isa/program/code_image.h"
#include "isa/text/explanation.h"
#include "isa/text/listed_code.h"

namespace portent {
namespace {

using llvm::StringRef;
using ListedKind = ListingLineParts::Kind;
using ListedLines = std::deque<ListingLineParts>;

bool is_heading(const ListingLineParts& line) {
  return line.kind == ListedKind::symbol || line.kind == ListedKind::function;
}

/// Beyond ASCII, and neither an arrow nor a line of a box.
bool has_undrawn_character(StringRef line) {
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (llvm::isASCII(line[at])) continue;
    if (!starts_with_drawing(line.substr(at))) return true;
    at += 2;
  }
  return false;
}

/// What the lines show of the listing as a whole.
struct ListingStyle {
  explicit ListingStyle(const ListedLines& lines) {
    std::size_t addressed = 0;
    std::size_t unaddressed = 0;
    std::size_t tabbed = 0;
    bool sparse = false;
    for (const ListingLineParts& line : lines) {
      has_symbols |= is_heading(line) || (line.kind == ListedKind::code && !line.name.empty());
      has_source |= line.kind == ListedKind::source && line.text.find_first_of(";{}=") != StringRef::npos;
      has_source |= line.kind == ListedKind::source && is_any(line.text, "*.*:*");
      if (line.kind != ListedKind::code || !line.plausible) continue;
      addressed += line.address ? 1 : 0;
      unaddressed += !line.address && line.shows_listing() ? 1 : 0;
      tabbed += !line.address && line.shows_listing() && line.tabbed ? 1 : 0;
      sparse |= !line.address && line.sampled;
    }
    has_addresses = !sparse && addressed > unaddressed;
    has_tabs = tabbed * 2 > unaddressed;
  }

  bool has_addresses = false;  ///< on every line of code
  bool has_symbols = false;
  bool has_source = false;
  bool has_tabs = false;  ///< after its mnemonics
};

template <typename Column>
unsigned commonest_column(std::span<const ListingLineParts* const> lines, Column column_of_line) {
  std::map<unsigned, std::size_t> counts;
  for (const ListingLineParts* line : lines) {
    if (const std::optional<unsigned> column = column_of_line(*line)) ++counts[*column];
  }
  return counts.empty()
             ? 0
             : std::ranges::max_element(counts, {}, [](const auto& each) { return each.second; })->first;
}

class ListingReader {
 public:
  ListingReader(const std::string& file, const Target& target)
      : code_{file, target}, syntax_(info_of(target).assembly.syntax) {}

  ListedCode read(std::string_view text) {
    ListedLines lines = split(text);
    const ListingStyle style(lines);
    for (auto first = lines.begin(); first != lines.end();) {
      const auto last = std::find_if(first + 1, lines.end(), is_heading);
      set_source_apart({first, last}, style);
      first = last;
    }
    for (const ListingLineParts& line : lines) {
      if (line.kind == ListedKind::code && ++count_ > max_program_instructions) refuse_size(line);
    }
    code_.blocks.emplace_back();
    for (const ListingLineParts& line : lines) add(line, style);
    return std::move(code_);
  }

 private:
  [[noreturn]] void refuse_size(const ListingLineParts& line) const {
    throw Error({code_.file, line.number}, too_many_instructions());
  }

  ListedLines split(std::string_view text) {
    ListedLines lines;
    unsigned number = 0;
    std::size_t certain = 0;
    bool counts = false;
    for (const StringRef line : llvm::split(text, '\n')) {
      ListingLineParts parts = split_listing_line(line, counts);
      parts.number = ++number;
      counts |= parts.heads_counts;
      if (has_undrawn_character(line)) refuse_odd_character(line, number);
      if (parts.kind == ListedKind::blank) continue;
      if (parts.kind == ListedKind::code && (parts.address || parts.shows_listing()) &&
          ++certain > max_program_instructions)
        refuse_size(parts);
      // Memory goes to code, however much else there is.
      if (parts.kind != ListedKind::source || lines.size() < max_program_instructions) lines.push_back(parts);
    }
    return lines;
  }

  /// Such a line would pass for source, and be left out in silence.
  void refuse_odd_character(StringRef line, unsigned number) const {
    std::string plain;
    std::string odd;
    for (StringRef rest = line; !rest.empty();) {
      const std::size_t size =
          std::min<std::size_t>(std::max(llvm::countl_one<std::uint8_t>(rest[0]), 1), rest.size());
      const StringRef letter = rest.take_front(size);
      const bool drawn = starts_with_drawing(letter);
      const bool is_dash = letter.starts_with("\xe2\x88") ||
                           is_any(letter, "\xe2\x80\x90 \xe2\x80\x91 \xe2\x80\x93 \xe2\x80\x94");
      plain += llvm::isASCII(letter) || drawn ? letter : is_dash ? "-" : " ";
      odd += drawn ? " " : letter;
      rest = rest.substr(size);
    }
    const ListingLineParts meant = split_listing_line(plain);
    const ListingLineParts read = split_listing_line(line);
    const bool alike = read.kind == meant.kind && read.address == meant.address && read.raw == meant.raw &&
                       (meant.kind != ListedKind::code || read.text == meant.text);
    if (alike || !(meant.shows_listing() || (meant.kind == ListedKind::code && meant.plausible &&
                                             (meant.address || meant.ruled || contains(meant.text, ",")))))
      return;
    if (const std::optional<std::string> cause = explain_odd_character(odd))
      throw Error({code_.file, number}, *cause);
  }

  /// Source can look like code, but does not keep to its columns.
  void set_source_apart(std::ranges::subrange<ListedLines::iterator> lines, const ListingStyle& style) {
    std::vector<const ListingLineParts*> code;
    for (const ListingLineParts& line : lines) {
      if (line.kind == ListedKind::code && line.plausible && (line.address || !style.has_addresses))
        code.push_back(&line);
    }
    const unsigned address_column = commonest_column(code, [](const ListingLineParts& line) {
      return line.address ? std::optional(line.address_column) : std::nullopt;
    });
    const unsigned text_column = commonest_column(code, [&](const ListingLineParts& line) {
      const bool telling =
          line.shows_listing() || line.tabbed || contains(line.text, ",") || code.size() == 1;
      return telling ? std::optional(line.text_column) : std::nullopt;
    });
    for (ListingLineParts& line : lines) {
      if (line.kind != ListedKind::code) continue;
      // The first line of a paste often loses its indentation.
      const bool is_first = !code.empty() && &line == code[0] && line.number == 1;
      bool is_code = line.shows_listing() || line.sampled;
      if (line.address) {
        const bool aligned = line.address_column == address_column;
        is_code |= (line.plausible && (aligned || is_first || !style.has_source)) ||
                   (aligned && (!line.raw.empty() || !style.has_source));
      } else if (style.has_addresses) {
        is_code = false;
        if (!style.has_source && !line.ruled && contains(line.text, ",") && code_.warnings.empty())
          code_.warnings.push_back(
              fmt::format("{}:{}: this line has no address, and is not timed", code_.file, line.number));
      } else {
        const bool has_operands = line.text.find_first_of(" \t") != StringRef::npos;
        is_code |= style.has_source
                       ? (is_first || line.text_column == text_column) &&
                             (line.tabbed || !has_operands || !style.has_tabs)
                       : !llvm::isUpper(line.text[0]) || llvm::none_of(line.text.substr(0, 3), llvm::isLower);
      }
      if (!is_code) line.kind = ListedKind::source;
    }
  }

  ListedBlock& open_block(SymbolOffset name, std::optional<std::uint64_t> address, bool is_function) {
    skipped_zeros_ = false;
    ListedBlock& last = code_.blocks.back();
    if (apple_ && name.name.starts_with('_')) name.name.remove_prefix(1);
    const bool is_empty = last.items.empty() && (last.name.name.empty() || last.is_function);
    ListedBlock next{name, is_function, address, last.file, last.section, is_empty && last.opens_section};
    return is_empty ? last = std::move(next) : code_.blocks.emplace_back(std::move(next));
  }

  void add(const ListingLineParts& line, const ListingStyle& style) {
    switch (line.kind) {
      case ListedKind::file:
        code_.starts_at_top = true;
        apple_ = StringRef(line.name).contains_insensitive("mach-o");
        ++open_block({}, std::nullopt, false).file;
        code_.blocks.back().section = "";
        break;
      case ListedKind::section:
        // What objdump prints before its first section is tables of symbols and bytes.
        if (code_.starts_at_top && code_.blocks.back().section.empty()) code_.blocks.back().items.clear();
        apple_ |= line.name.starts_with("__TEXT");
        open_block({}, std::nullopt, false).section = line.name;
        code_.blocks.back().opens_section = true;
        break;
      case ListedKind::function:
      case ListedKind::symbol:
        open_block(split_offset(line.name), line.address, line.kind == ListedKind::function);
        break;
      case ListedKind::label:
        if (!style.has_symbols && !style.has_source) open_block({line.name}, std::nullopt, false);
        break;
      case ListedKind::code:
        add_code(line);
        break;
      case ListedKind::relocation:
        if (line.number == attachable_line_) {
          add_relocation(line.relocation);
          ++attachable_line_;
        } else if (!line.address && syntax_.pools_in_code) {
          // It is for one of the zero words that "..." stands for.
          code_.blocks.back().items.push_back(
              {line.number, std::nullopt, std::string(4, '\0'), 4, true, true});
        }
        break;
      case ListedKind::source:
        skipped_zeros_ |= line.text == "...";
        break;
      case ListedKind::marker:
      case ListedKind::blank:
        break;
    }
    if (std::optional<Marker> marker =
            line.kind == ListedKind::source ? std::nullopt : parse_marker(line.comment)) {
      marker->placement.location = {code_.file, line.number};
      code_.markers.push_back({std::move(*marker), line.number + 1});
    }
  }

  void add_relocation(StringRef text) {
    std::vector<ListedItem>& items = code_.blocks.back().items;
    if (items.empty()) return;
    const auto [type, rest] = llvm::getToken(text);
    SymbolOffset symbol = split_offset(rest.trim());
    if (type == "ARM64_RELOC_ADDEND") {
      addend_ = literal_value(rest.trim()).value_or(0);
      return;
    }
    if (type.starts_with("ARM64_") && symbol.name.starts_with('_')) symbol.name.remove_prefix(1);
    symbol.offset += std::exchange(addend_, 0);
    if (!items.back().relocation) items.back().relocation = {type, symbol};
  }

  /// gdb's x/i, and objdump's --prefix-addresses, name the function on each line.
  void follow_function(const ListingLineParts& line) {
    SymbolOffset place = split_offset(line.name);
    ListedBlock* block = &code_.blocks.back();
    if (!place.name.empty() && place.name != block->name.name)
      block = &open_block({place.name}, std::nullopt, false);
    if (line.address && !block->address && place.offset >= 0) block->address = *line.address - place.offset;
  }

  void add_code(const ListingLineParts& line) {
    attachable_line_ = line.number + 1;
    if (std::exchange(skipped_zeros_, false) && !line.address && code_.warnings.empty()) {
      code_.warnings.push_back(
          fmt::format("{}:{}: '...' hides how far on this line lies, so branches may be misplaced; list it "
                      "with addresses, or with -z",
                      code_.file, line.number));
    }
    if (!line.name.empty()) follow_function(line);
    std::vector<ListedItem>& items = code_.blocks.back().items;
    std::string bytes = bytes_of_groups(line.raw, info_of(code_.target).big_endian);
    if (line.text.empty() && !line.plausible && !items.empty() && is_incomplete(items.back())) {
      items.back().size = (items.back().bytes += bytes).size();
      return;
    }
    ListedItem& item = items.emplace_back(ListedItem{line.number, line.address, std::move(bytes)});
    item.text = line.text;
    const auto [mnemonic, operands] = llvm::getToken(line.text);
    if (is_any(mnemonic, ".word .short .byte .long")) {
      read_data(item, mnemonic, operands.trim());
    } else if (!item.bytes.empty() && !line.plausible && !line.text.empty() && line.annotation.empty() &&
               !llvm::isAlpha(line.text[0])) {
      item.is_data = syntax_.marks_data;
    } else if (!mnemonic.empty()) {
      read_statement(item, line, mnemonic, operands.trim());
    } else if (item.bytes.empty() && line.comment.starts_with("<UNDEFINED>")) {
      item.statement = {".inst", StringRef(line.comment).rsplit(' ').second};
    }
    item.has_raw_bytes = !item.bytes.empty();
    item.size = item.bytes.size();
    if (!line.relocation.empty()) add_relocation(line.relocation);
  }

  /// objdump goes on to another line with the bytes that do not fit.
  bool is_incomplete(const ListedItem& item) const {
    return item.has_raw_bytes && !item.is_data &&
           item.size < info_of(code_.target).decoding.length(item.bytes);
  }

  /// Where objects do not mark data, a disassembler writes as data the instructions that it does not know.
  void read_data(ListedItem& item, StringRef directive, StringRef operand) const {
    item.is_data = syntax_.marks_data;
    if (!item.bytes.empty()) return;
    const unsigned size = directive == ".byte" ? 1 : directive == ".short" ? 2 : 4;
    const std::string digits =
        fmt::format("{:016x}", static_cast<std::uint64_t>(literal_value(operand).value_or(0)));
    item.bytes = bytes_of_groups(StringRef(digits).take_back(2 * size), info_of(code_.target).big_endian);
  }

  void read_statement(ListedItem& item, const ListingLineParts& line, StringRef mnemonic,
                      StringRef operands) const {
    // perf names a target in full, and the commas of a C++ name separate nothing.
    std::size_t last = operands.take_front(operands.find_first_of("<(:")).rfind(',') + 1;
    if (!line.annotation.empty() && operands.ends_with(",")) last = operands.size();
    const StringRef written = operands.substr(last).trim();
    Statement statement(mnemonic, operands.take_front(last).str() + "f");
    const bool has_target =
        !line.annotation.empty() || (!written.empty() && !operands.contains('[') &&
                                     syntax_.address_use({mnemonic, operands}) != AddressUse::none);
    if (has_target) item.target.use = syntax_.address_use(statement);
    if (item.target.use == AddressUse::none || written.starts_with("#") || written.starts_with(".+") ||
        written.starts_with(".-")) {
      item.target = {};
      item.statement = {mnemonic, operands};
    } else {
      syntax_.stand_in(statement, false);
      item.statement = std::move(statement);
      read_target(item.target, written, line.annotation);
    }
    syntax_.mend_listed(item.statement, line.comment, line.address);
  }

  void read_target(ListedTarget& target, StringRef written, StringRef annotation) const {
    written.consume_front("*");
    const bool prefixed = written.consume_front("0x");
    if (std::uint64_t number = 0; !written.getAsInteger(16, number)) {
      target.number = number;
      target.may_be_offset = !prefixed && annotation.empty();
    }
    if (!annotation.empty() || !target.number)
      target.symbol = split_offset(annotation.empty() ? written : annotation);
    if (apple_ && target.symbol.name.starts_with('_')) target.symbol.name.remove_prefix(1);
  }

  ListedCode code_;
  const AssemblySyntax& syntax_;
  std::size_t count_ = 0;
  unsigned attachable_line_ = 0;  ///< where a relocation would be the latest item's
  bool skipped_zeros_ = false;
  std::int64_t addend_ = 0;
  bool apple_ = false;
};

}  // namespace

ListedCode read_listed_code(std::string_view text, const std::string& file, const Target& target) {
  return ListingReader(file, target).read(text);
}

}  // namespace portent
