#include "sim/validate/counters/events.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "isa/support/yaml.h"
#include "sim/validate/counters/quantities.h"

namespace portent {
namespace {

using llvm::StringRef;

HardwareEvent parse_event(const YamlNode& node, const std::vector<std::string>& quantities) {
  node.allow_keys({"code", "aliases", "counts"});
  const YamlNode& counts = node.at("counts");
  HardwareEvent event{.name = node.key,
                      .aliases = node.or_null("aliases").as_words(),
                      .counts = Expression(counts.as_text(), counts.location)};
  if (const YamlNode* code = node.find("code"))
    event.code = code->as_integer(0, std::numeric_limits<std::int64_t>::max());
  for (const Expression::Reference& reference : event.counts.references()) {
    if (std::ranges::count(quantities, reference.name) > 0) continue;
    counts.fail(fmt::format("'{}' is not a simulated quantity{}", reference.name,
                            did_you_mean(reference.name, quantities)));
  }
  return event;
}

/// Splits `pmu/terms/modifiers` or `name:modifiers`.
std::pair<StringRef, StringRef> name_and_modifiers(StringRef spelling) {
  if (!spelling.contains('/')) return spelling.split(':');
  const auto [terms, modifiers] = spelling.split('/').second.split('/');
  for (const StringRef term : llvm::split(terms, ',')) {
    if (term.starts_with("event=") || term.starts_with("config=")) return {term.split('=').second, modifiers};
  }
  return {terms.split(',').first.split(':').first, modifiers};
}

}  // namespace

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
  const auto [name, modifiers] = name_and_modifiers(spelling);
  if (modifiers.find_first_of("kh") != StringRef::npos && !modifiers.contains('u')) return nullptr;
  std::uint64_t code = 0;
  const bool coded =
      name.starts_with("r") ? llvm::to_integer(name.drop_front(), code, 16) : llvm::to_integer(name, code);
  for (const HardwareEvent& event : events) {
    const auto is_name = [wanted = name](const std::string& other) {
      return wanted.equals_insensitive(other);
    };
    if (is_name(event.name) || std::ranges::any_of(event.aliases, is_name) || (coded && event.code == code))
      return &event;
  }
  return nullptr;
}

}  // namespace portent
