#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "isa/support/yaml.h"

namespace portent {

// Parsing a shipped description's YAML would be a quarter of a small run, so the build keeps the parsed tree.
// A snapshot is no stored format: it is good only for the build that made it.

std::string make_snapshot(std::string_view text, const std::string& file);

/// What parse_yaml(text, file) gives, if the snapshot was made from that very text.
std::optional<YamlNode> restore_snapshot(std::string_view snapshot, std::string_view text,
                                         const std::string& file);

}  // namespace portent
