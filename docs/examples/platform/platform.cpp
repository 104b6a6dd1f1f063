// Portent's core in a SystemC platform: it shares a memory of the platform's own with a DMA engine.
//
//   CoreModule --+
//                +--> SharedMemory
//   Dma ---------+

#include <tlm_utils/multi_passthrough_target_socket.h>
#include <tlm_utils/simple_initiator_socket.h>

#include <array>
#include <cstdint>
#include <exception>
#include <iostream>
#include <memory>
#include <set>
#include <systemc>
#include <tlm>
#include <unordered_map>

#include "models/description/load.h"
#include "sim/execute/executed_trace.h"
#include "sim/system/core_module.h"

namespace {

using sc_core::sc_time;

sc_time cycles(double count) { return {count, sc_core::SC_NS}; }

/// Holds what is written to it. Serves one request in each slot of four cycles, and answers 40 cycles later.
class SharedMemory : public sc_core::sc_module {
 public:
  tlm_utils::multi_passthrough_target_socket<SharedMemory> socket{"socket"};

  explicit SharedMemory(const sc_core::sc_module_name& name) : sc_module(name) {
    socket.register_b_transport(this, &SharedMemory::transport);
  }

 private:
  // Requests come out of time order, so it keeps a calendar, adds to the delay and never waits.
  void transport(int /*initiator*/, tlm::tlm_generic_payload& payload, sc_time& delay) {
    const sc_time& now = sc_core::sc_time_stamp();
    const auto slot_at = [this](const sc_time& time) { return time.value() / slot_.value(); };
    booked_.erase(booked_.begin(), booked_.lower_bound(slot_at(now)));
    const std::uint64_t wanted = slot_at(now + delay);
    std::uint64_t slot = wanted;
    while (!booked_.insert(slot).second) ++slot;
    delay += slot_ * static_cast<double>(slot - wanted) + cycles(40);
    move_bytes(payload);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }

  // The core only ever reads, even for a store, so the engine's bytes stay as it wrote them.
  void move_bytes(const tlm::tlm_generic_payload& payload) {
    for (unsigned index = 0; index < payload.get_data_length(); ++index) {
      const std::uint64_t address = payload.get_address() + index;
      unsigned char& held = pages_[address / page_bytes][address % page_bytes];
      unsigned char& carried = payload.get_data_ptr()[index];
      payload.is_write() ? held = carried : carried = held;
    }
  }

  static constexpr std::uint64_t page_bytes = 4096;

  std::unordered_map<std::uint64_t, std::array<unsigned char, page_bytes>> pages_;
  sc_time slot_ = cycles(4);
  std::set<std::uint64_t> booked_;
};

/// Writes `lines` cache lines in every 1,024 cycles, for as long as the core runs.
class Dma : public sc_core::sc_module {
 public:
  tlm_utils::simple_initiator_socket<Dma> socket{"socket"};

  Dma(const sc_core::sc_module_name& name, const portent::CoreModule& core, unsigned lines)
      : sc_module(name), core_(core), lines_(lines) {
    SC_HAS_PROCESS(Dma);
    SC_THREAD(run);
  }

 private:
  void run() {
    const sc_time period = cycles(1024);
    std::array<unsigned char, 64> line{};
    tlm::tlm_generic_payload payload;
    payload.set_write();
    payload.set_data_ptr(line.data());
    payload.set_data_length(line.size());
    payload.set_streaming_width(line.size());
    while (!core_.finished()) {
      for (unsigned index = 0; index < lines_; ++index) {
        // The core runs ahead of SystemC's time; booking a period ahead of it gives the engine priority.
        sc_time delay = period + period * index / lines_;
        payload.set_address(index * line.size());
        socket->b_transport(payload, delay);
      }
      wait(period);
    }
  }

  const portent::CoreModule& core_;
  unsigned lines_;
};

class Platform : public sc_core::sc_module {
 public:
  Platform(const sc_core::sc_module_name& name, const portent::CoreDescription& description,
           const portent::Executable& program, unsigned dma_lines)
      : sc_module(name),
        trace_(portent::trace_program(program)),
        core_("core", description, *trace_, cycles(1)),
        dma_("dma", core_, dma_lines),
        memory_("memory") {
    core_.socket.bind(memory_.socket);
    dma_.socket.bind(memory_.socket);
  }

  portent::Cycle cycles_taken() const { return core_.result().cycles; }

 private:
  std::unique_ptr<portent::Trace> trace_;
  portent::CoreModule core_;
  Dma dma_;
  SharedMemory memory_;
};

}  // namespace

int sc_main(int argc, char* argv[]) try {
  if (argc != 3) throw portent::Error("usage: portent_platform WORKLOAD.yaml CORE");
  const portent::CoreDescription description = portent::load_core(argv[2]);
  const portent::Executable program =
      portent::ExecutableBuilder(portent::load_workload(argv[1]), description.target).build();

  // The core yields to the other initiators about this often.
  tlm_utils::tlm_quantumkeeper::set_global_quantum(cycles(64));
  Platform quiet("quiet", description, program, 0);
  Platform busy("busy", description, program, 128);
  sc_core::sc_start();

  std::cout << "alone: " << quiet.cycles_taken() << " cycles\n"
            << "with a DMA engine taking half the memory's slots: " << busy.cycles_taken() << " cycles\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
