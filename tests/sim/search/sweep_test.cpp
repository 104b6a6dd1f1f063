#include <gmock/gmock.h>

#include "isa/support/files.h"
#include "sim/search/sweep/baseline.h"
#include "sim/search/sweep/plan.h"
#include "sim/search/sweep/slurm_site.h"
#include "sim/search/sweep/summary.h"
#include "tests/support/errors.h"

namespace portent::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class SweepPlanFile : public testing::Test {
 protected:
  SweepPlanFile() {
    folder.write("k[1]/a/gain.h", "#define GAIN 2");
    folder.write("k[1]/a/f.c", "#include \"gain.h\"\nint f(int n) { return GAIN * n; }");
    folder.write("k[1]/a/workload.yaml", "{sources: f.c, function: f, params: {n: 1}, args: [n]}");
    folder.write("k[1]/b/workload.yaml", "{sources: ../a/f.c, function: f, architectures: sve}");
  }

  std::vector<SweepJob> plan(const std::string& text) const {
    return plan_sweep(folder.write("k[1]/plan.yaml", text));
  }

  std::vector<std::string> jobs(const std::string& text) const {
    std::vector<std::string> lines;
    for (const SweepJob& job : plan(text)) {
      lines.push_back(job.name + " on " + job.core_name);
      for (const std::string& setting : job.settings) lines.back() += " " + setting;
    }
    return lines;
  }

  TemporaryDirectory folder;
};

TEST_F(SweepPlanFile, CrossesWorkloadsWithTheCoresThatRunThem) {
  EXPECT_THAT(jobs("workloads: ['*', a, {path: a, params: {n: 5}}]\ncores: [neoverse-v1, exynos-m5]"),
              ElementsAre("a on neoverse-v1", "a on exynos-m5", "b on neoverse-v1", "a n=5 on neoverse-v1",
                          "a n=5 on exynos-m5"));
}

TEST_F(SweepPlanFile, CrossesVariantsWithWhatVaries) {
  EXPECT_THAT(
      jobs("workloads: a\ncores: {core: exynos-m5, name: m}\nwith: {vectorize: off}\n"
           "variants: [{}, {tail: scalar}, {}]\nvary: {unroll: 2..3}"),
      ElementsAre("a on m vectorize=off unroll=2", "a on m vectorize=off unroll=3",
                  "a on m tail=scalar vectorize=off unroll=2", "a on m tail=scalar vectorize=off unroll=3"));
}

TEST_F(SweepPlanFile, TheFingerprintFollowsHeadersFlagsAndTheCore) {
  const auto fingerprint = [&](const std::string& rest) {
    return plan("workloads: a\n" + rest)[0].fingerprint;
  };
  const std::string first = fingerprint("cores: exynos-m5");
  EXPECT_EQ(fingerprint("cores: exynos-m5"), first);
  EXPECT_NE(fingerprint("cores: exynos-m5\nflags: -O1"), first);
  EXPECT_NE(fingerprint("cores: {core: exynos-m5, set: {out_of_order.reorder_buffer: 99}}"), first);
  folder.write("k[1]/a/gain.h", "#define GAIN 3");
  EXPECT_NE(fingerprint("cores: exynos-m5"), first);
}

TEST_F(SweepPlanFile, MistakesAreRefusedWithTheirLine) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"workloads: a\ncores: neoverse-v9", "neoverse-v1"},
      {"workloads: a\ncores: [exynos-m5, exynos-m5]", "two cores are named"},
      {"workloads: b\ncores: exynos-m5", "none of the workloads runs"},
      {"cores: exynos-m5\nworkloads: c*", "nothing matches 'c*'"},
      {"cores: exynos-m5\nworkloads: []", "'workloads' is empty"},
      {"cores: exynos-m5\nworkloads: {path: a, params: {m: 1}}", "unknown param 'm'"},
      {"cores: exynos-m5\nvary: {unrol: [2]}\nworkloads: a", "unroll"},
      {"cores: exynos-m5\nwith: {tail: long}\nworkloads: a", "long"},
      {"cores: exynos-m5\nversion: 2", "version 2"},
  };
  for (const auto& mistake : mistakes) {
    EXPECT_THAT(error_of([&] { plan(mistake.first); }),
                AllOf(HasSubstr("plan.yaml:2: "), HasSubstr(mistake.second)));
  }
}

SweepRow row(const std::string& name, const std::string& variant, Cycle cycles) {
  Result result{.name = name, .verified = cycles == 0 ? Verified::failed : Verified::passed, .core = "core"};
  result.measured_cycles = cycles;
  result.repeats = 1;
  return {result, variant};
}

TEST(SweepSummary, TakesGeometricMeansOverTheWorkloadsThatHaveBothFigures) {
  const SweepSummary summary = summarise_sweep({row("a", "one", 8), row("a", "two", 1), row("b", "one", 1),
                                                row("b", "two", 2), row("c", "one", 1), row("c", "two", 0)},
                                               {});
  ASSERT_EQ(summary.means.size(), 2);
  EXPECT_DOUBLE_EQ(*summary.means[0].cost, 2);     // the cube root of 8 x 1 x 1
  EXPECT_DOUBLE_EQ(*summary.means[1].speedup, 2);  // the square root of 8 x 1/2
  EXPECT_EQ(summary.means[1].measured, 2);
  EXPECT_EQ(summary.failures, 1);
}

TEST(SbatchOptions, AnArrayInAnySpellingGivesTheTasksAndTheThrottle) {
  using Words = std::vector<std::string>;
  for (const Words& words : {Words{"--array=0-9%3", "--time=5"},
                             {"--time=5", "-a", "1-10%3"},
                             {"-a0-99", "--time=5", "--arr", "0-16:2,40%3"}}) {
    const SbatchOptions options = read_sbatch_options(words);
    EXPECT_EQ(options.tasks, 10);
    EXPECT_EQ(options.throttle, 3);
    EXPECT_THAT(options.passed_on, ElementsAre("--time=5"));
  }
  const SbatchOptions options =
      read_sbatch_options(Words{"--array=%8", "-Mfar", "--cluster-constraint=x", "-W"});
  EXPECT_EQ(options.tasks, std::nullopt);
  EXPECT_EQ(options.clusters, "far");
  EXPECT_THAT(options.passed_on, ElementsAre("--cluster-constraint=x"));
  for (const char* bad : {"--array=9-1", "--array=0-9%0", "--array=x", "--array"})
    EXPECT_THAT(error_of([&] { read_sbatch_options(Words{bad}); }), HasSubstr("--array")) << bad;
}

TEST(SweepSummary, ARowRegressesOnlyPastTheThreshold) {
  SweepBaseline baseline{.threshold_percent = 2};
  for (const char* name : {"a", "b", "gone"})
    baseline.rows.push_back({.name = name, .core = "core", .variant = "one", .cost = 100});
  const SweepSummary summary =
      summarise_sweep({row("a", "one", 102), row("b", "one", 103), row("new", "one", 1)}, &baseline);
  EXPECT_FALSE(summary.rows[0].regressed);
  EXPECT_TRUE(summary.rows[1].regressed);
  EXPECT_EQ(summary.regressions, 1);
  EXPECT_THAT(summary.warnings, ElementsAre(HasSubstr("no figure for 1"), HasSubstr("lacks 1")));
  EXPECT_THAT(error_of([&] { summarise_sweep({row("new", "one", 1)}, &baseline); }), HasSubstr("in common"));
}

}  // namespace
}  // namespace portent::test
