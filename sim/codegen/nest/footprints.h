#pragma once

// The memory that a loop nest touches. Several iterations of its outer loop may run side by side only if none
// writes what another uses; what analysis cannot prove of that is tested before the nest starts.

#include <string>
#include <utility>
#include <vector>

namespace llvm {
class Instruction;
class Loop;
class SCEV;
class SCEVExpander;
class Value;
}  // namespace llvm

namespace portent {

struct LoopSite;

/// Whether the value can be computed just before `site.loop` starts.
bool is_known_before(const llvm::SCEV* value, const LoopSite& site);

/// How one load or store moves through a nest.
struct NestAccess {
  llvm::Instruction* access = nullptr;
  const llvm::SCEV* address = nullptr;
  const llvm::SCEV* outer_step = nullptr;  ///< in bytes; null if it has none
  std::vector<const llvm::SCEV*> inner_steps;
  /// Offsets from the base pointer during the first outer iteration; null if they have no known bounds.
  const llvm::SCEV* lowest = nullptr;
  const llvm::SCEV* end = nullptr;
};

class Footprints {
 public:
  /// `site.loop` is the outer loop, and `accesses` are all of its loads and stores.
  Footprints(const LoopSite& site, const std::vector<llvm::Instruction*>& accesses);

  /// Why outer iterations cannot be told apart, or nothing.
  const std::string& obstacle() const { return obstacle_; }

  /// Whether every outer iteration writes the same array, as the rows of a matrix product do. Copies of an
  /// inner iteration must then keep their order, so they cannot be lanes.
  bool updates_in_place() const;

  /// Whether the nest reads nothing that it writes, so that its last iterations may run twice.
  bool can_repeat() const;

  bool is_written(const llvm::Instruction& access) const { return stream_of(access).written; }

  /// 1 or -1 if the next outer iteration takes the element after or before; otherwise 0.
  int direction_of(const llvm::Instruction& access) const;

  /// True if `together` iterations at a time are independent, in a nest whose outer loop has `backedges`.
  llvm::Value* emit_tests(unsigned together, const llvm::SCEV* backedges, llvm::SCEVExpander& expander) const;

  /// Tells alias analysis what the tests showed. `copies[i]` are made from `accesses()[i]`.
  /// `one_each`: every copy belongs to a single iteration.
  void annotate(const std::vector<std::vector<llvm::Instruction*>>& copies, bool one_each) const;

  std::vector<llvm::Instruction*> accesses() const;

 private:
  /// The accesses that share a base pointer and an outer step.
  struct Stream {
    const llvm::SCEV* base = nullptr;
    const llvm::SCEV* step = nullptr;
    std::vector<NestAccess> members;
    bool written = false;

    bool is_bounded() const;
    bool is_one_address() const;
  };

  const Stream& stream_of(const llvm::Instruction& access) const;
  std::string check_against_itself(const Stream& stream, const LoopSite& site) const;
  void find_conflicts(const LoopSite& site);

  llvm::Loop* outer_;
  std::vector<Stream> streams_;
  std::vector<std::pair<unsigned, unsigned>> conflicts_;  ///< the pairs of streams to test
  std::string obstacle_;
};

}  // namespace portent
