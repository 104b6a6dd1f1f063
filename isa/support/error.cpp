#include "isa/support/error.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <utility>
#include <vector>

namespace portent {

std::string to_string(const SourceLocation& location) {
  return location.line == 0 ? location.file : fmt::format("{}:{}", location.file, location.line);
}

Error::Error(const std::string& message) : std::runtime_error(message) {}

Error::Error(const SourceLocation& location, const std::string& message)
    : std::runtime_error(location.file.empty() ? message : to_string(location) + ": " + message) {}

void fail_internal(std::string_view what, std::source_location where) {
  const llvm::StringRef file = where.file_name();
  throw Error(fmt::format("internal error: {} ({}:{}); please report it", what,
                          file.substr(file.rfind('/') + 1).str(), where.line()));
}

std::string did_you_mean(std::string_view typed, std::span<const std::string> names) {
  const unsigned farthest = std::clamp<unsigned>(typed.size() / 2, typed.size() > 2 ? 2 : 1, 8);
  std::vector<std::pair<unsigned, std::string>> near;
  for (const llvm::StringRef name : names) {
    const bool is_part = typed.size() > 1 && name.contains_insensitive(typed);
    const unsigned distance = is_part ? 1 : name.edit_distance_insensitive(typed, true, farthest);
    if (distance <= farthest) near.emplace_back(distance, name);
  }
  if (near.empty()) return "";
  std::ranges::sort(near);
  std::vector<std::string> nearest;
  for (const auto& [distance, name] : near) {
    if (distance <= near.front().first + 1 && nearest.size() < 4) nearest.push_back(name);
  }
  return fmt::format("; did you mean '{}'?", fmt::join(nearest, "' or '"));
}

}  // namespace portent
