#include "sim/execute/verify/observed_program.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

#include "sim/execute/platform/platform.h"
#include "sim/execute/qemu/batch_reader.h"

namespace portent {
namespace {

/// Of a driver's snapshots.
constexpr std::uint64_t snapshot_budget = std::uint64_t{128} << 20;

/// Covers the globals with as few spans as the observer takes, joining the nearest first.
std::vector<MemorySpan> spans_of(const std::vector<Global>& globals) {
  for (std::uint64_t gap = 256;; gap *= 4) {
    std::vector<MemorySpan> spans;
    for (const Global& global : globals) {
      if (spans.empty() || global.span.start > spans.back().end() + gap) spans.push_back(global.span);
      spans.back().size = std::max(spans.back().size, global.span.end() - spans.back().start);
    }
    if (spans.size() <= portent_max_spans) return spans;
  }
}

/// Zeros stay, as they have no rounding error.
CallInputs disturbed(CallInputs inputs, Noise noise, Architecture architecture) {
  std::mt19937_64 random(static_cast<unsigned>(noise));
  for (const PlacedBuffer& buffer : inputs.buffers) {
    const std::size_t size = size_of(buffer.type);
    const auto most = static_cast<std::int64_t>(input_noise_ulps(size));
    for (std::uint64_t at = buffer.offset; is_float(buffer.type) && at < buffer.end(); at += size) {
      const std::uint64_t bits = load_bits(architecture, &inputs.memory[at], size);
      const double value = float_value(buffer.type, bits);
      std::int64_t step = (noise == Noise::inputs_up) == (value > 0) ? most : -most;
      if (noise > Noise::inputs_down) step = static_cast<std::int64_t>(random() % (4 * most + 1)) - 2 * most;
      if (value != 0 && std::isfinite(value) && std::isfinite(float_value(buffer.type, bits + step)))
        store_bits(architecture, &inputs.memory[at], size, bits + step);
    }
  }
  return inputs;
}

/// The driver's blocks that last through a call.
std::vector<Extent> heap_extents(const ObservedCall& call) {
  std::vector<Extent> extents;
  for (const Piece& piece : call.after.pieces) {
    if (piece.kind != portent_callers_block) continue;
    const MemorySpan block{piece.address + portent_red_zone, piece.bytes.size() - 2 * portent_red_zone};
    extents.push_back({piece.block_name(), 0, block, block, {piece.address, piece.bytes.size()}});
  }
  return extents;
}

struct TracedCall {
  std::uint64_t instructions = 0;
  std::vector<Overrun> overruns;
};

/// Follows every access of a run. It stops at a write that leaves the guard bytes, which may do any damage,
/// and gives that as the `failure`.
std::vector<TracedCall> trace_calls(Emulation& run, const Executable& executable,
                                    const std::function<std::vector<Extent>(std::size_t)>& extents_of_call,
                                    std::string& failure) {
  CodeMap code(executable);
  BatchReader reader(run, code);
  std::vector<TracedCall> calls;
  while (run.records().more()) {
    run.follow_record();
    if (!run.in_call()) continue;
    BoundsChecker checker(extents_of_call(calls.size()), executable.target);
    std::uint64_t instructions = 0;
    while (run.in_call()) {
      const std::span<const Executed> ops = reader.read();
      if (ops.empty()) return calls;
      instructions += ops.size();
      checker.check(ops);
      for (const Overrun& overrun : checker.overruns()) {
        if (!overrun.store || overrun.reach <= guard_bytes || !run.in_call()) continue;
        failure = overrun.first;
        while (run.records().more()) run.records().skip();
        return calls;
      }
    }
    calls.push_back({instructions, checker.overruns()});
  }
  return calls;
}

}  // namespace

ObservedProgram::ObservedProgram(const Executable& executable)
    : executable_(link_with_observer(executable)),
      symbols_(executable_),
      global_spans_(spans_of(symbols_.globals())) {}

std::string ObservedProgram::watch(const BufferLayout& buffers, std::optional<Noise> noise) const {
  const Workload& workload = *executable_.workload;
  const Architecture architecture = executable_.target.architecture;
  const KeptRegisters& convention = platform_of(architecture).kept;
  PortentWatch watch{.function = executable_.function_address,
                     .main = executable_.main_address,
                     .stack_slot = convention.stack,
                     .marked_slots = convention.callee_saved & ~convention.arguments,
                     .scratch_slots = convention.scratch,
                     .restored_slots = convention.callee_saved | std::uint64_t{1} << convention.stack |
                                       std::uint64_t{1} << convention.link,
                     .rounding = noise == Noise::round_up     ? convention.round_up
                                 : noise == Noise::round_down ? convention.round_down
                                                              : 0,
                     .stack_end = memory_map(workload, architecture).stack.end(),
                     .budget = workload.driver.empty() ? ~std::uint64_t{0} : snapshot_budget,
                     .buffers = {buffers.address, buffers.size}};
  for (std::size_t i = 0; i < global_spans_.size(); ++i)
    watch.globals[i] = {global_spans_[i].start, global_spans_[i].size};
  std::string bytes(sizeof watch, '\0');
  const auto words = std::bit_cast<std::array<std::uint64_t, sizeof watch / 8>>(watch);
  for (std::size_t i = 0; i < words.size(); ++i) store_bits(architecture, &bytes[8 * i], 8, words[i]);
  return bytes;
}

ObservedRun ObservedProgram::run(const Workload& workload, std::span<const TestCase* const> cases,
                                 const RunOptions& options) const {
  const Architecture architecture = executable_.target.architecture;
  const bool driven = !workload.driver.empty();
  HarnessPlan plan(executable_);
  if (driven) {
    plan.add_bytes(executable_.watch_address, watch({}, options.noise));
    plan.add_driver();
  }
  for (const TestCase* each : cases) {
    plan.add_bytes(executable_.watch_address, watch(each->inputs, options.noise));
    for (const auto& [name, contents] : each->globals) {
      if (const Global* global = symbols_.global_named(name))
        plan.add_bytes(global->span.start, std::string_view(contents).substr(0, global->span.size));
    }
    if (options.noise >= Noise::inputs_up) {
      plan.add_calls(disturbed(each->inputs, *options.noise, architecture), 1, 1);
    } else {
      plan.add_calls(each->inputs, 1, 1);
    }
  }

  ObservedRun observation;
  std::vector<TracedCall> traced;
  const bool traces = options.check_bounds && !driven;
  Emulation run(executable_, plan, traces ? Emulation::Detail::instructions : Emulation::Detail::calls,
                options.instruction_limit);
  if (traces) {
    const auto extents = [&](std::size_t call) {
      return buffer_extents(workload, cases[call]->inputs, architecture);
    };
    traced = trace_calls(run, executable_, extents, observation.failure);
  }
  while (run.records().more()) {
    if (run.returns() > options.call_limit)
      return {.failure = fmt::format("the driver had not ended after {} calls", options.call_limit)};
    run.follow_record();
  }
  Ending ending = run.finish();
  if (observation.failure.empty()) observation.failure = std::move(ending.failure);
  observation.output = std::move(ending.output);
  observation.returns = run.returns();
  observation.longest_call = run.longest_call();
  observation.text = std::make_shared<std::string>(std::move(ending.results));
  static_cast<Snapshots&>(observation) = read_snapshots(*observation.text, architecture);
  std::vector<ObservedCall>& calls = observation.calls;
  if (traces) calls.resize(std::min(calls.size(), traced.size()));

  // A driver's blocks are known only now, so their bounds take a second run.
  const auto has_blocks = [](const ObservedCall& call) { return !heap_extents(call).empty(); };
  const bool all_observed = !observation.program || observation.program->number == observation.returns;
  if (options.check_bounds && driven && observation.failure.empty() && all_observed &&
      std::ranges::any_of(calls, has_blocks)) {
    const auto extents = [&](std::size_t index) {
      const auto call = std::ranges::lower_bound(calls, index + 1, {}, &ObservedCall::number);
      return call != calls.end() && call->number == index + 1 ? heap_extents(*call) : std::vector<Extent>();
    };
    Emulation again(executable_, plan, Emulation::Detail::instructions, options.instruction_limit);
    traced = trace_calls(again, executable_, extents, observation.failure);
  }
  if (observation.program) observation.program->instructions = observation.longest_call;
  for (ObservedCall& call : calls) {
    call.instructions = observation.longest_call;
    if (call.number > traced.size()) continue;
    call.instructions = traced[call.number - 1].instructions;
    call.overruns = std::move(traced[call.number - 1].overruns);
  }
  return observation;
}

std::vector<Buffer> ObservedProgram::zeroed_globals(const Snapshot& start) const {
  std::vector<Buffer> buffers;
  for (const Global& global : symbols_.globals()) {
    if (!global.visible || !global.type) continue;
    if (start.bytes(global.span).find_first_not_of('\0') != std::string_view::npos) continue;
    const auto count = static_cast<std::int64_t>(global.span.size / size_of(*global.type));
    buffers.push_back({.name = global.name, .type = *global.type, .count = Expression(count)});
  }
  return buffers;
}

}  // namespace portent
