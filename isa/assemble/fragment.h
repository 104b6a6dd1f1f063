// Lets a piece that was cut out of a larger file assemble. An assembler leaves a call or a long branch to the
// linker, but needs the place of a literal, a short branch's target, and both ends of a difference.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "isa/arch/syntax.h"

namespace portent {

struct DefinedLabels {
  /// `position` counts the statements before a reference such as "1b".
  bool has(std::string_view name, std::size_t position) const;

  std::set<std::string, std::less<>> names;  ///< with those of constants and register aliases
  /// For each number, the statements before its first definition and before its last.
  std::map<std::string, std::pair<std::size_t, std::size_t>, std::less<>> numeric;
};

struct OutsideSymbol {
  std::string name;
  std::int64_t addend = 0;
};

class FragmentMender {
 public:
  /// `private_prefix` starts the names that the object format cannot leave undefined; it may be empty.
  FragmentMender(const DefinedLabels& labels, const AssemblySyntax& syntax, std::string_view private_prefix)
      : labels_(labels), syntax_(syntax), private_prefix_(private_prefix) {}

  /// Returns the symbol that the instruction no longer names, if it was its address.
  std::optional<OutsideSymbol> mend_instruction(Statement& statement, std::size_t position);

  bool uses_outside_symbol(std::string_view operand, std::size_t position) const;

 private:
  const DefinedLabels& labels_;
  const AssemblySyntax& syntax_;
  std::string_view private_prefix_;
  std::map<std::string, std::size_t> displacements_;
};

}  // namespace portent
