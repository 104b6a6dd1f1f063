#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "models/description/description.h"

namespace portent {

/// Patterns are matched once per opcode, however many instructions have it.
struct RuleIndex {
  struct Entry {
    std::vector<std::uint32_t> rules;  ///< those that name the opcode, in order
    std::uint16_t fuses_first = 0;
    std::uint16_t fuses_second = 0;
  };

  const Entry& look_up(const CoreDescription& core, std::string_view opcode);

  std::map<std::string, Entry, std::less<>> entries;
};

}  // namespace portent
