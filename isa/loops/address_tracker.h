#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "isa/arch/architecture.h"
#include "isa/trace/trace.h"

namespace portent {

inline std::uint64_t address_mask(Architecture architecture) {
  return ~std::uint64_t{0} >> (64 - 8 * info_of(architecture).pointer_bytes);
}

/// Follows integer arithmetic through a stream of instructions, to say which bytes each one touches.
/// A value that it cannot know becomes an arbitrary aligned number, the same for the same origin, so
/// that equal addresses stay equal and unrelated ones lie far apart.
class AddressTracker {
 public:
  explicit AddressTracker(const Target& target);
  AddressTracker(const AddressTracker&) = delete;
  AddressTracker& operator=(const AddressTracker&) = delete;
  ~AddressTracker();

  /// Forgets every value.
  void reset();

  void set(RegisterId id, std::uint64_t value);
  /// Gives the register an unknown value, distinct for each `origin`.
  void forget(RegisterId id, std::uint64_t origin);
  std::uint64_t value(RegisterId id) const;

  /// Executes one instruction and returns its accesses, which last until the next call.
  /// Instructions are remembered by `index`, so they must all belong to one trace.
  std::span<const MemoryAccess> step(const Instruction& instruction);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace portent
