// An in-order core whose vector instructions run as two ticks of two beats each.
//
//   FetchUnit --> IssueSlots --> Scoreboard, Pipes, Overlap --> LoadStoreUnit --> retire
//       ^                                   |
//       +------------- BranchUnit <---------+
//
// An instruction is `dispatched` when it is next in line and a slot is free, and `issued` when its operands
// and ports are ready too. Everything after it waits meanwhile.

#include <algorithm>
#include <memory>
#include <utility>

#include "models/pipeline/in_order/branch_unit.h"
#include "models/pipeline/in_order/fetch_unit.h"
#include "models/pipeline/in_order/issue_slots.h"
#include "models/pipeline/in_order/load_store_unit.h"
#include "models/pipeline/in_order/overlap.h"
#include "models/pipeline/in_order/pipes.h"
#include "models/pipeline/in_order/scoreboard.h"
#include "models/pipeline/per_instruction.h"
#include "models/pipeline/pipeline.h"

namespace portent::in_order {
namespace {

class InOrderCore final : public Pipeline {
 public:
  explicit InOrderCore(const PipelineSetup& setup)
      : core_(setup.core),
        fetch_(setup),
        branches_(setup),
        slots_(setup.core.dispatch_width),
        scoreboard_(setup.core),
        overlap_(setup.core.in_order->overlap),
        memory_(setup) {}

  void run(std::span<const Executed> ops, std::span<Event> events) override {
    if (events.empty()) {
      for (const Executed& op : ops) step(op, nullptr);
    } else {
      for (std::size_t index = 0; index < ops.size(); ++index) step(ops[index], &(events[index] = {}));
    }
  }

  void drain() override {
    if (self_ != 0) fetch_.redirect({retired_, self_ - 1, Stage::retired, Cause::serialization});
  }

  Cycle now() const override { return retired_; }

  Counters take_counters() override {
    counters_.port_cycles = pipes_.take_busy_cycles();
    memory_.take_counters(counters_);
    return std::exchange(counters_, {});
  }

 private:
  // Inlined twice, so that a run with no listener works out cycles but not their causes.
  [[gnu::always_inline]] void step(const Executed& op, Event* event) {
    const Instruction& instruction = *op.instruction;
    const TimedInstruction& timed =
        timed_.get(instruction, [&](const Instruction& first) { return TimedInstruction(first, core_); });

    const bool implied = branches_.implied(instruction);
    const Edge fetched = fetch_.deliver(instruction, implied, self_, slots_.last());
    const Edge dispatched =
        dispatch(timed, fetched, instruction.control == ControlFlow::loop_end && !implied);
    const Edge operands = scoreboard_.operands(timed);
    const Edge issued = issue(op, timed, dispatched, operands);
    const int stage =
        static_cast<int>(std::max<Cycle>(operands.cycle - issued.cycle, timed.traits.earliest_stage));
    const Stall stall = op.access_count == 0 ? Stall{} : access_memory(op, timed, issued.cycle);
    const unsigned slot = slots_.take(timed, issued.cycle, self_, stall);
    pipes_.take(timed, issued.cycle, stall.cycles, self_,
                event != nullptr ? event->port_uses.data() : nullptr);
    overlap_.note(instruction, timed, issued.cycle);
    const Edge completed = complete(timed, issued.cycle, stage, operands, stall);
    const bool mispredicted = instruction.control != ControlFlow::none && steer(op, timed, stage, implied);
    const Edge retired = retire(timed, completed);

    if (event != nullptr) {
      event->op = &op;
      event->timing = &timed.timing;
      event->stamps = {fetched.stamp(self_), dispatched.stamp(self_), issued.stamp(self_),
                       completed.stamp(self_), retired.stamp(self_)};
      event->operands_ready = std::max(dispatched.cycle, operands.cycle - timed.traits.latest_stage);
      event->port_use_count = timed.claims.size();
      event->slot = slot;
      event->mispredicted = mispredicted;
    }
    ++self_;
  }

  Edge dispatch(const TimedInstruction& timed, const Edge& fetched, bool opens_cycle) const {
    Edge dispatched = opens_cycle ? slots_.following() : slots_.next_free(timed);
    dispatched.wait_for({fetched.cycle + fetch_.depth(), self_, Stage::fetched, Cause::flow});
    if (timed.serializing) dispatched.wait_for({retired_, self_ - 1, Stage::retired, Cause::serialization});
    return dispatched;
  }

  [[gnu::always_inline]] Edge issue(const Executed& op, const TimedInstruction& timed, const Edge& dispatched,
                                    const Edge& operands) const {
    Edge issued{dispatched.cycle, self_, Stage::dispatched, Cause::flow};
    pipes_.wait(timed, issued);
    issued.wait_for(pipes_.idle(overlap_.excluded(*op.instruction, timed)));
    issued.wait_for(operands.plus(-timed.traits.latest_stage));
    if (op.instruction->loads) issued.wait_for(memory_.stored_bytes(op));
    if (issued.cycle > slots_.last().cycle) issued.wait_for(slots_.following());
    return issued;
  }

  Stall access_memory(const Executed& op, const TimedInstruction& timed, Cycle issued) {
    const LoadStoreUnit::Outcome outcome = memory_.access(op, timed, issued, self_);
    fetch_.yield(outcome.fetch_cycles);
    return outcome.stall;
  }

  /// `stage` is where it ran. If late operands pushed it down the pipeline, they explain its result.
  [[gnu::always_inline]] Edge complete(const TimedInstruction& timed, Cycle issued, int stage,
                                       const Edge& operands, const Stall& stall) {
    const Cycle start = issued + stage + stall.cycles;
    const Cycle results = start + timed.latency;
    Edge completed{std::max(results, issued + stall.cycles + timed.port_cycles), self_, Stage::issued,
                   Cause::latency};
    if (stall.cycles != 0) {
      completed.cause = stall.cause;
      completed.resource = stall.resource;
    } else if (stage > timed.traits.earliest_stage && results == completed.cycle) {
      completed = operands.plus(timed.latency);
    }
    scoreboard_.write(timed, start, self_,
                      completed.cause == Cause::latency ? Stage::issued : Stage::completed);
    counters_.micro_ops += timed.claims.size();
    return completed;
  }

  /// Sends fetch after a branch, later if it had to wait for its flags. Returns whether it was mispredicted.
  bool steer(const Executed& op, const TimedInstruction& timed, int stage, bool implied) {
    const BranchUnit::Outcome outcome = branches_.resolve(op, timed);
    if (outcome.penalty != 0) {
      const Cycle resolved = slots_.last().cycle + stage - timed.traits.earliest_stage;
      fetch_.redirect({resolved + 1 + outcome.penalty - fetch_.depth(), self_, Stage::issued,
                       outcome.mispredicted ? Cause::mispredict : Cause::taken_branch});
    } else if (op.taken || implied) {
      fetch_.redirect({});
    }
    counters_.mispredicts += outcome.mispredicted ? 1 : 0;
    return outcome.mispredicted;
  }

  Edge retire(const TimedInstruction& timed, const Edge& completed) {
    Edge retired{completed.cycle + 1, self_, Stage::completed, Cause::flow};
    retired.wait_for({retired_, self_ - 1, Stage::retired, Cause::flow});
    retired_ = retired.cycle;
    if (timed.serializing) slots_.hold_until({retired_, self_, Stage::retired, Cause::serialization});
    return retired;
  }

  const CoreDescription& core_;
  PerInstruction<TimedInstruction> timed_;
  FetchUnit fetch_;
  BranchUnit branches_;
  IssueSlots slots_;
  Scoreboard scoreboard_;
  Pipes pipes_;
  Overlap overlap_;
  LoadStoreUnit memory_;
  Counters counters_;
  Sequence self_ = 0;  ///< the instruction in hand
  Cycle retired_ = 0;
};

}  // namespace
}  // namespace portent::in_order

namespace portent {

std::unique_ptr<Pipeline> make_in_order_pipeline(const PipelineSetup& setup) {
  return std::make_unique<in_order::InOrderCore>(setup);
}

}  // namespace portent
