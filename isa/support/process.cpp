#include "isa/support/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Program.h>
#include <poll.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "isa/support/child.h"
#include "isa/support/cleanup.h"
#include "isa/support/error.h"
#include "isa/support/file_guard.h"
#include "isa/support/files.h"
#include "isa/support/memory_file.h"

namespace portent {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t max_quoted_diagnostics = 4000;

void lower_limit(int resource, rlim_t most) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(limit.rlim_cur, most);
  setrlimit(resource, &limit);
}

}  // namespace

// LLVM's launcher can neither tie a child's life to ours nor stop the child's own children.
struct Process::State {
  MemoryFile input;
  MemoryFile output;
  MemoryFile errors;
  pid_t child = 0;
  pid_t victims = 0;  ///< as kill() takes them: the child, or its group
  Clock::time_point deadline;
  std::optional<SignalCleanup> cleanup;
  std::optional<ReadWatch> watch;

  [[noreturn]] void become(Command command) const {
    if (!command.attached_output) {
      setpgid(0, 0);
      dup2(input.descriptor(), STDIN_FILENO);
      dup2(errors.descriptor(), STDERR_FILENO);
    }
    dup2(command.attached_output.value_or(output.descriptor()), STDOUT_FILENO);
    lower_limit(RLIMIT_FSIZE, command.file_limit);
    lower_limit(RLIMIT_DATA, command.memory_limit);
    for (const int descriptor : command.inherited_descriptors) fcntl(descriptor, F_SETFD, 0);
    for (std::string& setting : command.environment) putenv(setting.data());
    std::vector<char*> arguments(command.arguments.size() + 1);
    std::ranges::transform(command.arguments, arguments.begin(),
                           [](std::string& text) { return text.data(); });
    if (command.directory.empty() || chdir(command.directory.c_str()) == 0)
      execvp(arguments[0], arguments.data());
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", arguments[0], std::strerror(errno));
    _exit(127);
  }

  bool ends_in_time() const {
    pollfd end{open_end_of(child), POLLIN, 0};
    int ready = 0;
    do {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
      ready = poll(&end, 1, static_cast<int>(std::clamp<std::int64_t>(left, 0, 3'600'000)));
    } while (ready <= 0 && Clock::now() < deadline);
    close(end.fd);
    return ready > 0;
  }

  int reap() {
    ::kill(victims, SIGKILL);
    const int status = await_child(child);
    cleanup.reset();
    watch.reset();
    return status;
  }
};

Process::Process(const Command& command) : state_(std::make_unique<State>()) {
  spdlog::debug("running {}", fmt::join(command.arguments, " "));
  state_->input.fill(command.input);
  if (command.opens_user_files) state_->watch.emplace();
  state_->deadline = Clock::now() + command.time_limit;
  state_->child = fork_child(SIGKILL);
  if (state_->child == 0) state_->become(command);
  if (!command.attached_output) setpgid(state_->child, state_->child);
  state_->victims = command.attached_output ? state_->child : -state_->child;
  state_->cleanup.emplace(state_->victims, SIGKILL);
}

Process::~Process() {
  if (state_->cleanup) state_->reap();
}

void Process::kill() {
  if (state_->cleanup) ::kill(state_->victims, SIGKILL);
}

ProcessResult Process::wait() {
  check(state_->cleanup.has_value(), "a process is awaited once");
  ProcessResult result;
  result.timed_out = !state_->ends_in_time();
  const int status = state_->reap();
  check_no_output_was_read();
  result.status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
  result.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  result.output = state_->output.contents();
  result.errors = state_->errors.contents();
  return result;
}

ProcessResult run_process(const Command& command) { return Process(command).wait(); }

std::string explain_failure(const Command& command, const ProcessResult& result) {
  const std::string program = std::filesystem::path(command.arguments.at(0)).filename();
  const llvm::StringRef errors = result.errors;
  if (result.timed_out)
    return fmt::format("{} did not finish within {} s", program, command.time_limit.count());
  if (result.output.size() >= command.file_limit) {
    return fmt::format("{} wrote more than the limit of {} MiB", program, command.file_limit >> 20);
  }
  if (errors.starts_with("LLVM ERROR: out of memory") && command.memory_limit != Command::unlimited) {
    return fmt::format("{} ran out of memory, of which it may use {} MiB", program,
                       command.memory_limit >> 20);
  }
  const std::string ending = result.signal != 0 ? fmt::format(" ({})", strsignal(result.signal)) : "";
  return fmt::format("{} failed{}:\n{}", program, ending,
                     errors.take_front(max_quoted_diagnostics).rtrim().str());
}

std::string run_or_throw(const Command& command) {
  ProcessResult result = run_process(command);
  if (result.succeeded()) return std::move(result.output);
  // A compiler writes nothing for us but temporary files.
  for (const int full : {ENOSPC, EDQUOT}) {
    if (command.opens_user_files && result.errors.find(std::strerror(full)) != std::string::npos)
      throw OutOfRoom();
  }
  throw Error(explain_failure(command, result));
}

std::optional<std::filesystem::path> find_program(std::string_view name) {
  const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name);
  if (!path || access(path->c_str(), X_OK) != 0) return std::nullopt;
  return *path;
}

std::string require_program(std::string_view name, std::string_view package) {
  if (const auto path = find_program(name)) return *path;
  throw Error(fmt::format("{} is not on PATH; install the Debian package {}", name, package));
}

}  // namespace portent
