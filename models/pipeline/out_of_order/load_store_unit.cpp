#include "models/pipeline/out_of_order/load_store_unit.h"

#include <algorithm>
#include <utility>

namespace portent {
namespace {

constexpr unsigned page_bytes = 4096;
constexpr unsigned doubleword = 8;

/// An access of several registers is several pieces, and may cross a boundary between two of them for free.
bool crosses(const MemoryAccess& access, unsigned boundary, unsigned piece_bytes) {
  if (boundary == 0) return false;
  const unsigned before = boundary - (access.address & (boundary - 1));
  return before < access.bytes && before % piece_bytes != 0;
}

}  // namespace

LoadStoreUnit::LoadStoreUnit(const PipelineSetup& setup)
    : forwarding_(setup.core.out_of_order->store_forwarding),
      misalignment_(setup.core.out_of_order->misalignment),
      longest_delay_(std::max({forwarding_.delay, forwarding_.vector_delay, forwarding_.failed_delay})),
      idealised_(setup.idealised),
      cache_(idealised_ ? CacheShape{} : setup.core.out_of_order->l1_data, setup.memory),
      stores_(setup.core.out_of_order->store_queue * 2) {}

LoadStoreUnit::Outcome LoadStoreUnit::load(const Executed& op, const Plan& plan, Sequence number,
                                           Cycle issued) {
  Outcome outcome{.proceeds = {issued, 0, Stage::issued, Cause::latency}};
  for (const MemoryAccess& access : op.accesses()) {
    if (access.store) continue;
    if (crosses(access, misalignment_.load_boundary, plan.piece_bytes)) {
      outcome.splits = true;
      defer(outcome.proceeds,
            {issued + misalignment_.load_latency, 0, Stage::issued, Cause::memory_conflict});
    }
    await_stores(access, plan, number, outcome.proceeds);
    await_cache(op, access, issued, outcome.proceeds);
  }
  return outcome;
}

LoadStoreUnit::Outcome LoadStoreUnit::store(const Executed& op, const Plan& plan, Sequence number,
                                            Cycle issued, Cycle has_data) {
  Outcome outcome{.proceeds = {issued, 0, Stage::issued, Cause::latency}};
  defer(outcome.proceeds,
        {page_crossing_.cycle, number - page_crossing_.number, Stage::completed, Cause::memory_conflict});
  for (const MemoryAccess& access : op.accesses()) {
    if (!access.store || access.bytes == 0) continue;
    outcome.splits |= crosses(access, misalignment_.store_boundary, plan.piece_bytes);
    if (misalignment_.page_store_cycles != 0 && crosses(access, page_bytes, plan.piece_bytes)) {
      page_crossing_ = {std::max(has_data, page_crossing_.cycle) + misalignment_.page_store_cycles, number};
    }
    await_cache(op, access, issued, outcome.proceeds);

    const Cycle all_have_data = std::max(has_data, stores_[store_count_].all_have_data);
    stores_[++store_count_] = {access.address, access.bytes, number, has_data, all_have_data};
    const std::uint64_t last = (access.address + access.bytes - 1) / granule_bytes;
    for (std::uint64_t granule = access.address / granule_bytes; granule <= last; ++granule) {
      youngest_store_near(granule) = store_count_;
    }
  }
  return outcome;
}

void LoadStoreUnit::take_counters(Counters& counters) {
  counters.l1_accesses = std::exchange(accesses_, 0);
  counters.l1_refills = cache_.take_refills();
}

std::uint64_t& LoadStoreUnit::youngest_store_near(std::uint64_t granule) {
  return youngest_store_[(granule * 0x9e3779b97f4a7c15) >> 54];
}

void LoadStoreUnit::await_stores(const MemoryAccess& load, const Plan& plan, Sequence number,
                                 Stamp& proceeds) {
  const std::uint64_t end = load.address + load.bytes;
  std::uint64_t count = 0;
  for (std::uint64_t granule = load.address / granule_bytes; granule * granule_bytes < end; ++granule) {
    count = std::max(count, youngest_store_near(granule));
  }
  for (; count != 0 && store_count_ - count < stores_.size(); --count) {
    const Store& store = stores_[count];
    if (store.all_have_data + longest_delay_ <= proceeds.cycle) return;
    const std::uint64_t store_end = store.address + store.bytes;
    if (store.address >= end || store_end <= load.address) continue;
    const unsigned forwarded = plan.loads_vector ? forwarding_.vector_delay : forwarding_.delay;
    const unsigned delay = forwards(store, load) ? forwarded : forwarding_.failed_delay;
    defer(proceeds,
          {store.has_data + delay, number - store.number, Stage::completed, Cause::memory_dependence});
    if (store.address <= load.address && end <= store_end) return;
  }
}

bool LoadStoreUnit::forwards(const Store& store, const MemoryAccess& load) const {
  const std::uint64_t first = std::max(store.address, load.address);
  const std::uint64_t shared = std::min(store.address + store.bytes, load.address + load.bytes) - first;
  const std::uint64_t into_store = first - store.address;
  if (shared == load.bytes) {
    return forwarding_.starts == StoreForwarding::Starts::anywhere || into_store % doubleword == 0 ||
           into_store * 2 == store.bytes;
  }
  // A wide load can draw each of its doublewords from a different store.
  return ((first - load.address) | into_store | shared) % doubleword == 0;
}

void LoadStoreUnit::await_cache(const Executed& op, const MemoryAccess& access, Cycle issued,
                                Stamp& proceeds) {
  ++accesses_;
  if (idealised_) return;
  const OuterMemory::Reply reply =
      cache_.access(access.store ? OuterMemory::Request::store : OuterMemory::Request::load, access.address,
                    access.bytes, issued, op.instruction->index);
  defer(proceeds, {reply.ready, 0, Stage::issued, Cause::cache_miss, reply.level});
}

}  // namespace portent
