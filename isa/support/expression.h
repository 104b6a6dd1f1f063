#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/support/error.h"

namespace portent {

/// Integer arithmetic as users write it in descriptions and workloads: numbers, names, calls `f(a, b)`,
/// `+ - * / % << >> & |`, comparisons, `and or not`, `min`, `max` and `if(condition, a, b)`.
/// Comparisons bind less tightly than `&` and `|`. Overflow and division by zero are errors.
class Expression {
 public:
  /// The value of a name (no arguments) or of a call.
  using Names = std::function<std::int64_t(const std::string& name, std::span<const std::int64_t> arguments)>;

  struct Reference {
    std::string name;
    std::size_t arguments = 0;
  };

  explicit Expression(std::int64_t constant = 0);
  Expression(std::string_view text, SourceLocation location);

  std::int64_t evaluate(const Names& names) const;

  /// Every name and call that evaluate() may ask for.
  std::vector<Reference> references() const;

  const std::string& text() const { return text_; }
  const SourceLocation& location() const { return location_; }

 private:
  class Parser;
  struct Node {
    std::string name;  ///< an operator, a function or a variable; empty for a number
    std::int64_t value = 0;
    std::vector<Node> arguments;
  };

  std::int64_t evaluate(const Node& node, const Names& names) const;

  std::string text_;
  SourceLocation location_;
  Node root_;
};

}  // namespace portent
