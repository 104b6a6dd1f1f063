#include "sim/analysis/blame.h"

#include <algorithm>
#include <cstddef>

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
/// instructions: a full window, or a mispredicted branch.
class Attribution {
 public:
  explicit Attribution(std::vector<Charge>& charges) : charges_(charges) { charges_.clear(); }

  void add(const CriticalStep& step, std::uint32_t line) {
    if (is_window(step.cause)) {
      window_ = blame_of(step);
      window_reach_ = step.distance;
      close_behind_window();
    } else if (step.cause == Cause::mispredict) {
      close_behind_branch();
    } else {
      progress_ += step.distance;
      if (step.cause == Cause::memory_dependence) mark_memory_chain();
    }
    if (step.cycles == 0) return;
    charges_.push_back({static_cast<double>(step.cycles), line, blame_of(step)});
    progress_at_.push_back(progress_);
  }

  /// The start of the earliest segment is out of sight; if it is as short as its neighbour, it is like it.
  void finish() {
    if (window_reach_ != 0 && progress_ <= last_progress_ + window_reach_) close_behind_window();
  }

 private:
  void mark_memory_chain() {
    for (std::size_t index = progress_at_.size(); index > unmarked_; --index) {
      if (progress_ - progress_at_[index - 1] > memory_chain_reach) break;
      Blame& blame = charges_[first_ + index - 1].blame;
      if (blame.cause == Cause::operand) blame = {Cause::memory_dependence};
    }
    unmarked_ = progress_at_.size();
  }

  // Each segment advances by its own progress plus the window's reach, in a time that the window does not
  // change; the share of the advance that comes from the window is the share of the time that it costs.
  void close_behind_window() {
    const double reach = larger_window * window_reach_;
    const double share = reach / std::max(reach + static_cast<double>(progress_), 1.0);
    for (std::size_t index = first_, end = charges_.size(); index < end; ++index) {
      const Charge charge = charges_[index];
      if (charge.blame.cause == Cause::flow) {
        charges_[index].blame = window_;
      } else if (is_latency(charge.blame.cause)) {
        charges_[index].cycles *= 1 - share;
        charges_.push_back({charge.cycles * share, charge.line, window_});
      }
    }
    open_segment();
  }

  void close_behind_branch() {
    for (Charge& charge : std::span(charges_).subspan(first_)) {
      if (charge.blame.cause == Cause::flow) charge.blame = {Cause::mispredict};
    }
    window_reach_ = 0;
    open_segment();
  }

  void open_segment() {
    first_ = charges_.size();
    last_progress_ = progress_;
    progress_ = 0;
    unmarked_ = 0;
    progress_at_.clear();
  }

  std::vector<Charge>& charges_;
  std::size_t first_ = 0;                   ///< the open segment's first charge
  std::vector<std::uint64_t> progress_at_;  ///< for each of its charges
  std::size_t unmarked_ = 0;
  std::uint64_t progress_ = 0;  ///< instructions that it has gone back by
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
  Attribution attribution(charges);
  for (const CriticalStep& step : path) attribution.add(step, run[culprit(step)].line);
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
