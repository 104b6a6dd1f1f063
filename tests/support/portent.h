#pragma once

#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>
#include <vector>

#include "isa/support/process.h"
#include "tests/support/paths.h"

namespace portent::test {

/// build/portent with these arguments, in the source tree.
inline Command portent_command(std::vector<std::string> arguments, std::string input = "") {
  arguments.insert(arguments.begin(), build_path("portent"));
  return {std::move(arguments), std::move(input), std::chrono::seconds(500), {}, source_path("")};
}

inline ProcessResult portent(std::vector<std::string> arguments, std::string input = "") {
  return run_process(portent_command(std::move(arguments), std::move(input)));
}

/// The JSON report of a command that must succeed.
inline nlohmann::json portent_json(std::vector<std::string> arguments, std::string input = "") {
  arguments.insert(std::ranges::find(arguments, "--"), {"--format", "json"});
  return nlohmann::json::parse(run_or_throw(portent_command(std::move(arguments), std::move(input))));
}

}  // namespace portent::test
