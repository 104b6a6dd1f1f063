#include "sim/search/workers.h"

#include <fmt/format.h>
#include <llvm/Support/Threading.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <list>
#include <new>
#include <vector>

#include "isa/support/child.h"
#include "isa/support/error.h"
#include "isa/support/files.h"
#include "isa/support/memory_file.h"
#include "sim/search/progress.h"

namespace portent {
namespace {

using Clock = std::chrono::steady_clock;
using Job = std::function<std::string(std::size_t)>;

constexpr int error_status = 70;
constexpr int out_of_room_status = 73;

class Worker {
 public:
  Worker(std::size_t index, const Job& job) : index_(index) {
    process_ = fork_child(SIGTERM);
    if (process_ == 0) work(job);
    cleanup_.emplace(process_, SIGTERM);
    end_ = open_end_of(process_);
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  ~Worker() {
    if (cleanup_) {
      kill(process_, SIGTERM);  // so that it stops its own children first
      await_child(process_);
    }
    close(end_);
  }

  std::size_t index() const { return index_; }
  pollfd end() const { return {end_, POLLIN, 0}; }

  JobOutcome collect() {
    const int status = await_child(process_);
    cleanup_.reset();
    if (WIFSIGNALED(status)) {
      return {JobOutcome::Kind::died,
              fmt::format("its worker process died: {}", strsignal(WTERMSIG(status)))};
    }
    if (WEXITSTATUS(status) == 0) return {JobOutcome::Kind::done, reply_.contents()};
    if (WEXITSTATUS(status) == out_of_room_status) throw OutOfRoom();
    if (WEXITSTATUS(status) == error_status) return {JobOutcome::Kind::error, reply_.contents()};
    return {JobOutcome::Kind::died,
            fmt::format("its worker process ended with status {}", WEXITSTATUS(status))};
  }

 private:
  [[noreturn]] void work(const Job& job) const {
    const SignalCleanup if_orphaned(scratch_.path());
    setenv("TMPDIR", scratch_.path().c_str(), 1);
    try {
      reply_.fill(job(index_));
      _exit(0);
    } catch (const OutOfRoom&) {
      _exit(out_of_room_status);
    } catch (const std::bad_alloc&) {
      reply_.fill("out of memory");
      _exit(error_status);
    } catch (const std::exception& error) {
      reply_.fill(error.what());
      _exit(error_status);
    }
  }

  std::size_t index_;
  TemporaryDirectory scratch_;  ///< ours to remove, since a killed worker cannot
  MemoryFile reply_;
  pid_t process_ = 0;
  int end_ = -1;
  std::optional<SignalCleanup> cleanup_;
};

/// A worker that has ended, or none if the deadline comes first.
std::list<Worker>::iterator next_to_end(std::list<Worker>& workers, Clock::time_point deadline) {
  std::vector<pollfd> ends(workers.size());
  std::ranges::transform(workers, ends.begin(), &Worker::end);
  while (Clock::now() < deadline) {
    if (poll(ends.data(), ends.size(), 100) <= 0) continue;
    const auto ended = std::ranges::find_if(ends, [](const pollfd& end) { return end.revents != 0; });
    return std::next(workers.begin(), ended - ends.begin());
  }
  return workers.end();
}

}  // namespace

std::size_t run_jobs(std::size_t count, const WorkerOptions& options, const Job& job,
                     const std::function<void(std::size_t, const JobOutcome&)>& finished) {
  const unsigned at_once =
      options.jobs != 0 ? options.jobs : llvm::hardware_concurrency().compute_thread_count();
  const Clock::time_point deadline = options.deadline.value_or(Clock::time_point::max());
  Progress progress(options.label, count);
  std::list<Worker> workers;
  std::size_t started = 0;
  std::size_t done = 0;
  while (done < count) {
    while (started < count && workers.size() < at_once) workers.emplace_back(started++, job);
    const auto worker = next_to_end(workers, deadline);
    if (worker == workers.end()) break;
    finished(worker->index(), worker->collect());
    workers.erase(worker);
    progress.show(++done);
  }
  return done;
}

}  // namespace portent
