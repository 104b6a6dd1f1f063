#include "sim/validate/microbench/survey.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <bit>
#include <map>
#include <memory>
#include <utility>

#include "isa/arch/architecture.h"
#include "sim/execute/executed_trace.h"
#include "sim/execute/qemu/relocated_data.h"
#include "sim/system/simulate.h"

namespace portent {
namespace {

/// More than any cache holds.
constexpr std::size_t most_warm_lines = std::size_t{1} << 20;

std::vector<SurveyedBuffer> buffers_of(const Executable& executable) {
  const Workload& workload = *executable.workload;
  const Architecture architecture = executable.target.architecture;
  const std::vector<Extent> extents =
      buffer_extents(workload, lay_out_buffers(workload, architecture, workload.params), architecture);
  std::vector<SurveyedBuffer> buffers;
  for (const auto& [extent, address] : llvm::zip(extents, timed_addresses(executable, extents))) {
    const MemoryChoice choice = workload.memory.of_buffer(extent.name);
    buffers.push_back(
        {.address = address,
         .padded = {address - (extent.elements.start - extent.allowed.start), extent.allowed.size},
         .cold = choice.cold || workload.warm_up == 0U,
         .in_flash = info_of(architecture).bare_metal && choice.memory == MemoryKind::flash});
  }
  return buffers;
}

/// A trace has cold data at other addresses during the warm-up, which would make every round look different.
Executable with_nothing_cold(Executable executable) {
  auto workload = std::make_shared<Workload>(*executable.workload);
  Placements& placed = workload->memory;
  placed.constants.cold = placed.globals.cold = placed.buffers.cold = false;
  for (auto& [name, choice] : placed.named_buffers) choice.cold = false;
  executable.workload = std::move(workload);
  return executable;
}

class RoundWatcher {
 public:
  explicit RoundWatcher(const Executable& executable)
      : workload_(*executable.workload),
        stack_(memory_map(workload_, executable.target.architecture).stack),
        line_bytes_(info_of(executable.target).bare_metal ? 32 : 64),
        survey_{.calls = workload_.calls,
                .keeps_state = !workload_.setup.empty(),
                .buffers = buffers_of(executable)} {
    for (const SurveyedBuffer& buffer : survey_.buffers) {
      by_end_.emplace(buffer.padded.end() + guard_bytes / 2, last_use_.size());
      last_use_.emplace_back(buffer.cold ? 0 : buffer.padded.size / line_bytes_ + 2);
    }
  }

  void see(const Batch& batch, std::size_t round, std::size_t seed) {
    if (batch.starts_call) {
      if (round == 0) {
        survey_.rounds.clear();
        paths_.clear();
      }
      survey_.rounds.push_back({seed, batch.forgets_branches});
      paths_.push_back(0);
    }
    for (const Executed& op : batch.ops) {
      add_to_path(op.next_address);
      for (const MemoryAccess& access : op.accesses()) see(access, batch.measured);
    }
  }

  CallSurvey finish() {
    // Where the data change no branch and no address, one round on the measured data warms as well as any.
    if (!survey_.keeps_state && paths_.size() > 1 && llvm::all_equal(paths_))
      survey_.rounds = {{}, {0, survey_.rounds.back().forgets_branches}};
    list_warm_lines();
    return std::move(survey_);
  }

 private:
  void add_to_path(std::uint64_t address) {
    paths_.back() = std::rotl(paths_.back() ^ address, 23) * 0x9e3779b97f4a7c15;
  }

  void see(const MemoryAccess& access, bool measured) {
    add_to_path(access.address);
    const auto next = by_end_.upper_bound(access.address);
    SurveyedBuffer* buffer = next == by_end_.end() ? nullptr : &survey_.buffers[next->second];
    if (buffer == nullptr || access.address + guard_bytes < buffer->padded.start) {
      survey_.keeps_state |= access.store && !stack_.holds(access.address);
      return;
    }
    (access.store ? buffer->written : buffer->read) = true;
    if (measured || buffer->cold) return;
    const std::uint64_t first = buffer->padded.start / line_bytes_;
    const std::uint64_t end = std::min(access.address + access.bytes, buffer->padded.end());
    for (std::uint64_t line = std::max(access.address / line_bytes_, first); line * line_bytes_ < end; ++line)
      last_use_[next->second][line - first] = ++time_;
  }

  void list_warm_lines() {
    std::vector<std::pair<std::uint64_t, std::uint64_t>> uses;
    for (const auto& [buffer, times] : llvm::zip(survey_.buffers, last_use_)) {
      for (std::size_t line = 0; line < times.size(); ++line) {
        if (times[line] != 0)
          uses.emplace_back(times[line], (buffer.padded.start / line_bytes_ + line) * line_bytes_);
      }
    }
    std::ranges::sort(uses);
    for (const auto& [time, address] : std::span(uses).last(std::min(uses.size(), most_warm_lines)))
      survey_.warm_lines.push_back(address);
  }

  const Workload& workload_;
  MemorySpan stack_;
  std::uint64_t line_bytes_;
  CallSurvey survey_;
  std::map<std::uint64_t, std::size_t> by_end_;
  std::vector<std::vector<std::uint64_t>> last_use_;  ///< by buffer, then line; 0 for never
  std::vector<std::uint64_t> paths_;                  ///< for each round, a hash of all its addresses
  std::uint64_t time_ = 0;
};

/// Just before the measured call, the simulated predictor forgets only if the data decide some branch.
bool mispredicts_often(const Simulation& simulation) {
  return simulation.counters.mispredicts > std::max<std::uint64_t>(16, simulation.instructions / 1000);
}

}  // namespace

CallSurvey survey_calls(const CoreDescription& core, const Executable& executable) {
  const Workload& workload = *executable.workload;
  if (!workload.driver.empty()) {
    const Simulation run = simulate(*trace_program(executable), core);
    return {.rounds = {{0, mispredicts_often(run)}}, .calls = run.calls, .keeps_state = true};
  }
  RoundWatcher watcher(executable);
  follow_rounds(with_nothing_cold(executable), [&](const Batch& batch, std::size_t round, std::size_t seed) {
    watcher.see(batch, round, seed);
  });
  CallSurvey survey = watcher.finish();
  bool& forgets = survey.rounds.back().forgets_branches;
  forgets =
      workload.warm_up == 0U || (forgets && mispredicts_often(simulate(*trace_program(executable), core)));
  return survey;
}

}  // namespace portent
