#include "isa/text/compiler_text.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <map>
#include <utility>
#include <vector>

#include "isa/arch/architecture.h"
#include "isa/arch/names.h"
#include "isa/arch/syntax.h"
#include "isa/decode/machine.h"

namespace portent {
namespace {

using llvm::StringRef;

/// A demangled name may hold the target's comment character, but never after a blank.
StringRef code_of(StringRef line, StringRef comment) {
  std::size_t end = std::min(line.find("//"), line.find("/*"));
  for (std::size_t at = line.find(comment); at < end; at = line.find(comment, at + 1)) {
    if (at == 0 || llvm::isSpace(line[at - 1])) end = at;
  }
  return line.take_front(end);
}

/// No expression has one of these.
bool is_qualified(StringRef text) {
  const StringRef sign = text.split("operator").second;
  return text.contains("::") || text.contains(" for ") || text.contains(" thunk to ") ||
         text.contains("[abi:") ||
         (!sign.empty() && !llvm::isAlnum(sign[0]) && sign[0] != '_' && sign.contains('('));
}

/// "f(int)" or "v<int>", and not z's "table(%r13)" or Arm's "f(PLT)".
bool has_parameters(StringRef text) {
  const std::size_t open = text.find_first_of("(<");
  if (open == StringRef::npos || open == 0 || llvm::isDigit(text[0]) || text[0] == '.') return false;
  const StringRef inside = text.substr(open + 1);
  return (llvm::isAlnum(text[open - 1]) || text[open - 1] == '_') && !inside.empty() &&
         !llvm::isDigit(inside[0]) && inside[0] != '%' && inside[0] != '<' &&
         !is_any(inside.upper(), "PLT) GOT*) TARGET?) TLS*) TPOFF) PREL31)");
}

bool is_demangled(StringRef text) { return is_qualified(text) || has_parameters(text); }

class NameQuoter {
 public:
  NameQuoter(const Target& target, std::string_view triple)
      : syntax_(info_of(target).assembly.syntax),
        comment_(machine_for(target, triple).syntax->getCommentString()) {}

  std::string edit(StringRef line) {
    const StringRef code = code_of(line, comment_).trim();
    if (code.ends_with(":")) {
      const StringRef name = code.drop_back();
      const bool quoted = name.starts_with("\"");
      if (!is_demangled(name)) return line.str();
      // A constructor's variants, and static functions of several files, demangle alike.
      const unsigned copy = definitions_[name.trim('"').str()]++;
      if (quoted && copy == 0) return line.str();
      return fmt::format("\"{}{}\":", name.trim('"').str(),
                         copy == 0 ? "" : fmt::format(" [clone {}]", copy));
    }
    if (code.contains('"') && !code.starts_with(".section")) return line.str();
    if (code.find_first_of("(<") == StringRef::npos && !is_qualified(code)) return line.str();
    const auto [word, rest] = llvm::getToken(code);
    const std::optional<std::string> edited = word.starts_with(".") ? edit_directive(word, rest.trim())
                                              : code.contains(" = ") && is_demangled(code)
                                                  ? std::string()
                                                  : edit_instruction(word, rest.trim());
    return edited ? *edited + std::string(code.end(), line.end()) : line.str();
  }

 private:
  /// Only a function's declaration and the kind of a section bear on timing.
  static std::optional<std::string> edit_directive(StringRef name, StringRef operands) {
    if (name == ".section") {
      if (!is_qualified(operands) && !operands.contains('(')) return std::nullopt;
      return operands.ltrim('"').starts_with(".text") ? ".text" : ".data";
    }
    const StringRef symbol = name == ".type" ? operands.rsplit(',').first : operands.rtrim(';');
    const bool declares = is_any(name, ".type .globl .global .weak .def");
    const StringRef value = is_any(name, ".size .set") ? symbol.split(", ").first.rsplit(',').second : "";
    if (!is_demangled(symbol) && !is_demangled(value)) return std::nullopt;
    if (declares)
      return fmt::format("{} \"{}\"{}", name.str(), symbol.str(), operands.substr(symbol.size()).str());
    return is_any(name, ".word .long .quad .xword") ? name.str() + " 0" : "";
  }

  /// A symbol is always the last operand, or the last part of one.
  std::optional<std::string> edit_instruction(StringRef mnemonic, StringRef operands) const {
    StringRef name = operands;
    while (name.contains(',') && name.split(',').first.find_first_of("(<:") == StringRef::npos)
      name = name.split(',').second.ltrim();
    const bool in_brackets = operands.drop_back(name.size()).contains('[');
    const StringRef operand = name;
    name = name.ltrim("#=");
    if (name.starts_with(":")) name = name.drop_front().split(':').second;
    if (in_brackets) name.consume_back("]");
    for (llvm::SmallVector<StringRef, 2> match; suffix_.match(name, &match);)
      name = name.drop_back(match[0].size());

    const bool takes_symbol =
        operand.ltrim('#').starts_with(":") || operand.starts_with("=") || operand.contains('@') ||
        syntax_.address_use({mnemonic, operands}) != AddressUse::none ||
        syntax_.address_use({mnemonic, std::string(operands.begin(), operand.begin()) + "f"}) !=
            AddressUse::none;
    if (!is_qualified(name) && !(takes_symbol && has_parameters(name))) return std::nullopt;
    return fmt::format("{} {}\"{}\"{}", mnemonic.str(), std::string(operands.begin(), name.begin()),
                       name.str(), std::string(name.end(), operands.end()));
  }

  const AssemblySyntax& syntax_;
  StringRef comment_;
  llvm::Regex suffix_{R"(([-+][0-9]+|@[A-Za-z]+|\((PLT|GOT[A-Z_]*)\))$)"};
  std::map<std::string, unsigned> definitions_;
};

enum class LineKind : std::uint8_t { blank, label, data, other };

LineKind kind_of_line(StringRef code) {
  if (code.empty()) return LineKind::blank;
  if (code.ends_with(":")) return LineKind::label;
  const bool is_data = code[0] == '.' && is_any(llvm::getToken(code).first,
                                                ".?byte .byte .short .?word .word .long .quad .string .asci? "
                                                ".zero .space .float .double .base64 .?leb128");
  if (is_data) return LineKind::data;
  return code.starts_with(".set") || code.contains(" = ") ? LineKind::blank : LineKind::other;
}

bool is_filtered(StringRef text, StringRef comment) {
  bool has_data = false;
  bool from_compiler = false;
  StringRef previous;
  for (const StringRef line : llvm::split(text, '\n')) {
    const StringRef word = line.ltrim(' ').ltrim('\t').take_until(llvm::isSpace);
    if (std::exchange(previous, word) == word || (!word.starts_with(".") && !line.contains(':'))) continue;
    const StringRef code = code_of(line, comment).trim();
    if (is_any(code, ".text* .section* .data .*align* .macro* .rep* .irp* .if*")) return false;
    has_data |= kind_of_line(code) == LineKind::data;
    from_compiler |= is_any(code, ".L*: LBB*: *)*:");
  }
  return has_data && from_compiler;
}

}  // namespace

std::string_view without_comment(std::string_view line, const Target& target, std::string_view triple) {
  return code_of(line, machine_for(target, triple).syntax->getCommentString());
}

std::string with_quoted_names(std::string_view text, const Target& target, std::string_view triple,
                              DemangledDirectives directives) {
  NameQuoter quoter(target, triple);
  std::string edited;
  for (const StringRef line : llvm::split(text, '\n')) {
    const bool kept =
        directives == DemangledDirectives::keep && (line.ltrim().starts_with(".") || line.contains(" = "));
    edited += (kept ? line.str() : quoter.edit(line)) + "\n";
  }
  return edited;
}

std::optional<std::string> with_data_set_apart(std::string_view text, const Target& target,
                                               std::string_view triple) {
  const StringRef comment = machine_for(target, triple).syntax->getCommentString();
  if (!is_filtered(text, comment)) return std::nullopt;
  std::vector<std::string> lines;
  std::vector<LineKind> kinds;
  for (const StringRef line : llvm::split(text, '\n')) {
    lines.push_back(line.str());
    kinds.push_back(kind_of_line(code_of(line, comment).trim()));
  }
  const auto past = [&](std::size_t at, LineKind kind) {
    while (at < kinds.size() && (kinds[at] == kind || kinds[at] == LineKind::blank)) ++at;
    return at;
  };
  const bool keeps_data = info_of(target).assembly.syntax.pools_in_code;
  for (std::size_t first = 0; first < lines.size();) {
    const std::size_t data = past(first, LineKind::label);
    const std::size_t end = past(data, LineKind::data);
    // Data that an instruction follows with no label between is part of the code.
    const bool labelled = llvm::is_contained(std::span(kinds).subspan(first, data - first), LineKind::label);
    const bool may_be_code =
        !labelled && data < end &&
        (contains(lines[data], ",") || is_any(llvm::getToken(lines[data]).first, ".short .word .long"));
    const bool stands_apart =
        !may_be_code && end > data && (end == lines.size() || kinds[end] == LineKind::label);
    if (stands_apart && keeps_data) {
      const bool is_branch_table = first > 0 && is_any(llvm::getToken(lines[first - 1]).first, "tbb* tbh*");
      if (!is_branch_table) lines[first].insert(0, ".p2align 2; ");
      if (end < lines.size()) lines[end].insert(0, ".p2align 1; ");
    }
    for (std::size_t at = first; stands_apart && !keeps_data && at < end; ++at) {
      if (kinds[at] != LineKind::blank) lines[at].clear();
    }
    first = std::max(end, first + 1);
  }
  return llvm::join(lines, "\n");
}

std::string_view platform_shown_by(std::string_view text, const Target& target) {
  const AssemblySyntax& syntax = info_of(target).assembly.syntax;
  const auto shows = [&](std::initializer_list<StringRef> signs) {
    return llvm::any_of(signs, [&](StringRef sign) { return StringRef(text).contains(sign); });
  };
  if (syntax.apple_triple.empty()) return "";
  if (shows({".endef", ".seh_", ":secrel", "@feat.00", ",\"xr\"", ",\"dr\""})) return syntax.windows_triple;
  const bool apple = shows({"@PAGE",
                            "@GOTPAGE",
                            "@TLVPPAGE",
                            "@page",
                            "__TEXT",
                            "__DATA",
                            ".build_version",
                            "_version_min",
                            ".subsections_via_symbols",
                            ".private_extern",
                            "\nLBB",
                            " LBB",
                            "\tLBB",
                            "; %bb.",
                            "; =",
                            "; @",
                            "; -- ",
                            "; kill:",
                            "-byte Folded ",
                            "-byte Spill",
                            "-byte Reload",
                            "; LLVM-MCA-",
                            "; OSACA-"}) ||
                     text.starts_with("LBB") ||
                     llvm::Regex("[a-z0-9]\\.(8b|16b|4h|8h|2s|4s|2d)[ \t]+[{a-z]").match(text);
  return apple ? syntax.apple_triple : "";
}

}  // namespace portent
