#include "isa/support/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Program.h>
#include <poll.h>
#include <spdlog/spdlog.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "isa/support/cleanup.h"
#include "isa/support/error.h"
#include "isa/support/memory_file.h"

namespace portent {
namespace {

using Clock = std::chrono::steady_clock;

/// A program that prints without end stops here.
constexpr rlim_t max_output_bytes = rlim_t{1} << 30;
constexpr std::size_t max_quoted_diagnostics = 4000;

}  // namespace

// LLVM's launcher can neither tie a child's life to ours nor stop the child's own children.
struct Process::State {
  MemoryFile input;
  MemoryFile output;
  MemoryFile errors;
  pid_t child = 0;
  Clock::time_point deadline;
  std::optional<SignalCleanup> cleanup;

  [[noreturn]] void become(Command command, pid_t parent) const {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(127);
    const rlimit no_core{0, 0};
    const rlimit bounded{max_output_bytes, max_output_bytes};
    setrlimit(RLIMIT_CORE, &no_core);
    setrlimit(RLIMIT_FSIZE, &bounded);
    dup2(input.descriptor(), STDIN_FILENO);
    dup2(output.descriptor(), STDOUT_FILENO);
    dup2(errors.descriptor(), STDERR_FILENO);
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
    pollfd end{static_cast<int>(syscall(SYS_pidfd_open, child, 0)), POLLIN, 0};
    check(end.fd >= 0, "pidfd_open needs Linux 5.3");
    int ready = 0;
    do {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
      ready = poll(&end, 1, static_cast<int>(std::clamp<std::int64_t>(left, 0, 3'600'000)));
    } while (ready <= 0 && Clock::now() < deadline);
    close(end.fd);
    return ready > 0;
  }

  int reap() {
    ::kill(-child, SIGKILL);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    cleanup.reset();
    return status;
  }
};

Process::Process(const Command& command) : state_(std::make_unique<State>()) {
  spdlog::debug("running {}", fmt::join(command.arguments, " "));
  state_->input.fill(command.input);
  state_->deadline = Clock::now() + command.time_limit;
  const pid_t parent = getpid();
  state_->child = fork();
  if (state_->child == 0) state_->become(command, parent);
  if (state_->child < 0) throw Error("cannot start " + command.arguments.at(0) + ": " + std::strerror(errno));
  setpgid(state_->child, state_->child);
  state_->cleanup.emplace(-state_->child, SIGKILL);
}

Process::~Process() {
  if (state_->cleanup) state_->reap();
}

void Process::kill() {
  if (state_->cleanup) ::kill(-state_->child, SIGKILL);
}

ProcessResult Process::wait() {
  check(state_->cleanup.has_value(), "a process is awaited once");
  ProcessResult result;
  result.timed_out = !state_->ends_in_time();
  const int status = state_->reap();
  result.status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
  result.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  result.output = state_->output.contents();
  result.errors = state_->errors.contents();
  return result;
}

ProcessResult run_process(const Command& command) { return Process(command).wait(); }

std::string run_or_throw(const Command& command) {
  ProcessResult result = run_process(command);
  if (result.succeeded()) return std::move(result.output);
  const std::string program = std::filesystem::path(command.arguments.at(0)).filename();
  if (result.timed_out) {
    throw Error(fmt::format("{} did not finish within {} s", program, command.time_limit.count()));
  }
  const std::string ending = result.signal != 0 ? fmt::format(" ({})", strsignal(result.signal)) : "";
  const llvm::StringRef diagnostics = llvm::StringRef(result.errors).take_front(max_quoted_diagnostics);
  throw Error(fmt::format("{} failed{}:\n{}", program, ending, diagnostics.rtrim().str()));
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
