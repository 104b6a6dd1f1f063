#include "isa/support/rehearsal.h"

#include <llvm/Support/ErrorHandling.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <new>
#include <vector>

#include "isa/support/child.h"
#include "isa/support/cleanup.h"
#include "isa/support/memory_file.h"

namespace portent {
namespace {

using Cause = Rehearsal::Collapse::Cause;

constexpr int first_cause_status = 80;

// Only the child sets these.
const Rehearsal* current = nullptr;
const MemoryFile* report = nullptr;
rlimit usual_memory{};

/// Not safe in a signal handler, but should it fail in turn, only the place is lost.
[[noreturn]] void collapse(Cause cause) {
  setrlimit(RLIMIT_DATA, &usual_memory);
  current->begin_step();
  if (current->place) report->fill(current->place());
  _exit(first_cause_status + static_cast<int>(cause));
}

void limit_memory(std::uint64_t more_bytes) {
  std::ifstream usage("/proc/self/statm");
  std::uint64_t data_pages = 0;
  for (int field = 0; field < 6; ++field) usage >> data_pages;
  getrlimit(RLIMIT_DATA, &usual_memory);
  const rlimit lower{std::min<rlim_t>(data_pages * getpagesize() + more_bytes, usual_memory.rlim_cur),
                     usual_memory.rlim_max};
  setrlimit(RLIMIT_DATA, &lower);
}

void catch_collapses() {
  static std::vector<char> spare_stack(1 << 18);  // the usual one may be what has run out
  const stack_t stack{.ss_sp = spare_stack.data(), .ss_size = spare_stack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = [](int signal) { collapse(signal == SIGPROF ? Cause::time : Cause::crash); };
  action.sa_flags = SA_ONSTACK | SA_RESETHAND | SA_NODEFER;
  for (const int signal : {SIGPROF, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT}) {
    sigaction(signal, &action, nullptr);
  }
  std::set_new_handler([] { collapse(Cause::memory); });
  llvm::remove_bad_alloc_error_handler();
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { collapse(Cause::memory); });
  llvm::remove_fatal_error_handler();
  llvm::install_fatal_error_handler([](void*, const char*, bool) { collapse(Cause::crash); });
}

}  // namespace

void Rehearsal::begin_step() const {
  const auto milliseconds = limits_.step_time.count();
  const itimerval timer{.it_value = {milliseconds / 1000, milliseconds % 1000 * 1000}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

std::optional<Rehearsal::Collapse> Rehearsal::run(const Limits& limits,
                                                  const std::function<void(Rehearsal&)>& work) {
  const MemoryFile where;
  const pid_t child = fork_child(SIGKILL);
  if (child == 0) {
    Rehearsal rehearsal(limits);
    current = &rehearsal;
    report = &where;
    catch_collapses();
    limit_memory(limits.memory_bytes);
    rehearsal.begin_step();
    try {
      work(rehearsal);
    } catch (...) {
      _exit(0);  // the real run will throw it again
    }
    _exit(0);
  }
  const SignalCleanup cleanup(child, SIGKILL);
  const int status = await_child(child);
  if (status == 0) return std::nullopt;
  const bool explained = WIFEXITED(status) && WEXITSTATUS(status) >= first_cause_status;
  return Collapse{explained ? static_cast<Cause>(WEXITSTATUS(status) - first_cause_status) : Cause::crash,
                  where.contents()};
}

}  // namespace portent
