#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "isa/instruction.h"

namespace portent {

/// Adjacent bytes that one instruction moves in one direction are one access.
struct MemoryAccess {
  std::uint64_t address = 0;
  std::uint32_t bytes = 0;
  bool store = false;
};

/// One execution of an instruction.
struct Executed {
  const Instruction* instruction = nullptr;
  const MemoryAccess* first_access = nullptr;
  std::uint64_t next_address = 0;  ///< where control went
  std::uint32_t access_count = 0;
  bool taken = false;
  bool mispredicted = false;  ///< set only in a replay, where even a perfect predictor then gets it wrong

  std::span<const MemoryAccess> accesses() const { return {first_access, access_count}; }
};

/// Consecutive executions, a few thousand at most.
struct Batch {
  std::span<const Executed> ops;
  bool measured = true;      ///< false while caches, predictors and the pipeline warm up
  bool starts_call = false;  ///< the pipeline is empty before the first of these
  /// These open a call that follows another back to back: the caller has set the argument registers again.
  bool repeats_call = false;
  /// All before these ran on the measured data, whose branch outcomes the predictor must not know by heart.
  bool forgets_branches = false;
};

/// A stream of executed instructions, read once, in constant memory.
class Trace {
 public:
  virtual ~Trace() = default;

  /// Empty at the end. A batch lasts until the next call; its instructions last as long as the trace.
  virtual Batch next() = 0;

  /// Loop mode: every access hits L1 and every branch is predicted.
  virtual bool idealised() const { return false; }

  /// What the user should know about this trace. Complete once it has been read to the end.
  virtual std::vector<std::string> warnings() const { return {}; }
};

/// Starts the same trace afresh, for analyses that simulate it more than once.
using TraceFactory = std::function<std::unique_ptr<Trace>()>;

}  // namespace portent
