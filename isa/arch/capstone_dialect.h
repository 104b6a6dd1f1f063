// How to ask Capstone about one architecture, and where its answers are known to be wrong.
#pragma once

#include <capstone/capstone.h>

#include <bitset>
#include <span>
#include <string_view>

#include "isa/instruction.h"

namespace portent {

using RegisterSet = std::bitset<max_registers>;

/// The part of a difference that a fault can account for.
enum class FaultScope : std::uint8_t {
  everything,
  control_flow,
  omitted,    ///< registers that Capstone leaves out
  direction,  ///< registers that it names, but takes as read for written or the reverse
  flags,
  vectors,
  kept_results,   ///< the old values of results, as inputs
  register_pair,  ///< the second register of a pair
};

struct CapstoneFault {
  std::string_view opcodes;
  FaultScope scope = FaultScope::everything;
  std::string_view explanation;
};

struct CapstoneDialect {
  cs_arch architecture;
  cs_mode mode;
  /// Adds the storage behind one of Capstone's registers.
  void (*add)(RegisterSet& set, csh handle, unsigned reg);
  /// For where Capstone names the operands, but not how they are used. Otherwise null.
  std::vector<unsigned> (*operands)(const cs_insn& decoded);
  unsigned program_counter;  ///< if writing it is a branch; otherwise 0
  std::span<const CapstoneFault> faults;
  /// Null if it decodes nothing that it cannot describe.
  bool (*lacks_uses)(const cs_insn& decoded) = nullptr;
};

/// Capstone 5 decodes Arm's newer instructions, but does not know how they use their registers.
template <typename Detail>
bool has_no_register_uses(const Detail& detail, unsigned register_type) {
  bool names_one = false;
  for (const auto& operand : std::span(detail.operands, detail.op_count)) {
    if (operand.type != register_type) continue;
    if (operand.access != 0) return false;
    names_one = true;
  }
  return names_one;
}

}  // namespace portent
