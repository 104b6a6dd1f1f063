#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "isa/support/yaml.h"

namespace portent {

/// Arguments for clang, from a list or from one line. Paths to headers and libraries are taken from `folder`.
std::vector<std::string> read_compiler_flags(const YamlNode& node, const std::filesystem::path& folder);

}  // namespace portent
