#include "isa/support/expression.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/CheckedArithmetic.h>

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <utility>

namespace portent {
namespace {

/// Bounds the depth of the tree, and so of every recursion over it.
constexpr std::size_t max_terms = 400;

struct BinaryOperator {
  std::string_view spelling;
  int precedence;
};

constexpr int not_precedence = 3;
constexpr int sign_precedence = 10;

// A spelling comes before any that it starts with.
constexpr auto binary_operators = std::to_array<BinaryOperator>({{"or", 1},
                                                                 {"and", 2},
                                                                 {"<<", 7},
                                                                 {">>", 7},
                                                                 {"==", 4},
                                                                 {"!=", 4},
                                                                 {"<=", 4},
                                                                 {">=", 4},
                                                                 {"<", 4},
                                                                 {">", 4},
                                                                 {"|", 5},
                                                                 {"&", 6},
                                                                 {"+", 8},
                                                                 {"-", 8},
                                                                 {"*", 9},
                                                                 {"/", 9},
                                                                 {"%", 9}});

bool is_name_character(char character) { return llvm::isAlnum(character) || character == '_'; }

bool is_built_in(std::string_view name) {
  return name == "min" || name == "max" || name == "if" || name == "not" ||
         std::ranges::count(binary_operators, name, &BinaryOperator::spelling) > 0;
}

/// Nothing where the result is undefined or does not fit.
std::optional<std::int64_t> apply(std::string_view name, std::int64_t left, std::int64_t right) {
  if (name == "+") return llvm::checkedAdd(left, right);
  if (name == "-") return llvm::checkedSub(left, right);
  if (name == "*") return llvm::checkedMul(left, right);
  if (name == "/" || name == "%") {
    if (right == 0 || (right == -1 && left == std::numeric_limits<std::int64_t>::min())) return std::nullopt;
    return name == "/" ? left / right : left % right;
  }
  if (name == "<<" || name == ">>") {
    if (right < 0 || right > 62) return std::nullopt;
    return name == "<<" ? llvm::checkedMul(left, std::int64_t{1} << right) : left >> right;
  }
  if (name == "&") return left & right;
  if (name == "|") return left | right;
  if (name == "min") return std::min(left, right);
  if (name == "max") return std::max(left, right);
  if (name == "==") return left == right;
  if (name == "!=") return left != right;
  if (name == "<") return left < right;
  if (name == "<=") return left <= right;
  return name == ">" ? left > right : left >= right;
}

}  // namespace

class Expression::Parser {
 public:
  explicit Parser(const Expression& owner) : owner_(owner), rest_(owner.text_) {}

  Node parse() {
    Node root = binary(0);
    if (!rest_.ltrim().empty()) fail("an operator");
    return root;
  }

 private:
  Node binary(int above) {
    Node left = term();
    while (const BinaryOperator* next = take_operator(above)) {
      left = call(next->spelling, std::move(left), binary(next->precedence));
    }
    return left;
  }

  const BinaryOperator* take_operator(int above) {
    const auto* next = std::ranges::find_if(binary_operators,
                                            [&](const auto& candidate) { return comes(candidate.spelling); });
    return next != binary_operators.end() && next->precedence > above && take(next->spelling) ? next
                                                                                              : nullptr;
  }

  Node term() {
    if (++terms_ > max_terms) {
      throw Error(owner_.location_, fmt::format("a formula may have at most {} terms", max_terms));
    }
    if (take("not")) return call("not", binary(not_precedence));
    if (take("-")) return call("-", Node{}, binary(sign_precedence));
    if (take("+")) return binary(sign_precedence);
    if (take("(")) {
      Node inner = binary(0);
      if (!take(")")) fail("')'");
      return inner;
    }
    const llvm::StringRef word = rest_.take_while(is_name_character);
    if (word.empty() || word == "and" || word == "or") fail("a number or a name");
    return llvm::isDigit(word.front()) ? number(word) : reference(word);
  }

  Node number(llvm::StringRef word) {
    Node node;
    const bool decimal = llvm::all_of(word, llvm::isDigit);  // so that 010 is ten
    if (word.getAsInteger(decimal ? 10 : 0, node.value)) fail("a whole number of at most 63 bits");
    rest_ = rest_.drop_front(word.size());
    return node;
  }

  Node reference(llvm::StringRef word) {
    Node node{word.str()};
    rest_ = rest_.drop_front(word.size());
    if (take("(")) {
      do {
        node.arguments.push_back(binary(0));
      } while (take(","));
      if (!take(")")) fail("')'");
    }
    const std::size_t arity = word == "if" ? 3 : 2;
    if (is_built_in(node.name) && node.arguments.size() != arity) {
      fail(fmt::format("{} arguments for {}", arity, node.name));
    }
    return node;
  }

  template <typename... Arguments>
  static Node call(std::string_view name, Arguments... arguments) {
    Node node{std::string(name)};
    (node.arguments.push_back(std::move(arguments)), ...);
    return node;
  }

  bool comes(std::string_view token) {
    rest_ = rest_.ltrim();
    return is_name_character(token.front()) ? rest_.take_while(is_name_character) == llvm::StringRef(token)
                                            : rest_.starts_with(token);
  }

  bool take(std::string_view token) { return comes(token) && rest_.consume_front(token); }

  [[noreturn]] void fail(std::string_view expected) const {
    const std::string place = rest_.empty() ? "its end" : "'" + rest_.take_front(20).str() + "'";
    throw Error(owner_.location_,
                fmt::format("cannot read '{:.80}': expected {} at {}", owner_.text_, expected, place));
  }

  const Expression& owner_;
  llvm::StringRef rest_;
  std::size_t terms_ = 0;
};

Expression::Expression(std::int64_t constant) : text_(std::to_string(constant)), root_{"", constant} {}

Expression::Expression(std::string_view text, SourceLocation location)
    : text_(text), location_(std::move(location)), root_(Parser(*this).parse()) {}

std::int64_t Expression::evaluate(const Names& names) const { return evaluate(root_, names); }

std::int64_t Expression::evaluate(const Node& node, const Names& names) const {
  if (node.name.empty()) return node.value;
  const auto argument = [&](std::size_t index) { return evaluate(node.arguments[index], names); };
  if (node.name == "not") return argument(0) == 0;
  if (node.name == "and") return argument(0) != 0 && argument(1) != 0;
  if (node.name == "or") return argument(0) != 0 || argument(1) != 0;
  if (node.name == "if") return argument(argument(0) != 0 ? 1 : 2);

  std::vector<std::int64_t> values(node.arguments.size());
  for (std::size_t index = 0; index < values.size(); ++index) values[index] = argument(index);
  if (!is_built_in(node.name)) return names(node.name, values);
  if (const auto value = apply(node.name, values[0], values[1])) return *value;
  throw Error(location_, fmt::format("'{}' overflows or divides by zero, at {} {} {}", text_, values[0],
                                     node.name, values[1]));
}

std::vector<Expression::Reference> Expression::references() const {
  std::vector<Reference> found;
  const auto visit = [&](const auto& self, const Node& node) -> void {
    if (!node.name.empty() && !is_built_in(node.name)) found.push_back({node.name, node.arguments.size()});
    for (const Node& argument : node.arguments) self(self, argument);
  };
  visit(visit, root_);
  return found;
}

}  // namespace portent
