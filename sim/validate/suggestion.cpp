// The description that `validate --suggest` writes.

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "isa/support/yaml.h"
#include "models/description/load.h"
#include "sim/validate/changes.h"

namespace portent {
namespace {

using Kind = YamlNode::Kind;

YamlNode scalar(std::string key, std::string text) { return {Kind::scalar, std::move(key), std::move(text)}; }

bool equal(const YamlNode& left, const YamlNode& right) {
  return left.key == right.key && left.text == right.text &&
         std::ranges::equal(left.children, right.children, equal);
}

/// The entries of a map that an extension must give to turn `before` into `after`.
YamlNode difference(const YamlNode& before, const YamlNode& after) {
  YamlNode changed{Kind::map, after.key};
  for (const YamlNode& entry : after.children) {
    const YamlNode& old = before.or_null(entry.key);
    if (equal(old, entry)) continue;
    changed.children.push_back(old.is_map() && entry.is_map() ? difference(old, entry) : entry);
  }
  return changed;
}

YamlNode rule_differences(const YamlNode& before, const YamlNode& after) {
  if (before.children.size() != after.children.size()) return after;
  YamlNode rules{Kind::list, "rules"};
  for (std::size_t index = 0; index < after.children.size(); ++index) {
    YamlNode rule = difference(before.children[index], after.children[index]);
    if (rule.children.empty()) continue;
    if (rule.find("name") == nullptr)
      rule.children.insert(rule.children.begin(), after.children[index].at("name"));
    rules.children.push_back(std::move(rule));
  }
  return rules;
}

/// Says of each suspect's figure that it is fitted.
void credit(YamlNode& document, const Validation& validation) {
  const std::string source = "fitted: to the measurements in " + validation.input;
  const auto set = [&](YamlNode& map, const std::string& key) {
    std::erase_if(map.children, [&](const YamlNode& entry) { return entry.key == key; });
    map.children.push_back(scalar(key, source));
  };
  if (document.find("provenance") == nullptr) document.children.push_back({Kind::map, "provenance"});
  for (const Suspect& suspect : validation.suspects) {
    if (suspect.rule.empty()) set(*document.find("provenance"), suspect.path);
    for (YamlNode& rule : document.find("rules")->children) {
      if (rule.at("name").text == suspect.rule) set(rule, "source");
    }
  }
}

}  // namespace

std::string suggested_description(const CoreDescription& core, const CoreDescription& unchanged,
                                  std::string_view parent, const Validation& validation) {
  std::vector<std::string> overrides;
  overrides.reserve(validation.suspects.size());
  for (const Suspect& suspect : validation.suspects) overrides.push_back(suspect.path + "=" + suspect.to);
  YamlNode document = *with_overrides(core, overrides).document;
  credit(document, validation);

  YamlNode extension{Kind::map};
  extension.children = {scalar("version", "1"), scalar("extends", std::string(parent)),
                        scalar("measured_on", "the hardware behind " + validation.input)};
  for (YamlNode& entry : difference(*unchanged.document, document).children) {
    if (entry.key == "rules") entry = rule_differences(unchanged.document->at("rules"), entry);
    if (extension.find(entry.key) == nullptr) extension.children.push_back(std::move(entry));
  }
  return to_yaml(extension);
}

}  // namespace portent
