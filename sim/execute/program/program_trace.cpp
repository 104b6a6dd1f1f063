#include "sim/execute/program/program_trace.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

#include "isa/arch/architecture.h"
#include "sim/execute/qemu/qemu.h"

namespace portent {
namespace {

/// A second or two of simulation.
constexpr std::uint64_t whole_instructions = 20'000'000;
constexpr std::size_t touches_per_batch = 1024;
constexpr std::chrono::hours for_ever{24 * 365};

}  // namespace

void ProgramTrace::Unmap::operator()(PortentShared* shared) const { munmap(shared, sizeof *shared); }

ProgramTrace::ProgramTrace(const ProgramOptions& options, const Target& target,
                           std::function<void(std::uint64_t)> progress)
    : options_(options),
      progress_(std::move(progress)),
      program_(std::make_shared<ProgramFile>(options.program, target)),
      code_(program_, target),
      records_(for_ever) {
  shared_file_.fill(std::string(sizeof(PortentShared), '\0'));
  void* mapped =
      mmap(nullptr, sizeof(PortentShared), PROT_READ | PROT_WRITE, MAP_SHARED, shared_file_.descriptor(), 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  shared_.reset(static_cast<PortentShared*>(mapped));
  shared_->whole_instructions = whole_instructions;
  shared_->sampling = options.never_sample ? portent_whole : portent_undecided;

  const std::string plugin_arguments =
      fmt::format("pipe={},shared={},limit={}", records_.writing_end(), shared_file_.descriptor(),
                  options.instruction_limit.value_or(UINT64_MAX));
  process_.emplace(
      Command{.arguments = launch_command(*program_, options, target, plugin_arguments, folder_, *shared_),
              .time_limit = for_ever,
              .inherited_descriptors = {records_.writing_end(), shared_file_.descriptor()},
              .file_limit = Command::unlimited,
              .attached_output = options.keeps_standard_output ? STDOUT_FILENO : STDERR_FILENO,
              .opens_user_files = true});
  records_.close_writing_end();
  records_.unsent = [this] {
    return std::string(
        reinterpret_cast<const char*>(shared_->buffer),
        sizeof(std::uint64_t) * std::min<std::size_t>(shared_->used, std::size(shared_->buffer)));
  };
  // What is measured depends on how long the run is, and the program cannot be run twice.
  records_.spool(folder_.path() / "records",
                 [this] { return std::atomic_ref(shared_->sampling) != portent_undecided; });
  sampled_ = shared_->sampling == portent_sampled;
  if (records_.take() != portent_record_hello) fail_to_start_qemu(target.architecture);
  reader_.emplace(records_, code_, [this] { return take_record(); });
}

std::string ProgramTrace::take_bytes(std::size_t length) {
  std::string bytes;
  while (bytes.size() < length && records_.more()) {
    const std::uint64_t word = records_.take();
    bytes.append(reinterpret_cast<const char*>(&word), std::min(sizeof word, length - bytes.size()));
  }
  return bytes;
}

std::optional<std::uint64_t> ProgramTrace::take_record() {
  const std::uint64_t record = records_.take();
  const std::uint64_t value = value_of(record);
  switch (kind_of(record)) {
    case portent_record_touch:
      touches_.push_back({.address = value, .bytes = 4});
      return touches_.size() >= touches_per_batch ? std::optional<std::uint64_t>(0) : std::nullopt;
    case portent_record_frame:
      frames_.push_back(value);
      return std::nullopt;
    case portent_record_code: {
      const std::uint64_t address = records_.take();
      code_.add_code(address, take_bytes(value));
      return std::nullopt;
    }
    case portent_record_mapping: {
      const std::array words{records_.take(), records_.take(), records_.take()};
      code_.add_mapping({words[0], words[1] - words[0]}, words[2], take_bytes(value));
      return std::nullopt;
    }
    case portent_record_phase:
      if (value == portent_sampling_begins) {
        skipping_began_ = true;
        return records_.take();
      }
      if (value == portent_skipping || value == portent_entering) starts_call_ = true;
      new_sample_ |= value == portent_warming;
      if (value != portent_entering) phase_ = static_cast<PortentPhase>(value);
      return records_.take();
    default:
      check(kind_of(record) == portent_record_stopped, "the plugin's records are known");
      stop(static_cast<PortentStop>(value), records_.take());
      return std::nullopt;
  }
}

void ProgramTrace::stop(PortentStop reason, std::uint64_t address) {
  stopped_ = true;
  const std::string place = code_.describe(address);
  if (reason == portent_stop_instruction_limit) {
    warnings_.push_back(fmt::format("the program was stopped {}, at the limit of {} instructions", place,
                                    *options_.instruction_limit));
  } else if (reason == portent_stop_idle) {
    warnings_.push_back(fmt::format("the firmware does not exit; it was stopped where it idles, {}", place));
  } else if (reason == portent_stop_thread) {
    failure_ = "the program started a second thread, and only one is simulated; make it use one";
  } else if (shared_->fault_address == 0) {
    failure_ = fmt::format("the firmware took a fault {}", place);
  } else {
    failure_ = fmt::format("the firmware touched {:#x} {}, where QEMU's MPS3 AN547 board has no {}",
                           shared_->fault_address, place,
                           reason == portent_stop_device ? "device" : "memory or device");
  }
}

void ProgramTrace::finish() {
  if (!failure_.empty()) process_->kill();
  const ProcessResult result = process_->wait();
  process_.reset();
  if (stopped_ || !failure_.empty()) return;
  if (result.signal != 0)
    failure_ =
        fmt::format("the program crashed ({}) {}", strsignal(result.signal), code_.describe(shared_->block));
  if (result.status != 0)
    warnings_.push_back(fmt::format("the program exited with status {}", result.status));
}

Batch ProgramTrace::touches_as_loads() {
  made_accesses_ = std::exchange(touches_, {});
  made_ops_.assign(made_accesses_.size(), *load_);
  for (std::size_t n = 0; n < made_ops_.size(); ++n) made_ops_[n].first_access = &made_accesses_[n];
  return {.ops = made_ops_, .measured = false};
}

/// So that the analysis knows the callers of a sample, and the core's return stack does too.
Batch ProgramTrace::frames_as_calls() {
  made_ops_.clear();
  for (const std::uint64_t call : std::exchange(frames_, {}))
    made_ops_.push_back({.instruction = &code_.at(call), .taken = true});
  return {.ops = made_ops_, .measured = false, .starts_call = std::exchange(starts_call_, false)};
}

Batch ProgramTrace::read_batch() {
  own_ = false;
  if (!touches_.empty() && load_) return touches_as_loads();
  touches_.clear();
  if (!frames_.empty() && phase_ != portent_skipping) return frames_as_calls();

  // Reading ends at the record that changes these.
  Batch batch{.measured = !sampled_ || phase_ == portent_measuring,
              .starts_call = std::exchange(starts_call_, false)};
  opens_sample_ = batch.measured && std::exchange(new_sample_, false);
  has_skipped_ = skipping_began_;
  batch.ops = reader_->read();
  if (batch.ops.empty() && !records_.more()) {
    batch.ops = reader_->unfinished();
    finish();
  }
  starts_call_ |= batch.starts_call && batch.ops.empty();
  new_sample_ |= opens_sample_ && batch.ops.empty();
  own_ = true;
  instructions_read_ += batch.ops.size();
  for (std::size_t n = 0; !load_ && n < batch.ops.size(); ++n) {
    const Instruction& instruction = *batch.ops[n].instruction;
    const bool plain = instruction.loads && !instruction.stores && instruction.control == ControlFlow::none &&
                       instruction.writes.size() == 1;
    if (plain && batch.ops[n].access_count == 1 && !batch.ops[n].taken) load_ = batch.ops[n];
  }
  return batch;
}

Batch ProgramTrace::next() {
  while (process_) {
    progress_(has_skipped_ ? std::atomic_ref(shared_->instructions).load() : instructions_read_);
    try {
      if (const Batch batch = read_batch(); !batch.ops.empty()) return batch;
    } catch (const Error& error) {
      if (!process_) throw;
      failure_ = error.what();
      finish();
    }
  }
  return {};
}

}  // namespace portent
