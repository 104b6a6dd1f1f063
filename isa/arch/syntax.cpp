#include "isa/arch/syntax.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <bit>

namespace portent {

Statement::Statement(std::string_view name, std::string_view operand_text)
    : mnemonic(llvm::StringRef(name).lower()) {
  const llvm::StringRef text = llvm::StringRef(operand_text).trim();
  if (text.empty()) return;
  operands.reserve(4);
  int depth = 0;
  bool quoted = false;
  std::size_t start = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    quoted ^= letter == '"';
    if (quoted) continue;
    depth += letter == '[' || letter == '{' || letter == '(' ? 1 : 0;
    depth -= letter == ']' || letter == '}' || letter == ')' ? 1 : 0;
    if (letter != ',' || depth != 0) continue;
    operands.emplace_back(text.slice(start, at).trim());
    start = at + 1;
  }
  operands.emplace_back(text.substr(start).trim());
}

std::string Statement::operand_text() const { return llvm::join(operands, ", "); }

std::optional<std::int64_t> literal_value(std::string_view operand) {
  llvm::StringRef text = llvm::StringRef(operand).ltrim("# ");
  const bool negative = text.consume_front("-");
  std::uint64_t value = 0;
  if (text.getAsInteger(0, value)) return std::nullopt;
  return static_cast<std::int64_t>(negative ? 0 - value : value);
}

void respell_float(std::string& operand) {
  const std::optional<std::int64_t> value = literal_value(operand);
  if (!value) return;
  if (!llvm::StringRef(operand).contains_insensitive("0x")) {
    operand = fmt::format("#{}.0", *value);
  } else if (const auto bits = static_cast<std::uint64_t>(*value); bits > 0xff) {
    operand =
        fmt::format("#{:.9e}", bits >> 32 != 0 ? std::bit_cast<double>(bits)
                                               : std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  }
}

}  // namespace portent
