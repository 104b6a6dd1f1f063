#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/support/error.h"

namespace portent {

/// A YAML value that remembers its file and line, so that every accessor can fail with them.
struct YamlNode {
  enum class Kind : std::uint8_t { null, scalar, list, map };

  Kind kind = Kind::null;
  std::string key;  ///< its key in the enclosing map
  std::string text;
  std::vector<YamlNode> children;
  SourceLocation location;

  bool is_scalar() const { return kind == Kind::scalar; }
  bool is_list() const { return kind == Kind::list; }
  bool is_map() const { return kind == Kind::map; }

  const std::string& as_text() const;
  std::int64_t as_integer(std::int64_t least, std::int64_t most) const;
  double as_number() const;
  bool as_bool() const;
  /// The items of a list; any other value is a list of one.
  std::span<const YamlNode> as_list() const;
  /// The entries of a map, in the file's order; each has its `key`.
  std::span<const YamlNode> as_map() const;
  /// The blank-separated words of a scalar, or of each scalar in a list.
  std::vector<std::string> as_words() const;
  /// The position of the value among `names`, in any letter case; list them in an enum's order.
  std::size_t as_choice(std::initializer_list<std::string_view> names) const;

  const YamlNode* find(std::string_view name) const;
  YamlNode* find(std::string_view name);
  const YamlNode& at(std::string_view name) const;
  /// The entry, or a null node, which reads as an empty list or map.
  const YamlNode& or_null(std::string_view name) const;
  std::int64_t integer_or(std::string_view name, std::int64_t absent, std::int64_t least,
                          std::int64_t most) const;
  bool bool_or(std::string_view name, bool absent) const;
  std::string text_or(std::string_view name, std::string_view absent) const;

  /// Refuses any other key, suggesting the nearest.
  void allow_keys(std::initializer_list<std::string_view> names) const;

  [[noreturn]] void fail(const std::string& message) const;
};

inline constexpr std::size_t max_yaml_bytes = std::size_t{8} << 20;
inline constexpr std::size_t max_yaml_depth = 32;
inline constexpr std::size_t max_yaml_values = 500'000;  ///< after aliases are expanded

YamlNode parse_yaml(std::string_view text, const std::string& file);

/// Refuses a document whose `version` (1 if absent) is newer than this release reads.
void check_format_version(const YamlNode& document, int newest);

/// YAML text that parses back to the same values.
std::string to_yaml(const YamlNode& node);

}  // namespace portent
