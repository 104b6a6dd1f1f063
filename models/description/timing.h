#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "isa/view.h"

namespace portent {

struct Rule;

using PortMask = std::uint32_t;  ///< bit n is CoreDescription::ports[n]
inline constexpr std::size_t max_ports = 32;
inline constexpr std::size_t max_micro_ops = 8;

using RegionMask = std::uint32_t;  ///< bit n is forwarding region n; region 0 is "none named"
inline constexpr std::size_t max_regions = 32;
inline constexpr RegionMask every_region = ~RegionMask{0};

/// The part of an instruction that a micro-op carries out, which decides the operands it waits for.
enum class Task : std::uint8_t { main, store_data, writeback };

struct MicroOp {
  std::uint8_t group = 0;  ///< index into CoreDescription::port_groups
  Task task = Task::main;
  std::uint16_t delay = 0;  ///< cycles after the instruction's issue, at the earliest
  std::uint16_t hold = 1;   ///< cycles for which it keeps its port
};

/// Which operands a figure applies to: those with a role, or the one at a position.
struct OperandSelector {
  bool by_role = true;
  Role role = Role::data;
  std::uint8_t position = 0;

  bool selects(Role operand_role, unsigned operand) const {
    return by_role ? role == operand_role : position == operand;
  }
};

/// An operand is needed `late` cycles after issue (before, if negative) when it comes from those regions.
struct ReadTiming {
  OperandSelector operand;
  std::int16_t late = 0;
  RegionMask from = every_region;
};

struct ResultTiming {
  OperandSelector operand;
  std::uint16_t latency = 0;
};

/// A rule's figures, worked out for one instruction.
struct Timing {
  const Rule* rule = nullptr;
  std::vector<MicroOp> micro_ops;
  std::vector<ReadTiming> reads;
  std::vector<ResultTiming> results;
  std::uint16_t latency = 0;
  std::uint16_t slots = 1;         ///< of the dispatch width
  std::uint8_t region = 0;         ///< the forwarding region that it runs in
  std::uint16_t fuses_first = 0;   ///< bit n: it can open CoreDescription::fusions[n]
  std::uint16_t fuses_second = 0;  ///< bit n: it can close that pair

  /// A write-back takes 1 cycle and any other result `latency`, unless `results` says otherwise.
  unsigned latency_of(Role role, unsigned operand) const;
  ReadTiming read_of(Role role, unsigned operand) const;
};

}  // namespace portent
