#include "sim/analysis/blame.h"

#include <algorithm>
#include <cstddef>
#include <utility>

namespace portent {
namespace {

/// A chain counts as one through memory for this many instructions after a forwarded load.
constexpr std::uint32_t memory_chain_reach = 128;

/// The window is blamed for the latency that one this many times as large would hide.
constexpr double larger_window = 4;

/// A chain with this share of the path is a bound of its own, whatever the ports do.
constexpr double unbroken_chain = 0.95;

bool is_window(Cause cause) { return kind_of(cause) == BottleneckKind::window; }

bool is_latency(Cause cause) { return cause == Cause::operand || cause == Cause::memory_dependence; }

/// Waiting for a value, a port or a slot is the doing of the instruction that is waited for.
std::uint32_t culprit(const CriticalStep& step) {
  const bool earlier = step.cause == Cause::operand || step.cause == Cause::port ||
                       step.cause == Cause::mispredict || step.cause == Cause::taken_branch ||
                       is_window(step.cause);
  return earlier ? step.from : step.to;
}

Blame blame_of(const CriticalStep& step) {
  switch (step.cause) {
    case Cause::latency:
      return {Cause::operand};
    case Cause::port:
    case Cause::issue_queue:
    case Cause::rename_registers:
    case Cause::cache_miss:
      return {step.cause, step.resource};
    default:
      return {step.cause};
  }
}

/// Takes a path latest step first. A segment is the stretch between two edges that restart the flow of
/// instructions: a full window, or a mispredicted branch. Latency in it would overlap with later work but
/// for that edge, unless it is part of a recurrence.
class Attribution {
 public:
  Attribution(std::span<const Passage> run, std::vector<Charge>& charges) : run_(run), charges_(charges) {
    charges_.clear();
  }

  void add(const CriticalStep& step) {
    if (is_window(step.cause)) {
      window_ = blame_of(step);
      window_reach_ = step.distance;
      close_behind_window();
    } else if (step.cause == Cause::mispredict) {
      window_reach_ = 0;
      close({Cause::mispredict}, 0);
    } else {
      progress_ += step.distance;
      if (step.cause == Cause::memory_dependence) mark_memory_chain(step.to);
    }
    if (step.cycles == 0) return;
    const std::uint32_t position = culprit(step);
    Charge& charge =
        charges_.emplace_back(Charge{static_cast<double>(step.cycles), run_[position].line, blame_of(step)});
    positions_.push_back(position);
    if (is_latency(charge.blame.cause)) visit(charge.line, position);
  }

  /// The start of the earliest segment is out of sight; if it is as short as its neighbour, it is like it.
  void finish() {
    if (window_reach_ != 0 && progress_ <= last_progress_ + window_reach_) close_behind_window();
  }

 private:
  struct Visit {
    std::uint32_t segment = 0;
    std::uint32_t position = 0;
    bool recurs = false;  ///< the segment has latency from two executions of the line
  };

  void visit(std::uint32_t line, std::uint32_t position) {
    if (line >= visits_.size()) visits_.resize(line + 1);
    Visit& last = visits_[line];
    last = {segment_, position, last.segment == segment_ && (last.recurs || last.position != position)};
  }

  void mark_memory_chain(std::uint32_t load) {
    for (; unmarked_ < positions_.size(); ++unmarked_) {
      Blame& blame = charges_[first_ + unmarked_].blame;
      if (blame.cause == Cause::operand && positions_[unmarked_] <= load + memory_chain_reach)
        blame = {Cause::memory_dependence};
    }
  }

  // A segment advances by its own progress plus the window's reach, in a time that the window does not
  // change; the share of the advance that comes from the window is the share of a recurrence that it costs.
  void close_behind_window() {
    const double reach = larger_window * window_reach_;
    close(window_, reach / std::max(reach + static_cast<double>(progress_), 1.0));
  }

  void close(Blame restart, double share_of_recurrence) {
    for (std::size_t index = first_, end = charges_.size(); index < end; ++index) {
      const Charge charge = charges_[index];
      const bool latency = is_latency(charge.blame.cause);
      if (latency && visits_[charge.line].recurs) {
        charges_[index].cycles *= 1 - share_of_recurrence;
        charges_.push_back({charge.cycles * share_of_recurrence, charge.line, restart});
      } else if (latency || charge.blame.cause == Cause::flow) {
        charges_[index].blame = restart;
      }
    }
    ++segment_;
    first_ = charges_.size();
    last_progress_ = std::exchange(progress_, 0);
    unmarked_ = 0;
    positions_.clear();
  }

  std::span<const Passage> run_;
  std::vector<Charge>& charges_;
  std::vector<Visit> visits_;  ///< by line

  // The open segment.
  std::uint32_t segment_ = 1;
  std::size_t first_ = 0;                 ///< its first charge
  std::vector<std::uint32_t> positions_;  ///< in the run, of each of its charges
  std::size_t unmarked_ = 0;              ///< the first of those since the last forwarded load
  std::uint64_t progress_ = 0;            ///< instructions that it has gone back by

  // The one before it.
  std::uint64_t last_progress_ = 0;
  Blame window_;
  std::uint32_t window_reach_ = 0;
};

}  // namespace

BottleneckKind kind_of(Cause cause) {
  switch (cause) {
    case Cause::port:
    case Cause::result_bus:
    case Cause::read_ports:
      return BottleneckKind::port;
    case Cause::operand:
    case Cause::latency:
    case Cause::serialization:
      return BottleneckKind::dependency;
    case Cause::memory_dependence:
      return BottleneckKind::memory_dependency;
    case Cause::reorder_buffer:
    case Cause::issue_queue:
    case Cause::rename_registers:
    case Cause::load_queue:
    case Cause::store_queue:
      return BottleneckKind::window;
    case Cause::mispredict:
      return BottleneckKind::branch;
    case Cause::cache_miss:
    case Cause::instruction_memory:
    case Cause::memory_conflict:
      return BottleneckKind::cache;
    case Cause::flow:
    case Cause::fetch_width:
    case Cause::taken_branch:
    case Cause::dispatch_width:
    case Cause::decode_group:
    case Cause::retire_width:
      break;
  }
  return BottleneckKind::front_end;
}

void assign_blame(std::span<const Passage> run, std::span<const CriticalStep> path,
                  std::vector<Charge>& charges) {
  Attribution attribution(run, charges);
  for (const CriticalStep& step : path) attribution.add(step);
  attribution.finish();
}

void blame_saturated_port(unsigned port, double busy, std::vector<Charge>& charges) {
  if (busy < saturation) return;
  double total = 0;
  double chain = 0;
  double window = 0;
  for (const Charge& charge : charges) {
    total += charge.cycles;
    if (is_latency(charge.blame.cause)) chain += charge.cycles;
    if (is_window(charge.blame.cause)) window += charge.cycles;
  }
  const double idle = total * std::max(1 - busy, 0.0);
  if (chain >= unbroken_chain * total || chain + window <= idle) return;
  const double kept = idle / (chain + window);
  for (Charge& charge : charges) {
    if (is_latency(charge.blame.cause) || is_window(charge.blame.cause)) charge.cycles *= kept;
  }
  charges.push_back({chain + window - idle, Charge::no_line, {Cause::port, static_cast<std::uint8_t>(port)}});
}

}  // namespace portent
