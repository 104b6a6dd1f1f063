#include "isa/program/function_names.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <vector>

#include "isa/arch/names.h"

namespace portent {
namespace {

/// Drops the parameters and what follows them, and any return type.
std::string name_in_signature(const std::string& signature) {
  const llvm::StringRef text = llvm::StringRef(signature).split(" [clone").first.split(" (.").first;
  std::size_t end = text.rfind(')');
  if (end == llvm::StringRef::npos || text.substr(end).contains("::")) return signature;
  for (int depth = 0; end > 0; --end) {
    depth += text[end] == ')' ? 1 : text[end] == '(' ? -1 : 0;
    if (depth == 0) break;
  }
  std::size_t start = std::min(text.rfind("operator"), end);
  for (int depth = 0; start > 0 && (depth != 0 || text[start - 1] != ' '); --start)
    depth += llvm::is_contained({')', '>', '}'}, text[start - 1]) -
             llvm::is_contained({'(', '<', '{'}, text[start - 1]);
  return start < end ? text.slice(start, end).str() : signature;
}

}  // namespace

bool is_local_label(std::string_view name) {
  const llvm::StringRef number = llvm::StringRef(name).drop_front(name.starts_with('L') ? 1 : 0);
  return (!number.empty() && llvm::isDigit(number[0])) ||
         is_any(name, ".L* $* LBB* LJTI* LCPI* lCPI* Ltmp* Lloh* Lfunc* Lexception* L_* l_.* l__*");
}

std::string allowing_underscore(const std::string& typed, std::span<const std::string> symbols) {
  const std::string other = typed.starts_with('_') ? typed.substr(1) : "_" + typed;
  const auto is_named = [&](const std::string& name) {
    return std::ranges::any_of(
        symbols, [&](const std::string& symbol) { return symbol == name || source_name(symbol) == name; });
  };
  return std::ranges::count(symbols, other) != 0 && !is_named(typed) ? other : typed;
}

std::string source_name(const std::string& symbol) {
  if (symbol.starts_with('?')) return name_in_signature(llvm::demangle(symbol));
  if (symbol.find('(') != std::string::npos) return name_in_signature(symbol);
  if (symbol.starts_with("__Z")) return source_name(symbol.substr(1));
  llvm::ItaniumPartialDemangler demangler;
  if (!symbol.starts_with("_Z") || demangler.partialDemangle(symbol.c_str()) || !demangler.isFunction()) {
    return symbol;
  }
  std::size_t size = 0;
  const std::unique_ptr<char, decltype(&std::free)> name(demangler.getFunctionName(nullptr, &size),
                                                         std::free);
  return name.get();
}

std::optional<std::string> match_function(const std::string& typed, std::span<const std::string> symbols,
                                          const SourceLocation& where) {
  if (std::ranges::find(symbols, typed) != symbols.end()) return typed;
  // A template's bare name counts only where nothing else has it.
  for (const bool bare : {false, true}) {
    std::optional<std::string> found;
    for (const std::string& symbol : symbols) {
      std::string name = source_name(symbol);
      if (bare && name.ends_with('>')) name.resize(std::min(name.find('<'), name.size()));
      if (name != typed && !name.ends_with("::" + typed) && llvm::demangle(symbol) != typed) continue;
      if (found && llvm::demangle(*found) != llvm::demangle(symbol)) {
        throw Error(where, fmt::format("'{}' is overloaded; write '{}' or '{}'", typed,
                                       llvm::demangle(*found), llvm::demangle(symbol)));
      }
      if (!found) found = symbol;
    }
    if (found) return found;
  }
  return std::nullopt;
}

std::string resolve_function(const std::string& typed, std::span<const std::string> symbols,
                             const SourceLocation& where) {
  if (const std::optional<std::string> symbol = match_function(typed, symbols, where)) return *symbol;
  std::vector<std::string> names(symbols.size());
  std::ranges::transform(symbols, names.begin(), source_name);
  throw Error(where, fmt::format("no function is named '{}'{}", typed, did_you_mean(typed, names)));
}

}  // namespace portent
