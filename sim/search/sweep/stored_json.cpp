#include "sim/search/sweep/stored_json.h"

#include <fmt/format.h>

#include "isa/support/error.h"
#include "isa/support/files.h"

namespace portent {

std::string stored_json(nlohmann::json object) {
  object["schema"] = sweep_schema;
  return object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

void read_stored_json(const std::filesystem::path& path, std::string_view what,
                      const std::function<void(const nlohmann::json&)>& read) {
  try {
    const auto json = nlohmann::json::parse(read_text(path));
    if (const int schema = json.value("schema", 1); schema > sweep_schema) {
      throw Error({path}, fmt::format("this file has schema {}, and this Portent reads up to {}", schema,
                                      sweep_schema));
    }
    read(json);
  } catch (const nlohmann::json::parse_error& error) {
    throw Error({path}, fmt::format("this is not {}: it stops being JSON at byte {}", what, error.byte));
  } catch (const nlohmann::json::exception& error) {
    throw Error({path}, fmt::format("this is not {}: {:.200}", what, error.what()));
  }
}

}  // namespace portent
