#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/description/description.h"

namespace portent {

/// A shipped core by name, or a YAML file by path, with `extends` resolved and each override
/// (`path.to.key=VALUE`) applied.
CoreDescription load_core(std::string_view name_or_path, std::span<const std::string> overrides = {});

/// A description given as text; `file` names it in errors and anchors a relative `extends`.
CoreDescription load_core_text(std::string_view text, const std::filesystem::path& file);

/// The same core with more overrides.
CoreDescription with_overrides(const CoreDescription& core, std::span<const std::string> overrides);

std::vector<std::string> shipped_cores();

}  // namespace portent
