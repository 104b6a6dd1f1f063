#include "sim/system/core_module.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/arch/calling_convention.h"

namespace portent {
namespace {

/// Reading a trace may call into LLVM, which outgrows SystemC's default stack.
constexpr std::size_t stack_bytes = std::size_t{8} << 20;

}  // namespace

CoreModule::CoreModule(const sc_core::sc_module_name& name, const CoreDescription& core, Trace& trace,
                       const sc_core::sc_time& period, std::span<Listener* const> listeners)
    : sc_module(name),
      socket("socket"),
      trace_(trace),
      listeners_(listeners.begin(), listeners.end()),
      period_(period),
      argument_registers_(argument_registers(core.target.architecture)),
      pipeline_(make_pipeline({core, *this, trace.idealised()})) {
  payload_.set_extension(new AccessExtension);  // the payload owns it
  SC_HAS_PROCESS(CoreModule);
  SC_THREAD(run);
  set_stack_size(stack_bytes);
}

const Simulation& CoreModule::result() const {
  if (failure_) std::rethrow_exception(failure_);
  check(finished_, "a core's result is read after its run");
  return result_;
}

void CoreModule::run() {
  keeper_.reset();
  try {
    for (Batch batch = trace_.next(); !batch.ops.empty(); batch = trace_.next()) run_batch(batch);
    switch_measuring(false);
    result_.total_cycles = pipeline_->now();
    for (Listener* listener : listeners_) listener->on_end();
    keeper_.sync();
  } catch (const sc_core::sc_unwind_exception&) {
    throw;
  } catch (...) {
    failure_ = std::current_exception();  // SystemC would keep only its text
  }
  finished_ = true;
  finished_event_.notify();
}

void CoreModule::run_batch(const Batch& batch) {
  if (batch.starts_call || batch.repeats_call) start_call(batch.starts_call);
  // Where more warm-up follows, it teaches the regular patterns again.
  if (batch.forgets_branches) pipeline_->forget_branches(batch.measured);
  switch_measuring(batch.measured);

  listening_.clear();
  for (Listener* listener : listeners_) {
    if (listener->wants(batch, result_.total_instructions)) listening_.push_back(listener);
  }
  if (!listening_.empty() && events_.size() < batch.ops.size()) events_.resize(batch.ops.size());
  const std::span<Event> events = std::span(events_).first(listening_.empty() ? 0 : batch.ops.size());
  step(batch.ops, events);
  for (Listener* listener : listening_) listener->on_events(events, result_.total_instructions);

  result_.total_instructions += batch.ops.size();
  if (!batch.measured) return;
  result_.instructions += batch.ops.size();
  result_.calls += batch.starts_call ? 1 : 0;
  result_.repeated_calls += batch.repeats_call ? 1 : 0;
  count_executions(batch.ops);
}

void CoreModule::start_call(bool from_empty) {
  if (from_empty) {
    pipeline_->drain();
  } else {
    for (const RegisterId id : argument_registers_) pipeline_->set_register(id);
  }
  if (++calls_started_ == 2 && !measuring_) result_.cold_mispredicts = pipeline_->take_counters().mispredicts;
}

/// Runs a few instructions at a time, so as not to get far ahead of a platform's other initiators.
void CoreModule::step(std::span<const Executed> ops, std::span<Event> events) {
  const auto quantum = tlm_utils::tlm_quantumkeeper::get_global_quantum().value() / period_.value();
  const std::size_t stride = std::max<std::size_t>(quantum, 1);
  for (std::size_t done = 0; done < ops.size(); done += stride) {
    const std::size_t count = std::min(stride, ops.size() - done);
    pipeline_->run(ops.subspan(done, count), events.empty() ? events : events.subspan(done, count));
    keeper_.set(time_from_now(pipeline_->now()));
    if (keeper_.need_sync()) keeper_.sync();
  }
}

void CoreModule::switch_measuring(bool measuring) {
  if (measuring == measuring_) return;
  const Counters counted = pipeline_->take_counters();
  if (measuring_) {
    result_.cycles += pipeline_->now() - measuring_since_;
    add_counters(result_.counters, counted);
  }
  measuring_ = measuring;
  measuring_since_ = pipeline_->now();
}

void CoreModule::count_executions(std::span<const Executed> ops) {
  std::vector<InstructionCount>& counts = result_.executions;
  for (const Executed& op : ops) {
    const std::uint32_t index = op.instruction->index;
    if (index >= counts.size()) counts.resize(index + 1);
    counts[index].instruction = op.instruction;
    ++counts[index].executions;
  }
}

sc_core::sc_time CoreModule::time_from_now(Cycle cycle) const {
  const auto then = static_cast<std::uint64_t>(std::max<Cycle>(cycle, 0)) * period_.value();
  const auto now = sc_core::sc_time_stamp().value();
  return sc_core::sc_time::from_value(then > now ? then - now : 0);
}

OuterMemory::Reply CoreModule::access(Request request, std::uint64_t address, unsigned bytes, Cycle when) {
  if (payload_bytes_.size() < bytes) payload_bytes_.resize(bytes);
  // A trace holds no values, so a write would carry nonsense. Disabling its bytes is no remedy: a target may
  // refuse byte enables, and many never look at them.
  payload_.set_read();
  payload_.set_address(address);
  payload_.set_data_ptr(payload_bytes_.data());
  payload_.set_data_length(bytes);
  payload_.set_streaming_width(bytes);
  payload_.set_dmi_allowed(false);
  payload_.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
  AccessExtension& extension = *payload_.get_extension<AccessExtension>();
  extension.fetch = request == Request::fetch;
  extension.store = request == Request::store;
  extension.level = 0;

  // Only the time that the target adds counts, as a request may be dated before SystemC's present.
  sc_core::sc_time delay = time_from_now(when);
  const auto sent = (sc_core::sc_time_stamp() + delay).value();
  socket->b_transport(payload_, delay);
  if (payload_.is_response_error()) {
    throw Error(
        fmt::format("the memory refused an access at {:#x}: {}", address, payload_.get_response_string()));
  }
  const auto taken = (sc_core::sc_time_stamp() + delay).value() - sent;
  return {when + static_cast<Cycle>((taken + period_.value() - 1) / period_.value()), extension.level};
}

}  // namespace portent
