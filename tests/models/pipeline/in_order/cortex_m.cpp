#include "tests/models/pipeline/in_order/cortex_m.h"

#include <algorithm>
#include <array>
#include <utility>

#include "isa/program.h"
#include "models/description/load.h"
#include "sim/system/simulate.h"

namespace portent::test {
namespace {

class ScriptedTrace final : public Trace, public Listener {
 public:
  ScriptedTrace(const Program& program, const std::vector<Step>& steps) : accesses_(steps.size()) {
    for (std::size_t index = 0; index < steps.size(); ++index) {
      const Step& step = steps[index];
      const Instruction& instruction = program.instructions.at(step.instruction);
      for (const std::uint64_t address : step.addresses) {
        const auto bytes = static_cast<std::uint32_t>(instruction.view.memory_bytes / step.addresses.size());
        accesses_[index].push_back({address, bytes, instruction.stores});
      }
      const std::uint64_t following = instruction.address + instruction.size;
      const std::uint64_t next = index + 1 < steps.size()
                                     ? program.instructions.at(steps[index + 1].instruction).address
                                     : following;
      ops_.push_back({&instruction, accesses_[index].data(), next,
                      static_cast<std::uint32_t>(step.addresses.size()), next != following});
    }
    unread_ = ops_;
  }

  Batch next() override { return {.ops = std::exchange(unread_, {})}; }

  void on_events(std::span<const Event> batch, std::uint64_t /*first*/) override {
    events.insert(events.end(), batch.begin(), batch.end());
  }

  std::vector<Event> events;

 private:
  std::vector<std::vector<MemoryAccess>> accesses_;
  std::vector<Executed> ops_;
  std::span<const Executed> unread_;
};

}  // namespace

const CoreDescription& m55() {
  static const CoreDescription core = load_core("cortex-m55");
  return core;
}

const CoreDescription& m85() {
  static const CoreDescription core = load_core("cortex-m85");
  return core;
}

CoreDescription changed(const CoreDescription& core, const std::vector<std::string>& changes) {
  return with_overrides(core, changes);
}

ScriptedRun::ScriptedRun(const CoreDescription& core, std::string_view text, const std::vector<Step>& steps) {
  std::string lines(text);
  std::ranges::replace(lines, ';', '\n');
  Program program = assemble(lines, "script.s", core.target);
  std::uint32_t index = 0;
  for (Instruction& instruction : program.instructions) instruction.index = index++;
  ScriptedTrace trace(program, steps);
  const std::array<Listener*, 1> listeners{&trace};
  counters_ = simulate(trace, core, listeners).counters;
  events_ = std::move(trace.events);
}

}  // namespace portent::test
