#include "sim/execute/qemu/emulation.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "sim/execute/qemu/code_map.h"
#include "sim/execute/qemu/qemu.h"

namespace portent {
namespace {

namespace fs = std::filesystem;

constexpr const char* elf_file = "portent.elf";

/// RecordStream keeps the real limit, which leaves out the time that QEMU waits for the simulation.
constexpr std::chrono::hours no_time_limit{24 * 365};

/// Lets a driver read the files beside its workload, while the new ones that it writes are thrown away.
void mirror_folder(const fs::path& from, const fs::path& to) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(from, ignored)) {
    const fs::path name = entry.path().filename();
    if (name.stem() != "portent") fs::create_symlink(entry.path(), to / name, ignored);
  }
}

std::string describe_access(std::uint64_t address, const MemoryMap& map) {
  constexpr std::uint64_t large_frame = 1 << 16;
  if (address < 1024) return "it used a null pointer";
  if (MemorySpan{map.stack.start - large_frame, large_frame}.holds(address)) return "the stack overflowed";
  return fmt::format("it touched {:#x}, outside every buffer; check the counts and the arguments", address);
}

std::string describe_fault(const std::string& bytes, const Executable& executable) {
  const Architecture architecture = executable.target.architecture;
  const auto field = [&](std::size_t offset) { return load_bits(architecture, &bytes[offset], 8); };
  const std::uint64_t instruction = field(offsetof(PortentFault, instruction));
  const std::string place = instruction == 0 ? "" : " at " + CodeMap(executable).describe(instruction);
  const MemoryMap map = memory_map(*executable.workload, architecture);
  switch (const int signal = field(offsetof(PortentFault, signal))) {
    case SIGSEGV:
      return fmt::format("{}: {}", place, describe_access(field(offsetof(PortentFault, address)), map));
    case SIGBUS:
      return place + ": a misaligned access";
    case SIGFPE:
      return place + ": a division by zero or overflow, here or just after";
    case SIGILL:
    case SIGTRAP:
      return place + ": a trap, or an instruction that QEMU cannot run";
    default:
      return fmt::format("{}: {}", place, strsignal(signal));
  }
}

std::string quoted_errors(const ProcessResult& result) {
  const llvm::StringRef words = llvm::StringRef(result.errors).take_back(1000).trim();
  return words.empty() ? "" : ":\n" + words.str();
}

}  // namespace

Emulation::Emulation(const Executable& executable, const HarnessPlan& plan, Detail detail,
                     std::uint64_t instruction_limit)
    : executable_(executable),
      instruction_limit_(instruction_limit),
      records_(executable.workload->limits.wall_time) {
  const Workload& workload = *executable.workload;
  fs::permissions(folder_.write(elf_file, *executable.elf), fs::perms::owner_all);
  folder_.write(PORTENT_PLAN_FILE, plan.steps());
  folder_.write(PORTENT_INPUTS_FILE, plan.inputs());
  folder_.write(PORTENT_COUNT_FILE, std::string(sizeof(std::uint64_t), '\0'));
  if (!workload.driver.empty()) mirror_folder(workload.folder(), folder_.path());

  const std::string plugin_arguments =
      fmt::format("pipe={},function={},limit={},detail={:d},count={:d}", records_.writing_end(),
                  executable.function_address & ~std::uint64_t{1}, instruction_limit,
                  detail == Detail::instructions, plan.counts_instructions());
  process_.emplace(Command{.arguments = qemu_arguments(
                               executable.target, fs::absolute(folder_.path() / elf_file), plugin_arguments),
                           .time_limit = no_time_limit,
                           .directory = folder_.path(),
                           .inherited_descriptors = {records_.writing_end()},
                           .opens_user_files = !workload.driver.empty()});
  records_.close_writing_end();
}

void Emulation::follow_record() {
  const std::uint64_t record = records_.take();
  switch (kind_of(record)) {
    case portent_record_hello:
      plugin_started_ = true;
      break;
    case portent_record_call:
      in_call_ = true;
      return_address_ = value_of(record);
      break;
    case portent_record_return:
      in_call_ = false;
      ++returns_;
      instructions_ += value_of(record);
      longest_call_ = std::max(longest_call_, value_of(record));
      break;
    case portent_record_stopped:
      stopped_ = explain_stop(static_cast<PortentStop>(value_of(record)), records_.take());
      break;
    default:
      check(false, "blocks run only inside a call that is traced");
  }
}

std::string Emulation::running_code() const {
  const Workload& workload = *executable_.workload;
  return in_call_ || workload.driver.empty() ? fmt::format("'{}'", workload.function) : "the driver";
}

std::string Emulation::explain_stop(PortentStop reason, std::uint64_t address) const {
  if (reason == portent_stop_thread) return "the program started a thread, and only one is simulated";
  return fmt::format("{} had not returned after the limit of {} instructions, and was at {}", running_code(),
                     instruction_limit_, CodeMap(executable_).describe(address));
}

std::string Emulation::explain(const ProcessResult& result) const {
  if (!stopped_.empty()) return stopped_;
  if (records_.timed_out()) {
    return fmt::format("{} had not returned after the limit of {} s", running_code(),
                       executable_.workload->limits.wall_time.count());
  }
  const fs::path fault_file = folder_.path() / PORTENT_FAULT_FILE;
  if (!plugin_started_ || !fs::exists(fault_file))
    fail_to_start_qemu(executable_.target.architecture, result.errors);
  if (const std::string fault = read_bytes(fault_file); fault.size() >= sizeof(PortentFault)) {
    return fmt::format("{} crashed{}{}", running_code(), describe_fault(fault, executable_),
                       quoted_errors(result));
  }
  if (result.signal == SIGKILL) throw Error("QEMU was killed, perhaps for want of memory");
  if (result.signal != 0)
    return fmt::format("{} crashed ({}){}", running_code(), strsignal(result.signal), quoted_errors(result));
  if (in_call_)
    return fmt::format("{} ended the program and did not return{}", running_code(), quoted_errors(result));
  if (executable_.workload->driver.empty()) {
    if (result.status != 0)
      throw Error("the harness ran out of memory or of room in the temporary folder" + quoted_errors(result));
    return {};
  }
  if (result.status != 0)
    return fmt::format("the driver exited with status {}{}", result.status, quoted_errors(result));
  if (returns_ == 0) {
    return fmt::format(
        "the driver never called '{}'; keep the function in a file of its own, or it may be inlined",
        executable_.workload->function);
  }
  return {};
}

Ending Emulation::finish() {
  while (records_.more()) follow_record();
  if (records_.timed_out()) process_->kill();
  ProcessResult result = process_->wait();
  // A faulty function can make the harness's writes fail too, and a driver need not say when its own do.
  if (!result.succeeded() || !executable_.workload->driver.empty()) folder_.require_room();
  Ending ending{explain(result), std::move(result.output)};
  const fs::path results = folder_.path() / PORTENT_RESULTS_FILE;
  if (fs::exists(results)) ending.results = read_bytes(results, fs::file_size(results));
  return ending;
}

}  // namespace portent
