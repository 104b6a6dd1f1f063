#pragma once

#include <cstdint>
#include <vector>

#include "models/description/description.h"
#include "models/description/in_order.h"

namespace portent::in_order {

/// A static instruction with its rule applied, in the form that the stages read.
struct TimedInstruction {
  struct Read {
    RegionMask from = every_region;  ///< the producers to which `late` applies
    std::int16_t late = 0;
    RegisterId id = 0;
  };
  struct Write {
    std::uint16_t latency = 0;
    RegisterId id = 0;
    std::uint8_t region = 0;
  };
  struct Claim {
    const PortMask* choices = nullptr;
    std::uint16_t choice_count = 0;
    std::uint16_t delay = 0;
    std::uint16_t hold = 1;
  };

  TimedInstruction(const Instruction& instruction, const CoreDescription& core);

  InOrderTraits traits;
  std::vector<Read> reads;
  std::vector<Write> writes;
  std::vector<Claim> claims;
  unsigned issue_cycles = 1;  ///< for which it keeps the issue stage
  unsigned port_cycles = 1;   ///< from issue until it has left its ports
  unsigned latency = 0;       ///< of its slowest result
  unsigned taken_penalty = 0;
  bool vector = false;  ///< it works beat by beat, on a whole vector or a predicate
  bool serializing = false;
  Timing timing;
};

}  // namespace portent::in_order
