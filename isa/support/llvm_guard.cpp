#include "isa/support/llvm_guard.h"

#include <fmt/format.h>
#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/ErrorHandling.h>
#include <unistd.h>

#include <csignal>
#include <ctime>
#include <exception>

#include "isa/support/error.h"

namespace portent {
namespace {

unsigned depth = 0;
std::string fatal_reason;

void leave_llvm(void* /*user*/, const char* reason, bool /*crash_report*/) {
  fatal_reason = reason;
  llvm::CrashRecoveryContext::GetCurrent()->HandleExit(1);
}

std::chrono::nanoseconds thread_time() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

/// LLVM cannot be asked to stop, but its crash recovery takes this signal for a crash.
class AbortTimer {
 public:
  explicit AbortTimer(std::chrono::milliseconds limit) : end_(thread_time() + limit) {
    sigevent event{.sigev_signo = SIGABRT, .sigev_notify = SIGEV_THREAD_ID};
    event._sigev_un._tid = gettid();
    check(timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer_) == 0, "a timer can be made");
    const timespec period{limit.count() / 1000, limit.count() % 1000 * 1'000'000};
    const itimerspec repeating{period, period};  // an inner guard may catch the first
    timer_settime(timer_, 0, &repeating, nullptr);
  }
  AbortTimer(const AbortTimer&) = delete;
  AbortTimer& operator=(const AbortTimer&) = delete;
  ~AbortTimer() { timer_delete(timer_); }

  bool expired() const { return thread_time() >= end_; }

 private:
  std::chrono::nanoseconds end_;
  timer_t timer_{};
};

}  // namespace

std::optional<std::string> guard_llvm(const std::function<void()>& work, std::chrono::milliseconds limit) {
  std::optional<AbortTimer> timer;
  if (depth == 0) {
    timer.emplace(limit);
    llvm::CrashRecoveryContext::Enable();
    llvm::install_fatal_error_handler(leave_llvm);
  }
  ++depth;
  fatal_reason = "it crashed";
  std::exception_ptr thrown;
  const bool finished = llvm::CrashRecoveryContext().RunSafely([&] {
    try {
      work();
    } catch (...) {
      thrown = std::current_exception();
    }
  });
  const bool too_slow = timer && timer->expired();
  timer.reset();
  if (--depth == 0) {
    llvm::remove_fatal_error_handler();
    llvm::CrashRecoveryContext::Disable();
  }
  if (too_slow)
    return fmt::format("it took more than the limit of {} s", std::chrono::duration<double>(limit).count());
  if (thrown) std::rethrow_exception(thrown);
  if (!finished) return fatal_reason;
  return std::nullopt;
}

}  // namespace portent
