// The harness is compiled once and serves every workload. A plan tells it what to load and what to call.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "sim/execute/link/executable.h"
#include "sim/execute/platform/memory_map.h"
#include "sim/execute/runtime/plan.h"
#include "sim/execute/workload/inputs.h"

namespace portent {

/// The steps that the harness follows in one run.
class HarnessPlan {
 public:
  explicit HarnessPlan(const Executable& executable);

  /// In each round the buffers are set afresh and the function is called `calls` times.
  void add_calls(const CallInputs& inputs, unsigned rounds, unsigned calls);

  struct Round {
    std::size_t inputs = 0;  ///< which of them
    /// It is left out if the calls before it have run this many instructions.
    std::optional<std::uint64_t> unless_run;
  };

  /// The same where the rounds differ.
  void add_rounds(std::span<const CallInputs> inputs, std::span<const Round> rounds, unsigned calls);

  void add_driver();

  void add_bytes(std::uint64_t address, std::string_view bytes) { steps_ += load(address, bytes); }

  std::string steps() const;
  const std::string& inputs() const { return inputs_; }
  bool counts_instructions() const { return counts_instructions_; }

 private:
  std::uint64_t frame_address(const CallFrame& frame) const;
  std::string encode(const PortentStep& step) const;
  std::string load(std::uint64_t address, std::string_view bytes);

  const Executable& executable_;
  Architecture architecture_;
  MemorySpan stack_;
  std::string steps_;
  std::string inputs_;
  bool counts_instructions_ = false;
};

}  // namespace portent
