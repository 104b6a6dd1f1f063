#pragma once

#include <array>
#include <cstdint>

#include "models/pipeline/in_order/edge.h"
#include "models/pipeline/in_order/system_bus.h"
#include "models/pipeline/in_order/timed_instruction.h"

namespace portent::in_order {

/// Cycles by which an access puts off its instruction, and so all after it.
struct Stall {
  unsigned cycles = 0;
  Cause cause = Cause::memory_conflict;
  std::uint8_t resource = 0;
};

/// The data side: a banked TCM, the narrow instruction TCM, and the system bus.
class LoadStoreUnit {
 public:
  struct Outcome {
    Stall stall;
    unsigned fetch_cycles = 0;  ///< for which it had the instruction TCM
  };

  explicit LoadStoreUnit(const PipelineSetup& setup);

  /// Puts off the issue of a load that needs the bytes of a recent store.
  void wait_for_stores(const Executed& op, Edge& issue) const {
    if (stores_pending_until_ > issue.cycle && op.instruction->loads) issue.wait_for(stored_bytes(op));
  }

  Outcome access(const Executed& op, const TimedInstruction& timed, Cycle issue, Sequence self);

  void take_counters(Counters& counters);

 private:
  enum class Place : std::uint8_t { dtcm, itcm, bus };
  struct Recent {
    MemoryAccess access;
    Cycle issue = long_ago;
    Sequence sequence = 0;
  };

  Edge stored_bytes(const Executed& load) const;
  void remember(const Recent& recent, const TimedInstruction& timed);
  Place place_of(std::uint64_t address) const;
  std::uint32_t first_banks(const MemoryAccess& access) const;
  bool share_bank(const MemoryAccess& one, const MemoryAccess& other) const;
  unsigned neighbour_conflicts(const MemoryAccess& access, Cycle issue) const;
  unsigned lane_conflicts(const Executed& op, const TimedInstruction& timed) const;
  Stall wait_for_bus(const Executed& op, Cycle issue);

  const InOrderMemory& shape_;
  unsigned itcm_bytes_;
  bool idealised_;
  SystemBus bus_;
  Recent last_load_;
  Recent last_vector_store_;
  std::array<Recent, 4> stores_;
  unsigned store_count_ = 0;
  Cycle stores_pending_until_ = long_ago;
  OuterMemory::Reply write_buffer_free_;
  std::uint64_t cache_accesses_ = 0;
};

}  // namespace portent::in_order
