// The interpreter's path through the code, tests and prologue included, is a trace that the simulator can
// time.
#include <bit>

#include "sim/reschedule/check/checker.h"
#include "sim/system/simulate.h"

namespace portent::resched {
namespace {

class InterpretedTrace final : public Trace {
 public:
  explicit InterpretedTrace(const Interpretation& run) {
    accesses_.reserve(run.observations.size());
    auto seen = run.observations.begin();
    for (const auto& [instruction, taken] : run.steps) {
      Executed& op = ops_.emplace_back(
          Executed{instruction, accesses_.data() + accesses_.size(),
                   taken ? instruction->branch_target : instruction->address + instruction->size, 0, taken});
      if (seen == run.observations.end() || seen->instruction != instruction) continue;
      const Observation& access = *seen++;
      if (access.bytes == 0) continue;
      const std::uint32_t bytes = instruction->view.memory_bytes;
      const std::uint64_t share = access.bytes > bytes ? (instruction->view.opcode[8] - '0') * bytes : 0;
      // An address made from hashes has no alignment, where a real one would.
      const std::uint64_t alignment = std::min(std::bit_floor(bytes), 16U);
      accesses_.push_back({(access.address + share) & ~(alignment - 1), bytes, access.stores});
      op.access_count = 1;
    }
  }

  /// The first time through warms the front end.
  Batch next() override {
    constexpr std::size_t batch_size = 1024;
    if (position_ == 2 * ops_.size()) return {};
    const std::size_t first = position_ % ops_.size();
    const Batch batch{.ops = std::span(ops_).subspan(first, std::min(batch_size, ops_.size() - first)),
                      .measured = position_ >= ops_.size(),
                      .starts_call = first == 0};
    position_ += batch.ops.size();
    return batch;
  }

  bool idealised() const override { return true; }

 private:
  std::vector<Executed> ops_;
  std::vector<MemoryAccess> accesses_;
  std::size_t position_ = 0;
};

}  // namespace

double cycles_in_place_of(const Replacement& replacement, std::span<const Instruction> code,
                          std::int64_t trips, const CoreDescription& core) {
  const StartingStates states(replacement.original, replacement.begin, replacement.is_loop, replacement.hint);
  const std::int64_t distance = replacement.hint ? trips * std::abs(replacement.hint->step) : 0;
  const InterpreterLimits limits{static_cast<unsigned>(replacement.hint ? trips + 2 : trips - 1),
                                 replacement.is_loop && !replacement.hint};
  InterpretedTrace trace(Interpreter(core.target, code).run(states.state(distance), limits));
  return static_cast<double>(simulate(trace, core).cycles);
}

}  // namespace portent::resched
