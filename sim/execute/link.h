#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "sim/execute/executable.h"

namespace portent {

struct LinkInput {
  std::filesystem::path source;  ///< for messages
  std::string_view object;
};

enum class Undefined : std::uint8_t { refused, unreachable };

/// Links the objects with the harness, and with the target's libraries only if they are needed.
Executable link_executable(std::shared_ptr<const Workload> workload, const Target& target,
                           std::span<const LinkInput> inputs, Undefined undefined = Undefined::refused);

}  // namespace portent
