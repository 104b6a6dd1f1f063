#include "sim/validate/counters/events.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <algorithm>
#include <limits>
#include <tuple>

#include "isa/support/yaml.h"
#include "sim/validate/counters/quantities.h"

namespace portent {
namespace {

using llvm::StringRef;

HardwareEvent parse_event(const YamlNode& node, const std::vector<std::string>& quantities) {
  node.allow_keys({"code", "aliases", "counts", "user_mode"});
  const YamlNode& counts = node.at("counts");
  HardwareEvent event{.name = node.key,
                      .aliases = node.or_null("aliases").as_words(),
                      .counts = Expression(counts.as_text(), counts.location)};
  if (const YamlNode* user_mode = node.find("user_mode")) event.user_mode = user_mode->as_bool();
  if (const YamlNode* code = node.find("code"))
    event.code = code->as_integer(0, std::numeric_limits<std::int64_t>::max());
  for (const Expression::Reference& reference : event.counts.references()) {
    if (std::ranges::count(quantities, reference.name) > 0) continue;
    counts.fail(fmt::format("'{}' is not a simulated quantity{}", reference.name,
                            did_you_mean(reference.name, quantities)));
  }
  return event;
}

/// A cluster's shared unit, an interconnect or a memory controller has `cycles` and codes of its own.
bool is_outside_cores(StringRef pmu) {
  static const llvm::Regex names(
      "dsu|cmn|ccn|cci|smmu|spe_|dmc|ddr|l3c|pcie|cspmu|uncore|^(hisi|nvidia|ali|mrvl|qcom|arm_ni)_",
      llvm::Regex::IgnoreCase);
  return names.match(pmu);
}

}  // namespace

EventSpelling split_spelling(std::string_view spelling) {
  auto [text, pmu] = StringRef(spelling).split('[');
  text = text.rtrim();
  pmu = pmu.rtrim(']');
  StringRef trailing;
  if (text.contains('/')) {
    pmu = text.split('/').first;
    std::tie(text, trailing) = text.split('/').second.split('/');
  }
  auto [name, modifiers] = text.split(',').first.split(':');
  for (const StringRef term : llvm::split(text, ',')) {
    if (term.starts_with("event=") || term.starts_with("config=")) name = term.split('=').second;
  }
  const std::string letters = modifiers.str() + trailing.str();
  return {name.str(), pmu.str(), letters.find('u') != std::string::npos,
          letters.find_first_of("kh") != std::string::npos};
}

std::vector<HardwareEvent> hardware_events(const CoreDescription& core) {
  std::vector<std::string> quantities;
  for (const auto& entry : no_quantities(core)) quantities.push_back(entry.first);
  std::vector<HardwareEvent> events;
  for (const YamlNode& node : core.document->or_null("counters").as_map())
    events.push_back(parse_event(node, quantities));
  for (const char* name : {"cycles", "instructions"}) {
    if (find_event(events, name) == nullptr) events.push_back({.name = name, .counts = Expression(name, {})});
  }
  return events;
}

const HardwareEvent* find_event(const std::vector<HardwareEvent>& events, std::string_view spelling) {
  const EventSpelling parts = split_spelling(spelling);
  if ((parts.kernel && !parts.user) || is_outside_cores(parts.pmu)) return nullptr;
  const StringRef name = parts.name;
  std::uint64_t code = 0;
  const bool coded = name.starts_with("r") && !name.starts_with("r0x")
                         ? llvm::to_integer(name.drop_front(), code, 16)
                         : llvm::to_integer(name.ltrim('r'), code);
  for (const HardwareEvent& event : events) {
    const auto is_name = [&](const std::string& other) { return name.equals_insensitive(other); };
    if (is_name(event.name) || std::ranges::any_of(event.aliases, is_name) || (coded && event.code == code))
      return &event;
  }
  return nullptr;
}

}  // namespace portent
