#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace portent {

/// Tries out code that cannot be interrupted or bounded, in a process of its own and with no effect on ours.
class Rehearsal {
 public:
  struct Limits {
    std::uint64_t memory_bytes = 0;         ///< beyond what the program holds already
    std::chrono::milliseconds step_time{};  ///< of the processor
  };
  struct Collapse {
    enum class Cause : std::uint8_t { crash, memory, time };
    Cause cause = Cause::crash;
    std::string place;
  };

  /// Nothing if `work` returns or throws.
  static std::optional<Collapse> run(const Limits& limits, const std::function<void(Rehearsal&)>& work);

  /// Starts the time for a step afresh.
  void begin_step() const;

  /// Asked for Collapse::place, if set, at the moment of a collapse.
  std::function<std::string()> place;

 private:
  explicit Rehearsal(const Limits& limits) : limits_(limits) {}

  Limits limits_;
};

}  // namespace portent
