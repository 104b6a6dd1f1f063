#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "models/description/description.h"
#include "models/pipeline/event.h"
#include "sim/system/simulate.h"

namespace portent {

/// A small, roomy out-of-order AArch64 core, on which a test sets only what matters to it.
///
/// Eight wide. Ports: I0 I1, L0 L1, D, B0 B1, V0 V1. Latencies: integer 1, mul 3, sdiv 12 (unpipelined),
/// load 4, fadd 2, fmul 3, fmadd 4, fsqrt 40 (pipelined).
class TinyCore {
 public:
  /// `key: value` lines of the `out_of_order` section.
  TinyCore& structure(std::string_view yaml);
  /// A top-level `key: value`.
  TinyCore& with(std::string_view yaml);
  /// The inside of a rule's braces, but for its name and source. It goes before the standard rules.
  TinyCore& rule(std::string_view yaml);
  /// As `--set` takes it.
  TinyCore& set(std::string assignment);

  CoreDescription build() const;

 private:
  std::string structure_;
  std::string top_level_;
  std::vector<std::string> rules_;
  std::vector<std::string> overrides_;
};

/// A loop body, its instructions separated by semicolons, simulated in loop mode.
class LoopRun {
 public:
  struct Options {
    std::uint64_t iterations = 800;
    std::uint64_t x0 = 0;  ///< its start value, if not 0
    bool caches = false;   ///< accesses can miss
    bool listen = true;
  };

  LoopRun(const CoreDescription& core, std::string_view body, const Options& options);
  LoopRun(const CoreDescription& core, std::string_view body) : LoopRun(core, body, Options{}) {}

  double cycles_per_iteration() const { return static_cast<double>(simulation_.cycles) / iterations_; }
  const Simulation& simulation() const { return simulation_; }

  /// Of every instruction, warm-up included. Their pointers are null.
  const std::vector<Event>& events() const { return events_; }

  /// A stamp of the body's instruction at that position, in the last iteration.
  const Stamp& last(std::size_t position, Stage stage) const;

 private:
  Simulation simulation_;
  std::vector<Event> events_;
  std::size_t body_size_ = 0;
  double iterations_ = 0;
};

double cycles_per_iteration(const CoreDescription& core, std::string_view body);

/// The text that many times over, each copy ended by a semicolon.
std::string repeated(std::string_view text, unsigned times);

}  // namespace portent
