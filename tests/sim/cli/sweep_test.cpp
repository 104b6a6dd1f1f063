#include <gmock/gmock.h>

#include <filesystem>
#include <string>

#include "isa/support/files.h"
#include "tests/support/portent.h"

namespace portent::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

/// One workload and one assembly loop, on two cores, in two variants; the folder's name is hostile to a
/// shell.
class Sweep : public testing::Test {
 protected:
  Sweep() {
    write_kernel("a[i] + 1");
    folder_.write(home_ / "add.yaml",
                  "{sources: add.c, function: add, params: {n: 64}, buffers: {a: {type: i32, count: n}}, "
                  "args: [a, n], work: n}");
    folder_.write(home_ / "chain.s", "1: add x0, x0, x1; subs x2, x2, #1; b.ne 1b\n");
    folder_.write(
        home_ / "plan.yaml",
        "workloads: [add.yaml, chain.s]\ncores: [neoverse-v1, exynos-m5]\nvariants: [{}, {vectorize: off}]");
  }

  void write_kernel(const std::string& value) const {
    folder_.write(home_ / "add.c",
                  "void add(int* a, int n) { for (int i = 0; i < n; ++i) a[i] = " + value + "; }");
  }

  Command command(const std::string& out, std::vector<std::string> more = {}) const {
    more.insert(more.begin(), {"sweep", "plan.yaml", "-o", out});
    Command command = portent_command(more);
    command.directory = path("");
    return command;
  }

  ProcessResult sweep(const std::string& out, const std::vector<std::string>& more = {}) const {
    return run_process(command(out, more));
  }

  fs::path path(const fs::path& relative) const { return folder_.path() / home_ / relative; }

  std::string summaries(const fs::path& out) const {
    std::string all;
    for (const char* name : {"summary.json", "summary.csv", "means.csv", "summary.html"})
      all += read_bytes(path(out / name));
    return all;
  }

 private:
  TemporaryDirectory folder_;
  fs::path home_ = "it's $HOME; ok";
};

TEST_F(Sweep, MergesEveryJobAndResumesAfterAKillWithTheSameBytes) {
  const ProcessResult whole = sweep("whole", {"--format", "json", "--jobs", "3"});
  ASSERT_EQ(whole.status, 0) << whole.errors;
  const auto json = nlohmann::json::parse(whole.output);
  EXPECT_EQ(json["results"].size(), 6);
  EXPECT_EQ(json["results"][1]["variant"], "vectorize=off");
  EXPECT_EQ(json["results"][1]["verified"], "passed");
  EXPECT_LT(json["geometric_means"][1]["speedup"], 1);
  EXPECT_THAT(read_bytes(path("whole/summary.csv")), HasSubstr("\nchain.s,neoverse-v1,default,"));

  Command killed = command("resumed", {"--jobs", "1"});
  killed.environment = {"TMPDIR=" + path("").string()};
  killed.arguments.insert(
      killed.arguments.begin(),
      {"bash", "-c", R"("$0" "$@" & until ls resumed/results/*.json; do sleep 0.02; done; kill -KILL $!)"});
  run_process(killed);
  ASSERT_FALSE(fs::exists(path("resumed/summary.json")));
  EXPECT_THAT(sweep("resumed").errors, testing::ContainsRegex("8 jobs: [1-7] already done"));
  EXPECT_EQ(summaries("resumed"), summaries("whole"));

  fs::resize_file(fs::directory_iterator(path("whole/results"))->path(), 10);
  EXPECT_THAT(sweep("whole").errors, HasSubstr("7 already done, 1 to run"));
}

TEST_F(Sweep, FailsOnARegressionOrAFailedJob) {
  ASSERT_EQ(sweep("before").status, 0);
  fs::copy(path("before"), path("after"), fs::copy_options::recursive);
  EXPECT_EQ(sweep("after", {"--baseline", "before", "--threshold", "0"}).status, 0);
  EXPECT_EQ(sweep("before", {"--baseline", "before"}).status, 2);

  write_kernel("a[i] / n");
  const ProcessResult slower = sweep("after", {"--baseline", "before/summary.json"});
  EXPECT_EQ(slower.status, 1);
  EXPECT_THAT(slower.errors, HasSubstr("4 already done, 4 to run"));
  EXPECT_THAT(slower.output, HasSubstr("slower: add on exynos-m5, default:"));
  EXPECT_THAT(slower.output, Not(HasSubstr("slower: chain.s")));
  EXPECT_EQ(sweep("after", {"--baseline", "before", "--threshold", "100000"}).status, 0);

  write_kernel("undeclared");
  const ProcessResult broken = sweep("after");
  EXPECT_EQ(broken.status, 1);
  EXPECT_THAT(broken.output, HasSubstr("6 results, 4 failed"));
}

TEST_F(Sweep, GatesEveryLoopOfASourceFileByItsFunction) {
  const auto write_source = [&](const std::string& above, const std::string& operation) {
    write_atomically(path("k.c"),
                     above +
                         "void slow(long* a, int n) { for (int i = 1; i < n; ++i) a[i] %= a[i - 1]; }\n"
                         "void fast(float* a, int n) { for (int i = 0; i < n; ++i) a[i] " +
                         operation + "= 7; }");
  };
  write_atomically(path("plan.yaml"), "{workloads: k.c, cores: neoverse-v1}");
  write_source("", "*");
  ASSERT_EQ(sweep("before").status, 0);

  write_source("void other(double* a, int n) { for (int i = 1; i < n; ++i) a[i] /= a[i - 1] / 3; }\n", "*");
  EXPECT_EQ(sweep("after", {"--baseline", "before"}).status, 0);
  write_source("", "/");
  EXPECT_THAT(sweep("after", {"--baseline", "before"}).output, HasSubstr("slower: k.c (fast loop 1)"));
}

TEST_F(Sweep, GatesInOneUnitWhenTheElementsBecomeKnown) {
  const auto write_loop = [&](const std::string& work) {
    write_atomically(path("k.s"), "1: ldr q0, [x0], #16\n" + work + "\nstr q0, [x1], #16; b 1b");
  };
  write_atomically(path("plan.yaml"), "{workloads: k.s, cores: neoverse-v1}");
  write_loop("");
  ASSERT_EQ(sweep("before").status, 0);
  write_loop("mla v1.16b, v0.16b, v1.16b; mov v0.16b, v1.16b; add v0.16b, v0.16b, v0.16b");
  const ProcessResult slower = sweep("after", {"--baseline", "before"});
  EXPECT_EQ(slower.status, 1);
  EXPECT_THAT(slower.output, HasSubstr("compared by the iteration"));
  write_loop("");
  EXPECT_EQ(sweep("again", {"--baseline", "after"}).status, 0);
}

/// One input, edited between two sweeps.
class Gate : public Sweep {
 protected:
  ProcessResult after_edit(const std::string& file, const std::string& before,
                           const std::string& after) const {
    write_atomically(path("plan.yaml"), "{workloads: " + file + ", cores: neoverse-v1}");
    write_atomically(path(file), before);
    EXPECT_EQ(sweep("before").status, 0);
    write_atomically(path(file), after);
    return sweep("after", {"--baseline", "before"});
  }

  const std::string quick = "1: add x3, x3, x4; cbz x0, 1b\n";
  const std::string slow = "1: fdiv d0, d0, d1; cbz x1, 1b\n";
  const std::string calling = "1: bl log; cbz x2, 1b\n";
  const std::string quick_calling = "1: add x3, x3, x4; bl log; cbz x0, 1b\n";
};

TEST_F(Gate, FailsWhenALoopGainsACall) {
  for (const std::string& after :
       {quick_calling + slow, quick_calling + slow + "1: sev; wfe; tbz x5, 0, 1b"}) {
    const ProcessResult result = after_edit("k.s", quick + slow, after);
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.output, HasSubstr("failed: k.s (loop 1)"));
    EXPECT_THAT(result.output, Not(HasSubstr("slower:")));
  }
  EXPECT_EQ(after_edit("k.s", quick, quick_calling).status, 1);
}

TEST_F(Gate, PassesWhenALoopIsGoneUnlessStrict) {
  EXPECT_EQ(after_edit("k.s", quick + slow, slow).status, 0);
  EXPECT_EQ(sweep("after", {"--baseline", "before", "--strict"}).status, 1);
  EXPECT_EQ(after_edit("k.s", quick, "ret").status, 0);
}

TEST_F(Gate, PassesOverLoopsThatNeverHadAFigure) {
  EXPECT_EQ(after_edit("k.s", calling + quick + slow, calling + slow).status, 0);
  EXPECT_EQ(after_edit("k.s", quick + slow, calling + quick + slow).status, 0);
  EXPECT_EQ(sweep("after", {"--baseline", "before", "--strict"}).status, 0);
}

TEST_F(Gate, FailsWhenALoopOfCGainsACallOrBecomesOne) {
  const auto source = [](const std::string& statement) {
    return "int next(int);\nvoid f(int* a, int n) { for (int i = 0; i < n; ++i) " + statement +
           "; }\nvoid g(int* a, int n) { for (int i = 0; i < n; ++i) a[i] *= 3; }";
  };
  for (const char* statement : {"a[i] = next(i)", "a[i] = 0"}) {
    const ProcessResult result = after_edit("k.c", source("a[i] = i"), source(statement));
    EXPECT_EQ(result.status, 1) << statement;
    EXPECT_THAT(result.output, HasSubstr("failed: k.c (f loop 1)"));
  }
  EXPECT_EQ(after_edit("k.c", source("a[i] = i"), source("")).status, 0);
}

TEST_F(Sweep, ObeysThePreprocessorInAssemblyAndInAWorkloadsSource) {
  write_atomically(
      path("chain.s"),
      "#include \"links.h\"\n.global f\nf: mov x2, #100\n# if the count is zero, stop\n"
      "1: add x0, x0, x1\n#if LINKS > 1\nadd x0, x0, x1\n#endif\nsubs x2, x2, #1; b.ne 1b; ret\n");
  write_atomically(path("f.yaml"), "{sources: chain.s, function: f}");
  write_atomically(path("plan.yaml"), "{workloads: [chain.s, f.yaml], cores: neoverse-v1}");
  for (const int links : {1, 2}) {
    write_atomically(path("links.h"), "#define LINKS " + std::to_string(links));
    const auto rows = nlohmann::json::parse(sweep("out", {"--format", "json"}).output)["results"];
    EXPECT_NEAR(rows[0]["cycles_per_iteration"], links,
                0.2);  // one-cycle adds, at times on the port of the subs
    EXPECT_EQ(rows[1]["instructions"], 2 + 100 * (2 + links));
  }
}

TEST_F(Sweep, RunsAgainWhenAnIncludedOrDriverReadFileChanges) {
  write_atomically(path("chain.s"), ".include \"body.inc\"");
  write_atomically(path("body.inc"), "add x0, x0, x1");
  write_atomically(path("main.c"), "void add(int*, int); int main() { add(0, 0); }");
  write_atomically(path("add.yaml"), "{sources: add.c, function: add, driver: main.c}");
  write_atomically(path("plan.yaml"), "{workloads: [add.yaml, chain.s], cores: neoverse-v1}");
  ASSERT_EQ(sweep("out").status, 0);
  EXPECT_THAT(sweep("out").errors, HasSubstr("2 already done"));
  write_atomically(path("data.bin"), "new");
  EXPECT_THAT(sweep("out").errors, HasSubstr("1 already done"));
  write_atomically(path("body.inc"), "mul x0, x0, x1");
  EXPECT_THAT(sweep("out").errors, HasSubstr("0 already done"));
}

TEST_F(Sweep, SlurmGivesTheSameResultsAsThisMachineThoughInterrupted) {
  ASSERT_EQ(sweep("local").status, 0);
  Command on_slurm = command("cluster", {"--slurm", "--sbatch=--time=5"});
  on_slurm.arguments.insert(
      on_slurm.arguments.begin(),
      {source_path("scripts/with-slurm"), "bash", "-c",
       R"("$0" "$@" 2>log & until grep -q submitted log; do sleep 0.02; done; kill $!; wait; "$0" "$@")"});
  const ProcessResult result = run_process(on_slurm);
  ASSERT_EQ(result.status, 0) << result.errors << result.output;
  EXPECT_THAT(result.errors, HasSubstr("8 already done, 0 to run"));
  EXPECT_TRUE(fs::exists(path("cluster/slurm/7.log")));
  EXPECT_EQ(summaries("cluster"), summaries("local"));
}

/// Twelve quick jobs, on a Slurm with a configuration of its own.
class OnSlurm : public Sweep {
 protected:
  OnSlurm() {
    write_atomically(path("plan.yaml"),
                     "workloads: [a.s, b.s, c.s, d.s, e.s, f.s]\ncores: [neoverse-v1, exynos-m5]");
    for (const std::string name : {"a", "b", "c", "d", "e", "f"})
      fs::copy(path("chain.s"), path(name + ".s"));
  }

  /// In the script, `sweep FOLDER OPTIONS...` sweeps on Slurm and `arrays` prints each array's tasks and
  /// throttle.
  ProcessResult run_script(const std::string& configuration, const std::string& script) const {
    Command run = portent_command({});
    run.arguments = {source_path("scripts/with-slurm"), "bash", "-ec", R"(
sweep() { "$0" sweep plan.yaml --slurm -o "$@" >/dev/null; }
arrays() { scontrol --all -o show job | sed -nE 's/.*ArrayJobId=([0-9]+) ArrayTaskId=[^ ]+( ArrayTaskThrottle=[0-9]+)?.*/\1\2/p' |
  sort -n | uniq -c | awk '{ print $1, $3 }'; }
)" + script,
                     build_path("portent")};
    run.directory = path("");
    run.environment = {"SLURM_EXTRA_CONF=" + configuration};
    ProcessResult result = run_process(run);
    EXPECT_EQ(result.status, 0) << result.errors << result.output;
    return result;
  }
};

// Slurm hides no partition from its own user, so a stand-in for squeue does.
TEST_F(OnSlurm, TwoCommandsSubmitOneArrayToAHiddenPartitionWhateverTheEnvironment) {
  fs::create_directory(path("bin"));
  write_atomically(path("bin/squeue"), R"(#!/bin/bash
PATH=${PATH#*:}
[[ " $* " == *" --all "* ]] || exec squeue --partition=main "$@"
exec squeue "$@")");
  fs::permissions(path("bin/squeue"), fs::perms::owner_all);
  const ProcessResult result =
      run_script("PartitionName=secret Nodes=localhost Hidden=YES\nMaxArraySize=2", R"(
export PATH=$PWD/bin:$PATH SQUEUE_PARTITION=main SQUEUE_STATES=F SQUEUE_ACCOUNT=other SQUEUE_FORMAT2=name
export SBATCH_PARTITION=secret SBATCH_JOB_NAME=mine SBATCH_OUTPUT=/dev/null SBATCH_WAIT=1 SBATCH_ARRAY_INX=5-9
sweep out & sweep out; wait $!; arrays)");
  EXPECT_EQ(result.output, "2 \n");
  EXPECT_THAT(result.errors, HasSubstr("12 already done, 0 to run"));
  EXPECT_TRUE(fs::exists(path("out/slurm/1.log")));
}

TEST_F(OnSlurm, AnArrayFitsTheSitesLimitAndTheUsersAndIsThrottled) {
  const ProcessResult result = run_script("SchedulerParameters=batch_sched_delay=0,max_array_tasks=3", R"(
sweep a --jobs 2
sweep b --sbatch=-a --sbatch=10-20:10%1 --sbatch=--wait --sbatch=--chdir=/ --jobs 2
arrays)");
  EXPECT_EQ(result.output, "3 ArrayTaskThrottle=2\n2 ArrayTaskThrottle=1\n");
}

TEST_F(OnSlurm, ASiteWithNoArraysGetsOneJob) {
  EXPECT_THAT(run_script("MaxArraySize=0", "sweep out").errors, HasSubstr("submitted Slurm job"));
}

TEST(Init, DraftsAWorkloadThatRunsAndNeverReplacesOne) {
  const TemporaryDirectory folder;
  const std::string draft = folder.path() / "draft.yaml";
  const std::vector<std::string> init = {"init", "workloads/saxpy/saxpy.c", "--function", "saxpy", "-o",
                                         draft};
  ASSERT_EQ(portent(init).status, 0);
  EXPECT_EQ(portent_json({"run", draft, "--core", "cortex-m55"})["results"][0]["name"], "draft");
  EXPECT_THAT(portent(init).errors, HasSubstr("this file exists"));
}

TEST(Doctor, TellsAWorkingQemuFromABrokenOne) {
  Command doctor = portent_command({"doctor"});
  doctor.environment = {"PORTENT_QEMU_AARCH64=false"};
  const std::string output = run_process(doctor).output;
  EXPECT_THAT(output, HasSubstr("broken   QEMU for AArch64"));
  EXPECT_THAT(output, HasSubstr("found    QEMU for z"));
  EXPECT_THAT(output, HasSubstr("found    QEMU for Cortex-M"));
}

}  // namespace
}  // namespace portent::test
