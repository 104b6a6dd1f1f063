// Every measurement here is synthetic: predicted from a description, or made up.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <llvm/ADT/StringRef.h>

#include <filesystem>
#include <ostream>
#include <set>

#include <string>
#include <vector>

#include "isa/support/files.h"
#include "tests/support/portent.h"

namespace portent {
namespace {

using test::portent;
using test::portent_json;
using testing::HasSubstr;
using testing::Not;

class Validate : public testing::Test {
 protected:
  std::string path(const std::string& name) const { return folder.path() / name; }

  TemporaryDirectory folder;
};

TEST_F(Validate, RoundTripNamesAChangedLatencyAndAChangedPortFirst) {
  const std::string copy = folder.write("copy.yaml", R"(extends: neoverse-v1
rules:
  - {name: FP multiply, latency: 5}
  - {name: ASIMD shift, uops: V02}
)");
  ASSERT_EQ(portent({"microbench", "--core", copy, "--rule", "FP multiply", "--rule", "ASIMD shift", "-o",
                     path("b")})
                .status,
            0);
  const std::string cases = path("b/predicted.jsonl");
  const auto report =
      portent_json({"validate", "--core", "neoverse-v1", "--cases", cases, "--suggest", path("fix.yaml")});
  ASSERT_GE(report["suspects"].size(), 2);
  std::set<std::string> named;
  for (const auto& suspect : {report["suspects"][0], report["suspects"][1]}) {
    named.insert(suspect["path"].get<std::string>() + "=" + suspect["to"].get<std::string>());
    EXPECT_TRUE(suspect["confirmed"].get<bool>()) << suspect;
  }
  EXPECT_THAT(named, testing::ElementsAre("rules.ASIMD shift.uops=V02", "rules.FP multiply.latency=5"));

  EXPECT_THAT(read_text(path("fix.yaml")), HasSubstr("extends: neoverse-v1"));
  EXPECT_EQ(portent({"validate", "--core", path("fix.yaml"), "--cases", cases, "--max-error", "0.01"}).status,
            0);
}

TEST_F(Validate, ASuggestionExtendsAFileAndKeepsWhatWasSet) {
  const std::string core = folder.write("mine.yaml", "extends: exynos-m5\n");
  const std::string cases =
      folder.write("c.jsonl", R"({"id": "a", "asm": "crc32w w0, w1, w0", "cycles": 4})");
  std::filesystem::create_directory(path("out"));
  ASSERT_EQ(portent({"validate", "--core", core, "--set", "outer_memory.L2.latency=9", "--cases", cases,
                     "--suggest", path("out/fix.yaml")})
                .status,
            0);
  const auto diff = portent_json({"model", "diff", "--core", core, "--against", path("out/fix.yaml")});
  EXPECT_EQ(diff["parameters"],
            nlohmann::json::parse(R"([{"path": "outer_memory.L2.latency", "ours": "10", "theirs": "9"}])"));
  EXPECT_EQ(diff["differences"].at(0)["theirs"]["latency"], 4);
}

TEST_F(Validate, MaxErrorSetsTheExitStatusAndNamesStayText) {
  const std::string cases =
      folder.write("c.jsonl", R"({"id": "=</script>", "asm": ["add x0, x0, x1"], "cycles": 1.25})");
  const auto run = [&](const std::string& limit, const std::string& format) {
    return portent({"validate", "--core", "neoverse-v1", "--cases", cases, "--suspects", "0", "--max-error",
                    limit, "--format", format});
  };
  EXPECT_EQ(run("19", "text").status, 1);
  EXPECT_EQ(run("21", "text").status, 0);
  EXPECT_THAT(run("21", "text").output, HasSubstr("mean error 20.0%"));
  EXPECT_THAT(run("21", "csv").output, HasSubstr("'=</script>"));
  EXPECT_THAT(run("21", "html").output, Not(HasSubstr("=</script>")));
}

TEST_F(Validate, CountersAreComparedPerCall) {
  const std::string workload = "workloads/dot_product/workload.yaml";
  const auto run = portent_json({"run", workload, "--core", "neoverse-v1"})["results"][0];
  const std::string counters = folder.write(
      "perf.txt", fmt::format("{},,cycles,9,100.00,,\n{},,instructions,9,100.00,,\n",
                              200 * run["cycles"].get<int>(), 100 * run["instructions"].get<int>()));
  const auto validate = [&](const std::string& calls) {
    return std::vector<std::string>{"validate", workload,  "--core", "neoverse-v1", "--counters",
                                    counters,   "--calls", calls,    "--suspects",  "0"};
  };
  EXPECT_NEAR(portent_json(validate("100"))["mean_error_percent"].get<double>(), 50, 0.01);
  const ProcessResult miscounted = portent(validate("10"));
  EXPECT_EQ(miscounted.status, 1);
  EXPECT_THAT(miscounted.output, HasSubstr("instruction counts differ"));
  folder.write("perf.txt", "cycles,9\n# give 'portent validate' these lines and --calls 105\n");
  EXPECT_THAT(portent(validate("100")).errors, HasSubstr("the counts of 105 calls"));
}

TEST_F(Validate, BadUsageSaysWhatToGive) {
  EXPECT_THAT(portent({"validate", "--core", "z15"}).errors, HasSubstr("give either --cases"));
  EXPECT_THAT(
      portent({"validate", "w.yaml", "--core", "z15", "--counters", folder.write("f", "cycles,1")}).errors,
      HasSubstr("needs --calls"));
  EXPECT_THAT(portent({"microbench", "--core", "exynos-m5", "--rule", "SVE", "-o", path("b")}).errors,
              HasSubstr("no rule"));
}

TEST_F(Validate, ModelCheckFailsOnAnUncoveredOpcode) {
  const ProcessResult check =
      portent({"model", "check", "--core",
               folder.write("m.yaml", "extends: exynos-m5\nrules: [{name: CRC, remove: true}]")});
  EXPECT_EQ(check.status, 1);
  EXPECT_THAT(check.output, HasSubstr("no rule times CRC32Brr"));
}

TEST_F(Validate, MicrobenchLeavesOtherPeoplesFilesAlone) {
  folder.write("loops.c", "mine");
  EXPECT_EQ(portent({"microbench", "--core", "exynos-m5", "--rule", "CRC", "-o", folder.path()}).status, 2);
  EXPECT_EQ(read_text(path("loops.c")), "mine");
}

TEST_F(Validate, TheRunnerWritesACaseFileFromItsCounter) {
  // Stands in for the hardware: 7 cycles to call a loop, and 2.5 for each pass through a body.
  const std::string machine = folder.write("machine.c", R"(#include <stdio.h>
#include "machine.h"
static void shorter(uintptr_t passes) {}
static void longer(uintptr_t passes) { shorter(passes); }
const struct PortentCase portent_cases[] = {{shorter, longer, 32, "{\"id\":\"a\",\"asm\":[\"nop\"]"}, {0}};
enum PortentOutcome portent_count(int64_t event, PortentLoop* loop, uintptr_t passes, uint64_t* count) {
  *count = 7 + passes * (loop == shorter ? 80 : 160);
  return portent_counted;
}
const char* portent_counter_problem(void) { return ""; }
void portent_print(const char* text) { fputs(text, stdout); }
void portent_complain(const char* text) {}
int main(void) { return portent_bench(-1); }
)");
  const std::string runtime = test::source_path("sim/validate/runtime");
  run_or_throw({{"clang-22", "-I", runtime, machine, runtime + "/loops.c", "-o", path("bench")}});
  const auto report = portent_json({"validate", "--core", "exynos-m5", "--cases", "-", "--suspects", "0"},
                                   run_or_throw({{path("bench")}}));
  EXPECT_EQ(report["rows"].at(0)["measured"], 2.5);
}

struct Machine {
  std::string core;
  /// Loops that need a privilege, a device or a signed pointer, or that QEMU lacks: z's decimal and hex FP.
  std::size_t most_left_out;
  std::vector<std::string> emulator;
};

std::ostream& operator<<(std::ostream& out, const Machine& machine) { return out << machine.core; }

class Microbench : public testing::TestWithParam<Machine> {
 protected:
  /// QEMU has no counters, so a program that ran to its end says that and nothing else.
  void expect_to_build_and_run(std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--core", GetParam().core, "-o", folder.path()});
    run_or_throw(test::portent_command(arguments));
    run_or_throw({{"sh", folder.path() / "build.sh"}});
    std::vector<std::string> command = GetParam().emulator;
    command.push_back(folder.path() / "bench");
    const ProcessResult run = run_process({command});
    EXPECT_EQ(run.status, 3);
    EXPECT_THAT(run.output + run.errors, HasSubstr("the cycle counter is unavailable"));
    EXPECT_THAT(run.output + run.errors, Not(HasSubstr("\"cycles\"")));
    EXPECT_LE(llvm::StringRef(run.output + run.errors).count("left out"), GetParam().most_left_out)
        << run.output << run.errors;
  }

  TemporaryDirectory folder;
};

TEST_P(Microbench, LoopsBuildAndRunUnderQemu) {
  expect_to_build_and_run({"microbench"});
  const std::string cases = read_text(folder.path() / "predicted.jsonl");
  for (const char* kind : {"/latency", "/accumulation", "/throughput", "/conflict/"})
    EXPECT_THAT(cases, HasSubstr(kind));
}

TEST_P(Microbench, AWorkloadsHarnessBuildsAndRunsUnderQemu) {
  expect_to_build_and_run({"microbench", "workloads/saxpy/workload.yaml"});
}

INSTANTIATE_TEST_SUITE_P(
    Architectures, Microbench,
    testing::Values(Machine{"neoverse-v1", 20, {"qemu-aarch64", "-cpu", "max,sve-default-vector-length=32"}},
                    Machine{"cortex-m55",
                            4,
                            {"qemu-system-arm", "-M", "mps3-an547", "-nodefaults", "-nic", "none", "-display",
                             "none", "-semihosting", "-kernel"}},
                    Machine{"z15", 175, {"qemu-s390x", "-cpu", "max"}}));

}  // namespace
}  // namespace portent
