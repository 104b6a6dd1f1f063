#include "isa/support/yaml.h"

#include <fmt/format.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace portent {
namespace {

std::string subject(const YamlNode& node) { return node.key.empty() ? "this" : "'" + node.key + "'"; }

[[noreturn]] void fail_expecting(const YamlNode& node, std::string_view expected) {
  const std::string found = node.is_scalar() ? fmt::format("'{:.60}'", node.text)
                            : node.is_list() ? "a list"
                            : node.is_map()  ? "a map"
                                             : "empty";
  node.fail(fmt::format("{} must be {}, not {}", subject(node), expected, found));
}

std::string offer(std::string_view typed, std::initializer_list<std::string_view> names) {
  const std::string nearest = did_you_mean(typed, std::vector<std::string>(names.begin(), names.end()));
  return nearest.empty() ? fmt::format("; use one of {}", fmt::join(names, ", ")) : nearest;
}

}  // namespace

const std::string& YamlNode::as_text() const {
  if (!is_scalar()) fail_expecting(*this, "a single value");
  return text;
}

std::int64_t YamlNode::as_integer(std::int64_t least, std::int64_t most) const {
  llvm::StringRef digits = text;
  digits.consume_front("+");
  const unsigned radix = digits.consume_front_insensitive("0x") ? 16 : 10;
  std::int64_t value = 0;
  if (digits.getAsInteger(radix, value) || value < least || value > most) {
    fail_expecting(*this, fmt::format("a whole number from {} to {}", least, most));
  }
  return value;
}

double YamlNode::as_number() const {
  double value = 0;
  if (text.empty() || !llvm::to_float(text, value) || !std::isfinite(value))
    fail_expecting(*this, "a number");
  return value;
}

bool YamlNode::as_bool() const { return as_choice({"false", "true", "no", "yes", "off", "on"}) % 2 == 1; }

std::span<const YamlNode> YamlNode::as_list() const {
  if (is_list() || kind == Kind::null) return children;
  return {this, 1};
}

std::span<const YamlNode> YamlNode::as_map() const {
  if (!is_map() && kind != Kind::null) fail_expecting(*this, "a map of 'key: value'");
  return children;
}

std::vector<std::string> YamlNode::as_words() const {
  llvm::SmallVector<llvm::StringRef> words;
  for (const YamlNode& item : as_list()) llvm::SplitString(item.as_text(), words);
  return {words.begin(), words.end()};
}

std::size_t YamlNode::as_choice(std::initializer_list<std::string_view> names) const {
  const llvm::StringRef typed = as_text();
  const auto* found = std::ranges::find_if(names, [&](auto name) { return typed.equals_insensitive(name); });
  if (found == names.end())
    fail(fmt::format("{} cannot be '{}'{}", subject(*this), text, offer(text, names)));
  return found - names.begin();
}

const YamlNode* YamlNode::find(std::string_view name) const {
  const auto entries = as_map();
  const auto found = std::ranges::find(entries, name, &YamlNode::key);
  return found == entries.end() ? nullptr : &*found;
}

YamlNode* YamlNode::find(std::string_view name) {
  return const_cast<YamlNode*>(std::as_const(*this).find(name));
}

const YamlNode& YamlNode::at(std::string_view name) const {
  if (const YamlNode* found = find(name)) return *found;
  fail(fmt::format("'{}' is missing{}", name, key.empty() ? "" : " from " + subject(*this)));
}

const YamlNode& YamlNode::or_null(std::string_view name) const {
  static const YamlNode absent;
  const YamlNode* found = find(name);
  return found != nullptr ? *found : absent;
}

std::int64_t YamlNode::integer_or(std::string_view name, std::int64_t absent, std::int64_t least,
                                  std::int64_t most) const {
  const YamlNode* found = find(name);
  return found != nullptr ? found->as_integer(least, most) : absent;
}

bool YamlNode::bool_or(std::string_view name, bool absent) const {
  const YamlNode* found = find(name);
  return found != nullptr ? found->as_bool() : absent;
}

std::string YamlNode::text_or(std::string_view name, std::string_view absent) const {
  const YamlNode* found = find(name);
  return found != nullptr && found->kind != Kind::null ? found->as_text() : std::string(absent);
}

void YamlNode::allow_keys(std::initializer_list<std::string_view> names) const {
  for (const YamlNode& entry : as_map()) {
    if (std::ranges::find(names, entry.key) != names.end()) continue;
    entry.fail(fmt::format("unknown key '{}'{}", entry.key, offer(entry.key, names)));
  }
}

void YamlNode::fail(const std::string& message) const { throw Error(location, message); }

void check_format_version(const YamlNode& document, int newest) {
  const std::int64_t version = document.integer_or("version", 1, 1, 1'000'000);
  if (version <= newest) return;
  document.at("version").fail(
      fmt::format("format version {} needs a newer Portent; this one reads up to {}", version, newest));
}

}  // namespace portent
