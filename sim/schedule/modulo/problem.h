#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "sim/schedule/graph/graph.h"

namespace portent {
struct CoreDescription;
}

namespace portent::modulo {

/// A micro-op: one of `choices`, from `delay` cycles after issue, for `hold` cycles.
struct PortNeed {
  std::vector<PortMask> choices;
  unsigned delay = 0;
  unsigned hold = 1;

  bool operator==(const PortNeed&) const = default;
};

/// What an instruction takes of a cycle's dispatch.
struct DispatchNeed {
  unsigned slots = 1;  ///< more than the width: it takes the following cycles too
  bool begins_group = false;
  bool ends_group = false;
  bool shortens_group = false;  ///< a decode group that holds it has one slot fewer

  /// A group runs on one side, so its members share these: its first two micro-ops' choices there.
  std::array<PortMask, 2> side_units{};

  bool operator==(const DispatchNeed&) const = default;
};

struct Operation {
  std::string text;
  std::vector<PortNeed> ports;
  DispatchNeed dispatch;
  int crossing = 0;  ///< cycles more for its results to reach the other side
};

struct LoopValue {
  struct Use {
    unsigned operation = 0;
    unsigned distance = 0;

    bool operator==(const Use&) const = default;
  };
  struct Predecessor {
    unsigned value = 0;
    unsigned distance = 0;
  };

  RegisterFile file = RegisterFile::integer;
  unsigned size = 1;
  std::optional<unsigned> definition;  ///< nothing for a loop invariant
  std::vector<Use> uses;
  std::optional<Predecessor> overwrites;  ///< the value whose register it takes over

  bool is_written_flags() const { return file == RegisterFile::flags && definition; }
};

using PerRegisterFile = std::array<unsigned, register_file_count>;

/// A loop body and a core, as far as modulo scheduling needs them. Flags cannot be renamed or kept across the
/// loop's branch, so two flag values are never live together, and each lies within one stage.
struct ModuloProblem {
  std::vector<Operation> operations;
  std::vector<Dependence> edges;
  std::vector<LoopValue> values;
  std::vector<std::string> ports;
  unsigned dispatch_width = 1;
  unsigned group_slots = 0;  ///< of a decode group; 0 if the core forms none
  bool out_of_order = false;
  PerRegisterFile registers{};  ///< in the units of LoopValue::size
};

/// When each operation of one iteration issues; the next starts `ii` cycles later.
struct Schedule {
  int ii = 1;
  std::vector<int> cycles;                   ///< for each operation; the least is in stage 0
  std::vector<std::vector<PortMask>> ports;  ///< for each PortNeed of each operation
  std::vector<unsigned> order;               ///< the operations as the kernel lists them

  unsigned stage(unsigned operation) const { return cycles[operation] / ii; }
  unsigned stages() const;
};

struct KernelShape {
  unsigned stages = 1;
  unsigned unroll = 1;

  /// The iterations of the prologue, one pass of the kernel, and the epilogue.
  unsigned fewest_iterations() const { return stages - 1 + unroll; }
};

ModuloProblem make_problem(const DependenceGraph& loop, const CoreDescription& core,
                           const PerRegisterFile& registers);

/// Whether a schedule of one is a schedule of the other.
bool schedules_alike(const ModuloProblem& first, const ModuloProblem& second);

/// The row of a kernel in which a cycle falls, also for a negative one.
inline int row_of(int cycle, int ii) {
  const int row = cycle % ii;
  return row < 0 ? row + ii : row;
}

}  // namespace portent::modulo
