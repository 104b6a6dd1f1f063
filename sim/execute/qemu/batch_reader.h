#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "isa/trace/trace.h"
#include "sim/execute/qemu/code_map.h"
#include "sim/execute/qemu/emulation.h"

namespace portent {

/// Turns the blocks and accesses of one run into executed instructions.
class BatchReader {
 public:
  /// Takes the next record, which is not about a block. To end the batch there, gives the address that runs
  /// next.
  using OtherRecord = std::function<std::optional<std::uint64_t>()>;

  BatchReader(RecordStream& records, CodeSource& code, OtherRecord other)
      : records_(records), code_(code), other_(std::move(other)) {}

  /// For a workload, whose batches end where a call does.
  BatchReader(Emulation& run, CodeSource& code);

  /// The next executions. Empty if the run ends first.
  std::span<const Executed> read();

  /// What had run when the last read() met the end.
  std::span<const Executed> unfinished() { return finish_batch(); }

 private:
  struct Block {
    std::uint64_t address = 0;
    std::vector<Executed> ops;  ///< as if each fell through
    bool execute = false;       ///< z's ex or exrl alone: QEMU runs its target as a block at the same address
  };

  void define_block(std::size_t count, std::uint64_t address);
  bool enter_block(const Block& block);
  void add_access(std::uint64_t record);
  void add_probed(std::uint64_t record, std::uint64_t value);
  void leave_for(std::uint64_t address);
  std::span<const Executed> finish_batch();

  RecordStream& records_;
  CodeSource& code_;
  OtherRecord other_;
  std::vector<Block> blocks_;
  std::vector<Executed> ops_;
  std::vector<MemoryAccess> accesses_;
  std::size_t block_start_ = 0;  ///< in ops_
};

}  // namespace portent
