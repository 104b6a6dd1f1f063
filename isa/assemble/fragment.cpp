#include "isa/assemble/fragment.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>

#include "isa/program/function_names.h"

namespace portent {
namespace {

bool is_symbol_letter(char letter) {
  return llvm::isAlnum(letter) || llvm::is_contained({'_', '.', '$'}, letter);
}

bool is_numeric_reference(llvm::StringRef word) {
  return word.size() > 1 && (word.back() == 'b' || word.back() == 'f') &&
         llvm::all_of(word.drop_back(), llvm::isDigit);
}

/// The names in an operand, but for z's registers and the specifiers of relocations.
llvm::SmallVector<llvm::StringRef, 2> symbols_in(llvm::StringRef operand) {
  llvm::SmallVector<llvm::StringRef, 2> symbols;
  for (char before = ' '; !operand.empty();) {
    const bool quoted = operand.consume_front("\"");
    const llvm::StringRef word = quoted ? operand.split('"').first : operand.take_while(is_symbol_letter);
    operand = operand.substr(std::max<std::size_t>(word.size() + (quoted ? 1 : 0), 1));
    if (word.empty()) {
      before = operand.data()[-1];
      continue;
    }
    const bool is_name = quoted || (llvm::isDigit(word[0]) ? is_numeric_reference(word) : word != ".");
    if (is_name && before != '%' && before != '@' && !operand.starts_with(":")) symbols.push_back(word);
  }
  return symbols;
}

}  // namespace

bool DefinedLabels::has(std::string_view name, std::size_t position) const {
  if (!is_numeric_reference(name)) return names.contains(name);
  const auto found = numeric.find(name.substr(0, name.size() - 1));
  return found != numeric.end() &&
         (name.back() == 'b' ? found->second.first <= position : found->second.second > position);
}

bool FragmentMender::uses_outside_symbol(std::string_view operand, std::size_t position) const {
  return !llvm::all_of(symbols_in(operand),
                       [&](llvm::StringRef name) { return labels_.has(name, position); });
}

std::optional<OutsideSymbol> FragmentMender::mend_instruction(Statement& statement, std::size_t position) {
  if (syntax_.address_use(statement) != AddressUse::none) {
    const llvm::StringRef operand = statement.operands.back();
    auto symbols = symbols_in(operand);
    // A disassembler's line, with the address of its target.
    const llvm::StringRef digits = operand.substr(operand.starts_with("0x") ? 2 : 0);
    if (symbols.empty() && digits.size() > 2 && llvm::all_of(digits, llvm::isHexDigit))
      symbols.push_back(operand);
    if (symbols.empty() || labels_.has(symbols[0], position)) return std::nullopt;
    OutsideSymbol outside{symbols[0].str(), literal_value(operand.rsplit('+').second).value_or(0)};
    syntax_.stand_in(statement, !is_local_label(outside.name));
    return outside;
  }
  for (std::string& operand : statement.operands) {
    const auto symbols = symbols_in(operand);
    const bool is_list = operand.starts_with('[') || operand.starts_with('{');
    if (symbols.size() > 1 && !is_list && operand.find('-') != std::string::npos &&
        uses_outside_symbol(operand, position)) {
      // Each literal keeps a place of its own.
      const std::size_t number = displacements_.emplace(operand, displacements_.size()).first->second;
      operand.replace(0, operand.rfind("(%"), std::to_string(number % 256 * 16));
      continue;
    }
    for (const llvm::StringRef name : llvm::reverse(symbols)) {
      if (private_prefix_.empty() || !name.starts_with(private_prefix_) || !is_local_label(name) ||
          labels_.has(name, position))
        continue;
      operand.insert(name.data() - operand.data(), "l");
      break;
    }
  }
  return std::nullopt;
}

}  // namespace portent
