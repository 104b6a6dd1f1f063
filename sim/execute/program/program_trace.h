// Runs a linked program under QEMU, from its start to its exit. A short run is measured whole. Of a long one,
// only the samples that plugin/whole_program.h describes are measured; the cache lines that are used between
// them come as unmeasured loads.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "isa/support/memory_file.h"
#include "isa/support/process.h"
#include "sim/execute/program/launch.h"
#include "sim/execute/program/program_code.h"
#include "sim/execute/qemu/batch_reader.h"

namespace portent {

class ProgramTrace final : public Trace {
 public:
  /// `progress` is told the instructions so far, every few milliseconds.
  ProgramTrace(const ProgramOptions& options, const Target& target,
               std::function<void(std::uint64_t)> progress);

  /// If the program fails, the trace just ends.
  Batch next() override;
  std::vector<std::string> warnings() const override { return warnings_; }

  bool sampled() const { return sampled_; }
  std::uint64_t instructions() const { return shared_->instructions; }
  std::uint64_t calls() const { return shared_->calls; }
  /// Why the program did not reach its exit; empty if it did.
  const std::string& failure() const { return failure_; }

  // Of the last batch.
  bool is_programs_own() const { return own_; }
  bool has_skipped() const { return has_skipped_; }  ///< some of what is to be measured, before it
  bool opens_sample() const { return opens_sample_; }

 private:
  struct Unmap {
    void operator()(PortentShared* shared) const;
  };

  std::optional<std::uint64_t> take_record();
  std::string take_bytes(std::size_t length);
  Batch read_batch();
  Batch touches_as_loads();
  Batch frames_as_calls();
  void stop(PortentStop reason, std::uint64_t address);
  void finish();

  ProgramOptions options_;
  std::function<void(std::uint64_t)> progress_;
  std::shared_ptr<const ProgramFile> program_;
  ProgramCode code_;
  TemporaryDirectory folder_;
  MemoryFile shared_file_;
  std::unique_ptr<PortentShared, Unmap> shared_;
  RecordStream records_;
  std::optional<Process> process_;
  std::optional<BatchReader> reader_;

  PortentPhase phase_ = portent_skipping;
  bool sampled_ = false;
  bool stopped_ = false;
  bool starts_call_ = true;
  bool new_sample_ = false;
  bool opens_sample_ = false;
  bool own_ = false;
  std::uint64_t instructions_read_ = 0;
  bool skipping_began_ = false;
  bool has_skipped_ = false;
  std::optional<Executed> load_;  ///< one of the program's, to stand for those that were skipped
  std::vector<MemoryAccess> touches_;
  std::vector<std::uint64_t> frames_;
  std::vector<Executed> made_ops_;
  std::vector<MemoryAccess> made_accesses_;
  std::string failure_;
  std::vector<std::string> warnings_;
};

}  // namespace portent
