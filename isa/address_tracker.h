#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "isa/target.h"
#include "isa/trace.h"

namespace portent {

/// Follows integer arithmetic through a stream of instructions, to say which bytes each one touches.
/// A value that it cannot know becomes an arbitrary aligned number, the same for the same origin, so
/// that equal addresses stay equal and unrelated ones lie far apart.
class AddressTracker {
 public:
  explicit AddressTracker(const Target& target);
  AddressTracker(const AddressTracker&) = delete;
  AddressTracker& operator=(const AddressTracker&) = delete;
  ~AddressTracker();

  void set(RegisterId id, std::uint64_t value);
  std::uint64_t value(RegisterId id) const;

  /// Executes one instruction and returns its accesses, which last until the next call. Where real
  /// ones were `observed` they are returned instead, and correct the base register.
  /// Instructions are remembered by `index`, so they must all belong to one trace.
  std::span<const MemoryAccess> step(const Instruction& instruction,
                                     std::span<const MemoryAccess> observed = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace portent
