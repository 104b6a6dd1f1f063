#include "isa/text/listing_line.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "isa/arch/names.h"
#include "isa/assemble/assembly.h"

namespace portent {
namespace {

using llvm::StringRef;
using PartKind = ListingLineParts::Kind;

bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }
StringRef skip_blanks(StringRef text) { return text.drop_while(is_blank); }
bool at_word_end(StringRef rest) { return rest.empty() || is_blank(rest[0]); }

/// In characters, of which a tab is one.
unsigned column_of(StringRef line, StringRef rest) {
  return std::count_if(line.begin(), rest.begin(), [](char byte) { return (byte & 0xc0) != 0x80; });
}

/// The length of "<...>" at the start, with whatever brackets a C++ name nests in it; or 0.
std::size_t bracketed_length(StringRef text) {
  if (!text.starts_with("<")) return 0;
  for (std::size_t at = text.find('>'); at != StringRef::npos; at = text.find('>', at + 1)) {
    StringRef rest = text.substr(at + 1);
    const bool closed = rest.consume_front(":");
    const StringRef inside = text.take_front(at + 1);
    if (at_word_end(rest) && (closed || inside.count('<') == inside.count('>') ||
                              (inside.contains("operator") && inside.contains(')'))))
      return at + 1;
  }
  return 0;
}

bool is_mnemonic(StringRef word) {
  return !word.empty() && llvm::isAlpha(word[0]) &&
         llvm::all_of(word, [](char letter) { return llvm::isAlnum(letter) || letter == '.'; });
}

bool has_instruction_form(StringRef text) {
  const StringRef mnemonic = text.take_until(is_blank);
  const StringRef operands = skip_blanks(text.substr(mnemonic.size()));
  if (mnemonic.starts_with(".")) return is_any(mnemonic, ".word .short .byte .long .inst* .insn");
  if (!is_mnemonic(mnemonic) || text.ends_with(",") || text.ends_with("{") || text.ends_with(":"))
    return false;
  const auto is_foreign = [](char letter) {
    return letter == ';' || letter == '=' || letter == '"' || letter == '\'';
  };
  if (llvm::any_of(operands, is_foreign)) return false;
  const StringRef first = operands.take_while(llvm::isAlnum);
  const StringRef after = operands.substr(first.size());
  const bool is_prose = !first.empty() && after.size() > 1 && after[0] == ' ' && llvm::isAlnum(after[1]);
  return !is_prose &&
         !llvm::is_contained({"else", "do", "if", "for", "while", "switch", "return", "try"}, mnemonic);
}

class LineSplitter {
 public:
  LineSplitter(StringRef line, bool counts) : line_(line), rest_(skip_blanks(line)), counts_(counts) {
    // perf's scroll bar, and the variables that llvm-objdump draws.
    for (rest_ = rest_.rtrim(" \t"); starts_with_drawing(rest_.take_back(3));)
      rest_ = rest_.drop_back(3).rtrim(" \t");
  }

  ListingLineParts split() {
    if (take_marker()) return parts_;
    take_samples();
    if (rest_.empty() || take_title()) return parts_;
    if (take("=>") || take("->")) parts_.ruled = true;
    take_address();
    if (parts_.kind == PartKind::symbol) return parts_;
    if (is_relocation(rest_)) {
      parts_.kind = PartKind::relocation;
      parts_.relocation = rest_;
      return parts_;
    }
    take_arrows();
    take_bytes();
    take_text();
    return parts_;
  }

 private:
  void advance(std::size_t count) { rest_ = skip_blanks(rest_.substr(count)); }

  bool take(StringRef word) {
    if (!rest_.starts_with(word)) return false;
    advance(word.size());
    return true;
  }

  static bool is_relocation(StringRef text) {
    return text.starts_with("R_AARCH64_") || text.starts_with("R_ARM_") || text.starts_with("R_390_") ||
           text.starts_with("ARM64_RELOC_") || text.starts_with("IMAGE_REL_");
  }

  bool take_marker() {
    if (rest_.empty() || !llvm::is_contained({'#', '@', ';', '/'}, rest_[0])) return false;
    StringRef comment = rest_.ltrim("#@;/* \t");
    comment.consume_back("*/");
    if (!parse_marker(comment)) return false;
    parts_.kind = PartKind::marker;
    parts_.comment = comment;
    return true;
  }

  /// A count of samples or of jumps, or a line's number; but not an address or an instruction's bytes.
  bool take_count() {
    const std::size_t digits = rest_.take_while(llvm::isDigit).size();
    const StringRef after = rest_.substr(digits);
    const StringRef next = skip_blanks(after);
    const bool before_rule =
        !parts_.ruled && (next.starts_with("│") || (next.starts_with(":") && next.size() < after.size()));
    const bool spaced =
        !after.take_front(after.size() - next.size()).contains('\t') &&
        (after.starts_with("  ") || after.empty() || (after.starts_with(" ") && digits != 2 && digits < 5));
    const bool may_be_bytes = (digits == 4 || digits == 8) && !counts_;
    if (digits == 0 || !(before_rule || (spaced && !may_be_bytes))) return false;
    advance(digits);
    return true;
  }

  /// perf's columns: for each event a share or a count, then perhaps the cycles of a block, then a rule.
  void take_samples() {
    if (rest_.starts_with("Percent") || rest_.starts_with("Samples ") || rest_.starts_with("Period")) {
      const StringRef after = rest_.drop_while(llvm::isAlpha);
      if (at_word_end(after) || starts_with_drawing(after)) {
        parts_.heads_counts = !rest_.starts_with("Percent");
        advance(rest_.size() - after.size());
      }
    }
    while (!rest_.empty() && llvm::isDigit(rest_[0])) {
      const StringRef number = rest_.take_while([](char letter) {
        return llvm::isDigit(letter) || llvm::is_contained({'.', ',', '%', '(', '/', ')'}, letter);
      });
      const StringRef after = rest_.substr(number.size());
      const StringRef share = number.rtrim('%');
      const bool is_share = share.size() >= 4 && llvm::is_contained({'.', ','}, share[share.size() - 3]);
      if ((is_share || number.ends_with(")")) && (at_word_end(after) || starts_with_drawing(after))) {
        parts_.sampled = true;
        advance(number.size());
      } else if (!take_count()) {
        break;
      }
    }
    parts_.ruled = take("│") || take("|") || (at_word_end(rest_.substr(1)) && take(":"));
    if (parts_.ruled) take_count();
  }

  bool take_title() {
    const auto heading = [&](PartKind kind, StringRef name) {
      parts_.kind = kind;
      parts_.name = name;
      return true;
    };
    StringRef text = rest_;
    if (text[0] == 'D' && text.consume_front("Disassembly of section "))
      return heading(PartKind::section, text.rtrim(':'));
    if (text[0] == 'D' && text.consume_front("Dump of assembler code for function "))
      return heading(PartKind::function, text.drop_back());
    if (text.starts_with("Dump of assembler code from ")) return heading(PartKind::function, "");
    if (text.ends_with(") section") && text.contains("(__TEXT,")) return heading(PartKind::section, "__TEXT");
    if (text.ends_with("]") && text.contains("[Percent: ") && !text.starts_with("Samples:"))
      return heading(PartKind::function, text.split("  ").first);
    const auto [before, format] = text.rsplit(':');
    if (skip_blanks(format).starts_with("file format ")) return heading(PartKind::file, format);
    return false;
  }

  /// "4007a0:", "0x4007a0 <+32>:", "0000000000400780 <total>:", and objdump's --prefix-addresses.
  void take_address() {
    StringRef text = rest_;
    const bool prefixed = text.consume_front("0x");
    const StringRef digits = text.take_while(llvm::isHexDigit);
    text = text.substr(digits.size());
    std::uint64_t address = 0;
    if (!digits.empty() && digits.getAsInteger(16, address)) return;
    const StringRef next = skip_blanks(text);
    const bool unknown = next.starts_with("<unknown>") || next.starts_with("<UNDEFINED>");
    const std::size_t bracketed = at_word_end(text) || digits.empty() ? bracketed_length(next) : 0;
    if (bracketed > 2 && !unknown && (digits.empty() || digits.size() >= 8 || prefixed)) {
      parts_.name = next.slice(1, bracketed - 1);
      text = next.substr(bracketed);
      if (text.ltrim().starts_with("(File Offset")) text = text.split(')').second;
      if (text == ":") parts_.kind = PartKind::symbol;
      parts_.prefixed = true;
    } else if (parts_.ruled && !digits.empty() && starts_with_drawing(text)) {
      // perf draws a jump over the colon.
      parts_.prefixed = true;
    } else if (digits.empty() || (text.starts_with(":") ? text.starts_with("::") : !at_word_end(text))) {
      return;
    } else if (!text.starts_with(":")) {
      // Without a colon, a number as wide as an instruction is its bytes.
      if (!prefixed && (digits.size() < 5 || digits.size() == 8 || llvm::none_of(digits, llvm::isDigit)))
        return;
      parts_.prefixed = true;
    }
    parts_.prefixed |= prefixed;
    if (!digits.empty()) parts_.address = address;
    parts_.address_column = column_of(line_, text);
    text.consume_front(":");
    rest_ = skip_blanks(text);
  }

  /// Those of objdump's --visualize-jumps and of perf.
  void take_arrows() {
    while (!rest_.empty()) {
      if (starts_with_drawing(rest_)) {
        parts_.sampled |= !rest_.starts_with("│");
        advance(3);
      } else if (StringRef("/\\|-+>,'`").contains(rest_[0])
                     ? !rest_.starts_with("//") && !rest_.starts_with("/*")
                     : rest_.starts_with("X ") || rest_.starts_with("^ ")) {
        advance(1);
      } else if (!take("<-") && !((parts_.ruled || parts_.sampled) && take("v "))) {
        return;
      }
    }
  }

  void take_bytes() {
    const std::size_t width = rest_.take_while(llvm::isHexDigit).size();
    if (width != 2 && width != 4 && width != 8) return;
    std::size_t groups = 0;
    for (StringRef text = rest_;
         text.take_while(llvm::isHexDigit).size() == width && at_word_end(text.substr(width));) {
      ++groups;
      if (!text.substr(width).starts_with(" ")) break;
      text = text.substr(width + 1);
    }
    // A mnemonic can be a number too: "fadd", and z's "bc" and "ed".
    const auto last = [&] { return rest_.substr((groups - 1) * (width + 1), width); };
    if (groups != 0 && llvm::all_of(last(), llvm::isAlpha) &&
        (width == 2 ? groups % 2 != 0 : groups == 1 && last().equals_insensitive("fadd")))
      --groups;
    if (groups == 0) return;
    parts_.raw = rest_.take_front(groups * (width + 1) - 1);
    advance(parts_.raw.size());
  }

  /// Where a comment starts. On Arm `#` opens an immediate, and `@` may be inside a name.
  static std::size_t comment_start(StringRef text) {
    for (std::size_t at = 0; at < text.size(); ++at) {
      const char letter = text[at];
      if (letter != '/' && letter != '@' && letter != ';' && letter != '#') continue;
      const StringRef rest = text.substr(at + 1);
      if (letter == '/'
              ? rest.starts_with("/")
              : (at == 0 || is_blank(text[at - 1])) && !rest.empty() && (letter == '@' || is_blank(rest[0])))
        return at;
    }
    return text.size();
  }

  void take_text() {
    StringRef text = rest_.take_front(rest_.find("\xe2\x94"));
    // objdump -w puts a relocation on its instruction's line.
    for (std::size_t at = text.find("R_"); at != StringRef::npos && parts_.relocation.empty();
         at = text.find("R_", at + 1)) {
      if (!is_relocation(text.substr(at))) continue;
      parts_.relocation = text.substr(at);
      text = text.take_front(at).rtrim(" \t");
      if (text.consume_back(":")) text = text.rtrim("0123456789abcdef");
    }
    const std::size_t comment = comment_start(text);
    parts_.comment = text.substr(comment).ltrim("/@;# \t");
    text = text.take_front(std::min(comment, text.find(" (File Offset"))).rtrim(" \t");
    for (std::size_t at = text.find('<', 1); text.ends_with(">") && at != StringRef::npos;
         at = text.find('<', at + 1)) {
      if ((!is_blank(text[at - 1]) && text[at - 1] != ',') || text.substr(at).starts_with("<impl def"))
        continue;
      parts_.annotation = text.slice(at + 1, text.size() - 1);
      text = text.take_front(at).rtrim(" \t");
      break;
    }
    const bool unknown = text == "<unknown>" || (text.empty() && parts_.comment.starts_with("<UNDEFINED>"));
    parts_.text = unknown ? "" : text;
    parts_.text_column = column_of(line_, rest_);
    parts_.tabbed = rest_.drop_until(is_blank).starts_with("\t");
    // The operand of an annotated branch may be the annotation alone.
    parts_.plausible = unknown || has_instruction_form(parts_.annotation.empty() ? text : text.rtrim(','));

    const bool bare = !parts_.address && parts_.raw.empty() && !parts_.sampled && !parts_.ruled;
    if (bare && text.ends_with(":") && parts_.text_column == 0) {
      parts_.kind = PartKind::label;
      parts_.name = text.drop_back();
    } else if (parts_.address && text.empty() && parts_.raw.empty() && !unknown) {
      parts_.kind =
          parts_.prefixed || line_.take_until([](char letter) { return letter == ':'; }).contains(' ')
              ? PartKind::blank
              : PartKind::label;
      parts_.name = line_.split(':').first;
      parts_.address.reset();
    } else if (parts_.address || parts_.sampled ? !text.empty() || !parts_.raw.empty() || unknown
                                                : parts_.plausible) {
      parts_.kind = PartKind::code;
    } else {
      parts_.kind = text.empty() ? PartKind::blank : PartKind::source;
    }
  }

  StringRef line_;
  StringRef rest_;
  bool counts_;
  ListingLineParts parts_;
};

}  // namespace

bool starts_with_drawing(std::string_view text) {
  return text.size() >= 3 && text[0] == '\xe2' &&
         (text[1] == '\x86' || (text[1] >= '\x94' && text[1] <= '\x97'));
}

SymbolOffset split_offset(std::string_view text) {
  const StringRef whole = text;
  const std::size_t sign = whole.find_last_of("+-");
  std::uint64_t offset = 0;
  const bool has_offset = sign != StringRef::npos && !whole.substr(sign + 1).getAsInteger(0, offset);
  const StringRef name = whole.take_front(has_offset ? sign : StringRef::npos);
  return {name.split("@@").first,
          static_cast<std::int64_t>(has_offset && whole[sign] == '-' ? 0 - offset : offset)};
}

bool ListingLineParts::shows_listing() const {
  if (kind != Kind::code)
    return kind != Kind::blank && kind != Kind::source && kind != Kind::label && kind != Kind::marker;
  if (!plausible) return false;
  const StringRef operand = StringRef(text).substr(text.find_last_of(" \t,") + 1);
  const bool has_target =
      !annotation.empty() && (split_offset(annotation).offset != 0 || operand.starts_with("0x") ||
                              llvm::all_of(operand, llvm::isHexDigit) || tabbed);
  return sampled || prefixed || has_target || !raw.empty();
}

ListingLineParts split_listing_line(std::string_view line, bool counts) {
  return LineSplitter(line, counts).split();
}

std::string bytes_of_groups(std::string_view raw, bool big_endian) {
  std::string bytes;
  for (const StringRef group : llvm::split(raw, ' ')) {
    const std::size_t start = bytes.size();
    bytes += llvm::fromHex(group);
    if (!big_endian) std::reverse(bytes.begin() + static_cast<std::ptrdiff_t>(start), bytes.end());
  }
  return bytes;
}

}  // namespace portent
