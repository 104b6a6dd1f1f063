#include "sim/codegen/decisions/decisions.h"

#include <fmt/format.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <climits>
#include <set>
#include <utility>

#include "isa/support/error.h"
#include "sim/codegen/decisions/decision_table.h"

namespace portent {
namespace {

constexpr unsigned longest_range = 1000;

[[noreturn]] void refuse(const DecisionInfo& decision, const std::string& value) {
  throw Error(fmt::format("'{}' is not a value of {}, which takes {}{}{}{}", value, decision.name,
                          fmt::join(decision.values, ", "), decision.numbers.empty() ? "" : " or ",
                          decision.numbers, did_you_mean(value, decision.values)));
}

std::string tidy(llvm::StringRef text) { return text.trim().lower(); }

std::pair<llvm::StringRef, llvm::StringRef> split_setting(llvm::StringRef text) {
  if (!text.contains('=')) {
    throw Error(fmt::format("'{}' is not a decision; write NAME=VALUE, as in unroll=4", text.str()));
  }
  return text.split('=');
}

std::vector<std::string> spell_out(llvm::StringRef item) {
  if (!item.contains("..")) return {tidy(item)};
  const auto first = parse_count(item.split("..").first.trim(), longest_range);
  const auto last = parse_count(item.split("..").second.trim(), longest_range);
  if (!first || !last || *first > *last) {
    throw Error(fmt::format("'{}' is not a range; write LOW..HIGH within 1..{}", item.str(), longest_range));
  }
  std::vector<std::string> values;
  for (unsigned value = *first; value <= *last; ++value) values.push_back(std::to_string(value));
  return values;
}

}  // namespace

const DecisionInfo& find_decision(const std::string& name) {
  std::vector<std::string> names;
  for (const DecisionInfo& decision : decision_table()) {
    if (decision.name == name) return decision;
    names.push_back(decision.name);
  }
  const std::string hint = did_you_mean(name, names);
  throw Error(fmt::format("there is no decision '{}'{}", name,
                          hint.empty() ? fmt::format("; choose from {}", fmt::join(names, ", ")) : hint));
}

std::string to_string(VectorWidth width) {
  if (width == VectorWidth{}) return "off";
  return fmt::format("{}{}", width.scalable ? "vscale" : "", width.lanes);
}

DecisionKey DecisionKey::parse(std::string_view text) {
  const auto [name, place] = llvm::StringRef(text).split('@');
  DecisionKey key{find_decision(tidy(name)).name};
  if (text.find('@') == std::string_view::npos) return key;
  const bool has_both = place.contains(':');
  const std::optional<unsigned> line =
      parse_count((has_both ? place.rsplit(':').second : place).trim(), UINT_MAX);
  if (has_both || !line) key.place.source = place.rsplit(':').first.trim().str();
  key.place.line = line.value_or(0);
  if (has_both ? !line : !line && !place.contains('.')) {
    throw Error(
        fmt::format("'{0}' names no loop; write {1}@LINE, {1}@FILE:LINE or {1}@FILE", text, key.name));
  }
  return key;
}

std::string DecisionKey::text() const {
  if (place.line == 0) return place.source.empty() ? name : name + "@" + place.source;
  return fmt::format("{}@{}{}{}", name, place.source, place.source.empty() ? "" : ":", place.line);
}

void Decisions::set(std::string_view key, std::string_view value) {
  const DecisionKey parsed = DecisionKey::parse(key);
  const DecisionInfo& decision = find_decision(parsed.name);
  const std::string text = tidy(value);
  if (std::ranges::count(decision.values, text) == 0 &&
      (decision.is_number == nullptr || !decision.is_number(text)))
    refuse(decision, text);
  asked[parsed.text()] = text;
}

Decisions Decisions::in_source(std::string_view name, bool defines_function) const {
  Decisions own;
  for (const auto& [text, value] : asked) {
    const DecisionKey key = DecisionKey::parse(text);
    if (key.place.source.empty() ? defines_function : key.place.source == name)
      own.asked[DecisionKey{key.name, {.line = key.place.line}}.text()] = value;
  }
  return own;
}

Decisions Decisions::at_line(unsigned line) const {
  Decisions own;
  // A bare name sorts before the same name with a place, which therefore wins.
  for (const auto& [text, value] : asked) {
    const DecisionKey key = DecisionKey::parse(text);
    if (key.place.line == 0 || key.place.line == line) own.asked[key.name] = value;
  }
  return own;
}

std::vector<unsigned> Decisions::lines() const {
  std::set<unsigned> found{0};
  for (const auto& [text, value] : asked) found.insert(DecisionKey::parse(text).place.line);
  return {found.begin(), found.end()};
}

std::string Decisions::value(const std::string& name) const {
  if (const auto found = asked.find(name); found != asked.end()) return found->second;
  for (const DecisionInfo& other : decision_table()) {
    if (other.refines == name && !other.implies.empty() && asked.contains(other.name)) return other.implies;
  }
  return find_decision(name).values.front();
}

bool Decisions::is_default(const std::string& name) const {
  return value(name) == find_decision(name).values.front();
}

std::optional<unsigned> Decisions::count(const std::string& name) const {
  return value(name) == "off" ? 1 : parse_count(value(name), UINT_MAX);
}

Decisions parse_decisions(std::span<const std::string> settings) {
  Decisions decisions;
  for (const std::string& setting : settings) {
    const auto [name, value] = split_setting(setting);
    decisions.set(name, value);
  }
  return decisions;
}

Variation parse_variation(std::string_view text) {
  const auto [name, list] = split_setting(text);
  Variation variation{DecisionKey::parse(name).text(), {}};
  llvm::SmallVector<llvm::StringRef> items;
  list.split(items, ',');
  for (const llvm::StringRef item : items) {
    for (const std::string& value : spell_out(item)) {
      Decisions().set(name, value);
      if (std::ranges::count(variation.values, value) == 0) variation.values.push_back(value);
    }
  }
  return variation;
}

}  // namespace portent
