#pragma once

#include <cstdint>
#include <string_view>

#include "isa/arch/capstone_dialect.h"
#include "isa/target.h"

namespace portent {

/// One way in which Capstone's decoding of an instruction differs from ours.
struct Difference {
  enum class Aspect : std::uint8_t { length, control_flow, reads, writes, registers };

  Aspect aspect = Aspect::length;
  RegisterSet only_ours;
  RegisterSet only_theirs;
  RegisterSet named_by_them;  ///< read or written, according to Capstone
};

/// The known fault of Capstone 4 or 5 that accounts for a difference; empty if none does.
std::string_view known_capstone_fault(Architecture architecture, const Instruction& instruction,
                                      const Difference& difference);

}  // namespace portent
