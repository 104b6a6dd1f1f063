#include "sim/search/workers.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <map>

#include "isa/support/error.h"
#include "isa/support/files.h"

namespace portent {
namespace {

using Kind = JobOutcome::Kind;

TEST(Workers, OneFailureEndsOnlyItsOwnJobAndLeavesNoFile) {
  const TemporaryDirectory notes;
  std::map<std::size_t, JobOutcome> outcomes;
  const auto job = [&](std::size_t index) {
    const TemporaryDirectory scratch;
    if (index == 1) throw Error("refused");
    if (index == 2) {
      notes.write("scratch", scratch.path().string());
      std::raise(SIGKILL);
    }
    return std::string(1 << 20, 'x');
  };
  EXPECT_EQ(run_jobs(4, {.jobs = 2}, job,
                     [&](std::size_t index, const JobOutcome& outcome) { outcomes[index] = outcome; }),
            4);
  EXPECT_EQ(outcomes[1].kind, Kind::error);
  EXPECT_EQ(outcomes[1].text, "refused");
  EXPECT_EQ(outcomes[2].kind, Kind::died);
  EXPECT_EQ(outcomes[3].text.size(), 1 << 20);
  EXPECT_FALSE(std::filesystem::exists(read_text(notes.path() / "scratch")));
}

TEST(Workers, ADeadlineDropsUnfinishedJobs) {
  const auto forever = [](std::size_t) {
    pause();
    return std::string();
  };
  const WorkerOptions options{.deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(50)};
  EXPECT_EQ(run_jobs(3, options, forever, [](std::size_t, const JobOutcome&) {}), 0);
}

}  // namespace
}  // namespace portent
