#pragma once

#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

namespace portent {

/// Of every JSON file in a sweep's folder.
inline constexpr int sweep_schema = 1;

/// The text of an object, with its schema.
std::string stored_json(nlohmann::json object);

/// Throws an Error if the file is newer than we are, or if it or what `read` asks of it is not `what`.
void read_stored_json(const std::filesystem::path& path, std::string_view what,
                      const std::function<void(const nlohmann::json&)>& read);

}  // namespace portent
