#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "isa/support/files.h"
#include "isa/support/process.h"
#include "sim/execute/link/executable.h"
#include "sim/execute/link/harness_plan.h"
#include "sim/execute/qemu/record_stream.h"

namespace portent {

/// How a run ended.
struct Ending {
  std::string failure;  ///< what the function or driver did wrong; empty if nothing
  std::string output;   ///< the program's standard output
  std::string results;  ///< the observer's snapshots, if it was linked
};

/// One run of an executable under QEMU. Its process and files go with this object.
class Emulation {
 public:
  enum class Detail : std::uint8_t { calls, instructions };

  Emulation(const Executable& executable, const HarnessPlan& plan, Detail detail,
            std::uint64_t instruction_limit);

  RecordStream& records() { return records_; }

  /// Takes the next record, which must be about the run and not about a block.
  void follow_record();

  /// Follows the run to its end. Throws only if the fault is QEMU's or ours, not the program's.
  Ending finish();

  bool in_call() const { return in_call_; }
  std::uint64_t return_address() const { return return_address_; }
  std::uint64_t returns() const { return returns_; }
  /// Of all the calls that have returned, as the plugin counts them.
  std::uint64_t instructions() const { return instructions_; }
  std::uint64_t longest_call() const { return longest_call_; }

 private:
  std::string explain(const ProcessResult& result) const;
  std::string explain_stop(PortentStop reason, std::uint64_t address) const;
  std::string running_code() const;

  const Executable& executable_;
  std::uint64_t instruction_limit_;
  TemporaryDirectory folder_;
  RecordStream records_;
  std::optional<Process> process_;

  bool plugin_started_ = false;
  bool in_call_ = false;
  std::uint64_t return_address_ = 0;
  std::uint64_t returns_ = 0;
  std::uint64_t instructions_ = 0;
  std::uint64_t longest_call_ = 0;
  std::string stopped_;
};

}  // namespace portent
