#include "sim/system/core_module.h"

#include <gtest/gtest.h>
#include <tlm_utils/simple_target_socket.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "isa/loops/region.h"
#include "isa/program.h"
#include "models/description/load.h"
#include "sim/system/context.h"

namespace portent {
namespace {

constexpr std::uint64_t ram_start = 0x2100'0000;
constexpr std::uint64_t stored_bytes = 256 << 10;  // four times the largest L1, so that lines are evicted
constexpr unsigned char ram_pattern = 0xa5;

/// One store, again and again, through the memory.
class Stores final : public Trace {
 public:
  Stores(const CoreDescription& core, const std::string& assembly, std::uint64_t stride)
      : region_(find_regions(assemble(assembly, "t.s", core.target)).front()) {
    for (std::uint64_t offset = 0; offset < stored_bytes; offset += stride)
      accesses_.push_back({ram_start + offset, 4, true});
    const Instruction& store = region_.body.front();
    for (const MemoryAccess& access : accesses_) ops_.push_back({&store, &access, store.address, 1});
  }

  Batch next() override { return std::exchange(done_, true) ? Batch{} : Batch{.ops = ops_}; }

 private:
  Region region_;
  std::vector<MemoryAccess> accesses_;
  std::vector<Executed> ops_;
  bool done_ = false;
};

/// Like many a model, it looks at no byte enable. A read takes 10 cycles and a store 30.
struct FunctionalRam : sc_core::sc_module {
  explicit FunctionalRam(const sc_core::sc_module_name& name) : sc_module(name) {
    socket.register_b_transport(this, &FunctionalRam::transport);
  }

  void transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    const AccessExtension& extension = *payload.get_extension<AccessExtension>();
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    if (extension.fetch) return;
    unsigned char* held = &bytes.at(payload.get_address() - ram_start);
    // What a read leaves in the initiator's buffer must not hide a later write of that buffer.
    if (payload.is_read()) std::fill_n(payload.get_data_ptr(), payload.get_data_length(), 0);
    if (payload.is_write()) std::copy_n(payload.get_data_ptr(), payload.get_data_length(), held);
    moved += payload.get_data_length();
    stores += extension.store ? 1 : 0;
    delay += sc_core::sc_time(extension.store ? 30 : 10, sc_core::SC_NS);
  }

  tlm_utils::simple_target_socket<FunctionalRam> socket;
  std::vector<unsigned char> bytes = std::vector<unsigned char>(2 * stored_bytes, ram_pattern);
  std::uint64_t moved = 0;
  std::uint64_t stores = 0;
};

struct Traffic {
  Cycle cycles;
  std::uint64_t bytes;
  std::uint64_t stores;
};

Traffic store_into_ram(const CoreDescription& core, const std::string& assembly, std::uint64_t stride) {
  const SimulationContext context;
  Stores trace(core, assembly, stride);
  CoreModule module("core", core, trace, sc_core::sc_time(1, sc_core::SC_NS));
  FunctionalRam ram("ram");
  module.socket.bind(ram.socket);
  sc_core::sc_start();
  EXPECT_EQ(std::ranges::count(ram.bytes, ram_pattern), ram.bytes.size()) << core.name;
  return {module.result().cycles, ram.moved, ram.stores};
}

TEST(CoreModule, StoreMissesAndTheirPrefetchesReadLinesAndChangeNoByte) {
  for (const auto& [core, assembly] : {std::pair{"neoverse-v1", "str w0, [x1]"},
                                       {"cortex-m55", "str r0, [r1]"},
                                       {"z15", "st %r0, 0(%r1)"}}) {
    const Traffic traffic = store_into_ram(load_core(core), assembly, 32);
    EXPECT_GE(traffic.bytes, stored_bytes) << core;
    EXPECT_EQ(traffic.stores, 0) << core;
  }
}

TEST(CoreModule, AStoreThatPassesNoCacheIsTimedAsOneAndChangesNoByte) {
  const std::vector<std::string> uncached = {"in_order.memory.l1_data.capacity_kib=0"};
  const Traffic traffic = store_into_ram(load_core("cortex-m55", uncached), "str r0, [r1]", 256);
  EXPECT_EQ(traffic.stores, 1024);
  EXPECT_NEAR(traffic.cycles, 1024 * 30, 60) << "each waits for the one before to leave the write buffer";
}

}  // namespace
}  // namespace portent
