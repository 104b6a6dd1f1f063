#pragma once

#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/tlm_quantumkeeper.h>

#include <cstdint>
#include <exception>
#include <memory>
#include <span>
#include <systemc>
#include <tlm>
#include <vector>

#include "models/pipeline/pipeline.h"
#include "sim/system/simulate.h"

namespace portent {

/// Rides on the core's transactions. A platform's targets may ignore it.
struct AccessExtension : tlm::tlm_extension<AccessExtension> {
  bool fetch = false;  ///< instructions, not data
  bool store = false;  ///< the read stands for a store that passes no cache, and should be timed as a write
  std::uint8_t level = 0;  ///< set by a target: which of the description's outer levels answered

  tlm::tlm_extension_base* clone() const override { return new AccessExtension(*this); }
  void copy_from(const tlm::tlm_extension_base& other) override {
    *this = static_cast<const AccessExtension&>(other);
  }
};

/// A core that runs one trace, loosely timed. L1 and TCM are inside; every other access leaves through
/// `socket`, and a target answers by adding to the delay. Requests come out of time order, so a target
/// should not wait(). Only timing is modelled, so every transaction is a read, whose bytes are dropped.
class CoreModule : public sc_core::sc_module, private OuterMemory {
 public:
  tlm_utils::simple_initiator_socket<CoreModule> socket;

  CoreModule(const sc_core::sc_module_name& name, const CoreDescription& core, Trace& trace,
             const sc_core::sc_time& period, std::span<Listener* const> listeners = {});

  bool finished() const { return finished_; }
  const sc_core::sc_event& finished_event() const { return finished_event_; }
  bool measuring() const { return measuring_; }

  /// The run, once finished. Throws whatever ended it early.
  const Simulation& result() const;

 private:
  void run();
  void run_batch(const Batch& batch);
  void step(std::span<const Executed> ops, std::span<Event> events);
  void start_call(bool from_empty);
  void switch_measuring(bool measuring);
  void count_executions(std::span<const Executed> ops);
  Reply access(Request request, std::uint64_t address, unsigned bytes, Cycle when) override;
  sc_core::sc_time time_from_now(Cycle cycle) const;

  Trace& trace_;
  std::vector<Listener*> listeners_;
  std::vector<Listener*> listening_;
  sc_core::sc_time period_;
  std::vector<RegisterId> argument_registers_;
  std::unique_ptr<Pipeline> pipeline_;
  tlm_utils::tlm_quantumkeeper keeper_;
  tlm::tlm_generic_payload payload_;
  std::vector<unsigned char> payload_bytes_;
  std::vector<Event> events_;

  Simulation result_;
  Cycle measuring_since_ = 0;
  std::uint64_t calls_started_ = 0;
  bool measuring_ = false;
  bool finished_ = false;
  sc_core::sc_event finished_event_;
  std::exception_ptr failure_;
};

}  // namespace portent
