#include "isa/text/explanation.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

#include <algorithm>

#include "isa/arch/architecture.h"
#include "isa/arch/names.h"
#include "isa/text/compiler_text.h"

namespace portent {
namespace {

std::optional<AssemblyFailure> failure_alone(std::string_view statement, const Target& target) {
  Assembly unused;
  return try_assemble({statement, target}, unused);
}

struct OddCharacter {
  char32_t first;
  char32_t last;
  std::string_view name;
  std::string_view remedy;
};

constexpr OddCharacter odd_characters[] = {
    {0x00a0, 0x00a0, "a no-break space", "replace it with a plain space"},
    {0x202f, 0x202f, "a no-break space", "replace it with a plain space"},
    {0x2000, 0x200a, "a typographic space", "replace it with a plain space"},
    {0x3000, 0x3000, "an ideographic space", "replace it with a plain space"},
    {0x200b, 0x200f, "an invisible zero-width character", "delete it"},
    {0x2060, 0x2060, "an invisible zero-width character", "delete it"},
    {0xfeff, 0xfeff, "an invisible byte-order mark", "delete it"},
    {0x00ad, 0x00ad, "an invisible soft hyphen", "delete it"},
    {0x2018, 0x201b, "a curly (smart) quote", "replace it with '"},
    {0x201c, 0x201f, "a curly (smart) quote", "replace it with \""},
    {0x2010, 0x2015, "a typographic dash", "replace it with -"},
    {0x2212, 0x2212, "a typographic minus sign", "replace it with -"},
    {0x2026, 0x2026, "an ellipsis", "write the code that it stands for"},
    {0x2028, 0x2029, "a Unicode line separator", "replace it with a line end"},
    {0xff01, 0xff5e, "a full-width character", "replace it with the ASCII one"},
    {0x0080, 0x10ffff, "a character outside ASCII", "only comments and strings may hold one"},
};

/// Mistakes that LLVM's message does not name.
std::optional<std::string> explain_form(const std::string& statement, const Target& target) {
  const auto [first, rest] = llvm::getToken(statement);
  if (first.starts_with("```")) return "this is a fence of Markdown's; leave it out";
  if (is_any(first, "AREA EXPORT IMPORT ENDP PRESERVE8") ||
      is_any(llvm::getToken(rest).first, "PROC ENDP DCD DCQ"))
    return fmt::format("'{}' is armasm's syntax, which MSVC and Keil write; give the object, or GNU syntax",
                       statement);
  for (const char mark : {';', '@', '#'}) {
    const std::size_t at = statement.find(std::string{mark, ' '});
    if (at == std::string::npos || failure_alone(statement.substr(0, at), target)) continue;
    const auto rest_fails = failure_alone(statement.substr(at + 1), target);
    if (mark == ';' &&
        (!rest_fails || !is_any(rest_fails->message, "unrecognized* invalid?instruction* unexpected*")))
      continue;
    return fmt::format("'{}' is not valid {} assembly: '{}' does not start a comment here; write //",
                       statement, to_string(target.architecture), mark);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Architecture> other_architecture_of(const std::string& statement, Architecture ours) {
  if (!failure_alone(statement, info_of(ours).fullest)) return std::nullopt;
  for (const Architecture other : all_architectures()) {
    if (other != ours && !failure_alone(statement, info_of(other).fullest)) return other;
  }
  return std::nullopt;
}

std::optional<std::string> explain_odd_character(std::string_view line) {
  unsigned column = 1;
  bool quoted = false;
  for (const auto *at = reinterpret_cast<const llvm::UTF8*>(line.data()), *end = at + line.size(); at != end;
       ++column) {
    const llvm::UTF8 byte = *at;
    llvm::UTF32 code = 0;
    if (llvm::convertUTF8Sequence(&at, end, &code, llvm::strictConversion) != llvm::conversionOK) {
      return fmt::format("column {} holds the byte {:#x}{}, which is not UTF-8; type the line again", column,
                         byte, byte == 0xa0 ? ", Latin-1's no-break space" : "");
    }
    quoted ^= code == '"';
    for (const OddCharacter& odd : odd_characters) {
      if (!quoted && code >= odd.first && code <= odd.last)
        return fmt::format("column {} holds {} (U+{:04X}); {}", column, odd.name, code, odd.remedy);
    }
  }
  return std::nullopt;
}

std::string explain(const AssemblyFailure& failure, const Target& target) {
  std::string statement = llvm::StringRef(failure.statement).trim().take_front(120).str();
  if (statement.empty()) return failure.message;
  std::ranges::replace(statement, '\t', ' ');
  if (auto odd = explain_odd_character(without_comment(failure.statement, target, "")))
    return std::move(*odd);
  if (llvm::StringRef missing = failure.message; missing.consume_front("instruction requires:")) {
    if (!failure_alone(statement, target)) {
      return fmt::format("'{}' needs {}, which an earlier .arch or .cpu turns off; remove that directive",
                         statement, missing.trim().upper());
    }
    return fmt::format("'{}' needs {}, which {} lacks; choose another core with --core", statement,
                       missing.trim().upper(), target.name);
  }
  if (const auto other = other_architecture_of(statement, target.architecture)) {
    return fmt::format("'{}' is {} code, but {} runs {}; choose another core with --core", statement,
                       to_string(*other), target.name, to_string(target.architecture));
  }
  if (auto form = failure_alone(statement, target) ? explain_form(statement, target) : std::nullopt)
    return std::move(*form);
  return fmt::format("'{}' is not valid {} assembly: {}", statement, to_string(target.architecture),
                     failure.message);
}

std::string explain_unread(const std::string& text, const Target& target) {
  if (text.empty()) {
    return "the disassembler did not know this instruction; list it again with its raw bytes, or give "
           "llvm-objdump "
           "--mcpu=" +
           target.cpu;
  }
  const std::optional<AssemblyFailure> failure = failure_alone(text, target);
  return failure
             ? explain(*failure, target)
             : fmt::format("'{}' does not fit the lines around it; list it again with its raw bytes", text);
}

}  // namespace portent
