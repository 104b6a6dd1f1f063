// Builds the programs of `microbench` and runs them under QEMU, on the mock counters of
// tests/support/counters.

#include <fcntl.h>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>
#include <unistd.h>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "isa/assemble/clang.h"
#include "isa/support/files.h"
#include "models/description/load.h"
#include "sim/execute/link/symbols.h"
#include "sim/execute/qemu/qemu.h"
#include "tests/support/portent.h"

namespace portent::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

class Bench : public testing::Test {
 protected:
  void write_bundle(const std::string& core, const std::string& workload, const Words& options = {}) {
    target_ = load_core(core).target;
    choice_ = {workload, "--core", core};
    llvm::append_range(choice_, options);
    Words arguments = {"microbench", "-o", path("")};
    llvm::append_range(arguments, choice_);
    run_or_throw(portent_command(arguments));
    if (target_.architecture != Architecture::thumb) return;
    fs::rename(path("cortex_m_start.h"), path("real_cortex_m_start.h"));
    fs::copy(source_path("tests/support/counters/cortex_m_pmu.h"), path("cortex_m_start.h"));
  }

  /// Asks for two calls. `counted` is the routine whose instructions the mock counts: by default the one that
  /// makes the timed calls.
  ProcessResult run_bench(const Words& macros = {}, std::string counted = "") {
    Words build = {"sh", path("build.sh"), "-DPORTENT_CALLS=2", "-I", source_path("tests/support/counters")};
    build.emplace_back("-fno-optimize-sibling-calls");  // the plugin sees no return from a jump
    llvm::append_range(build, macros);
    if (target_.architecture != Architecture::thumb) {
      build.push_back(source_path("tests/support/counters/perf_events.c"));
      for (const char* name :
           {"sched_getcpu", "sched_getaffinity", "sched_setaffinity", "fopen", "syscall", "ioctl", "read"})
        build.push_back(fmt::format("-Wl,--wrap={}", name));
    }
    const ProcessResult built = run_process({build});
    EXPECT_EQ(built.errors, "");
    if (counted.empty()) {
      const std::string plan = read_text(path("plan.c"));
      llvm::SmallVector<llvm::StringRef> groups;
      EXPECT_TRUE(llvm::Regex(R"((portent_caller_[0-9]+)\(callee)").match(plan, &groups));
      counted = groups[1];
    }
    write_atomically(path("portent.count"), std::string(8, '\0'));
    const int records = open("/dev/null", O_WRONLY);
    ProcessResult result =
        run_process({.arguments = qemu_arguments(
                         target_, path("bench"),
                         fmt::format("pipe={},function={},limit={},detail=0,count=1", records,
                                     address_of(counted) & ~std::uint64_t{1}, std::uint64_t{1} << 40)),
                     .directory = path(""),
                     .inherited_descriptors = {records}});
    close(records);
    return result;
  }

  /// The measured and the predicted figure of each row, from a `validate` that must accept the counts.
  std::map<std::string, std::pair<double, double>> validate(const ProcessResult& bench) const {
    EXPECT_EQ(bench.status, 0) << bench.output << bench.errors;
    Words arguments = {"validate", "--counters", "-", "--suspects", "0"};
    llvm::append_range(arguments, choice_);
    const nlohmann::json report = portent_json(arguments, bench.output);
    std::map<std::string, std::pair<double, double>> rows;
    for (const nlohmann::json& row : report["rows"]) rows[row["name"]] = {row["measured"], row["predicted"]};
    return rows;
  }

  void expect_same_instructions(const ProcessResult& bench, double more = 0) const {
    const auto [measured, predicted] = validate(bench).at("instructions");
    EXPECT_DOUBLE_EQ(measured, predicted + more);
  }

  std::uint64_t address_of(const std::string& name) const {
    const SymbolTable table = read_symbols(read_bytes(path("bench")), "bench", target_.architecture);
    const auto symbol = std::ranges::find(table.defined, name, &DefinedSymbol::name);
    return symbol == table.defined.end() ? 0 : symbol->address;
  }

  std::string path(const std::string& name) const { return folder.path() / "bundle" / name; }

  TemporaryDirectory folder;

 private:
  Target target_;
  Words choice_;
};

class BenchOnCore : public Bench, public testing::WithParamInterface<const char*> {
 protected:
  /// With cycles and instructions alone, which is quicker.
  const Words few_events = {"-DMOCK_COUNTERS_TAKEN"};
};

TEST_P(BenchOnCore, SortsUnsortedDataInEveryCall) {
  write_bundle(GetParam(), "workloads/heap_sort/workload.yaml");
  expect_same_instructions(run_bench(few_events));
  EXPECT_THAT(read_text(path("plan.c")), HasSubstr("portent_forget_branches"));
}

// The loop's length depends on every argument, on the setup, on a constructor, and on the calls before.
TEST_P(BenchOnCore, TakesStructsSetupStateAndLibraries) {
  folder.write("filter.c", R"(#include <math.h>
#include <stdlib.h>
#include <string.h>
struct Filter { short taps; float* state; const float* weights; };
struct Wide { long numbers[9]; const float* last; };
int from_library(int);
static volatile int calls;
static _Thread_local volatile int more = 2;
__attribute__((constructor)) static void begin(void) { calls += 3; }
void set_up(struct Filter* filter) { filter->state = calloc(5000, 4); filter->taps = 16; }
static void apply(struct Filter* filter, struct Wide wide, float a, int b, int c, int d, int e, int f, int g, int h, int i) {
  const int steps = ++calls + more++ + wide.numbers[8] + a + b + c + d + e + f + g + h + from_library(i);
  for (int n = 0; n < steps; ++n) filter->state[n] += sinf(9 * filter->weights[n % filter->taps] * *wide.last);
  memcpy(filter->state, filter->weights, 4 * filter->taps);
}
int missing(void);
int main(void) { return missing(); })");
  const std::string library = folder.write("lib/twice.c", "int from_library(int n) { return 2 * n; }");
  Words compile = {"clang-22", "-c", library, "-o", library + ".o"};
  llvm::append_range(compile, clang_target_flags(load_core(GetParam()).target));
  run_or_throw({compile});
  run_or_throw({{"ar", "rc", folder.path() / "lib/libtwice.a", library + ".o"}});
  write_bundle(GetParam(), folder.write("w.yaml", R"(
sources: filter.c
function: apply
flags: [-O1, -Llib, -ltwice]
calls: 3
buffers:
  weights: {type: f32, count: 20, fill: random, padding: [3, 1]}
  filter: {fields: [{i16: 0}, null, {ptr: weights, offset: 2}]}
  wide: {fields: [{size: 5, count: 9}, {ptr: weights, offset: 19}]}
setup: {function: set_up, args: [filter]}
args: [filter, {struct: wide}, {f32: 2}, 1, 2, 3, 4, 5, 6, 7, 8]
memory: {filter: sram cold, globals: sram, constants: flash})"));
  fs::rename(folder.path() / "lib", folder.path() / "away");
  const ProcessResult bench = run_bench(few_events);
  fs::rename(folder.path() / "away", folder.path() / "lib");
  EXPECT_THAT(bench.output, HasSubstr("--calls 3"));
  expect_same_instructions(bench);
}

// The mock sees only the function, and so nothing of the empty one, whose return the runner adds back.
TEST_P(BenchOnCore, CountsTheCallsOfADriverAndNotTheDriver) {
  folder.write(
      "walk.c",
      "double walk(int depth, double x) { return depth ? walk(depth - 1, x) * x + walk(depth / 2, x) : x; }");
  folder.write("main.c", R"(#include <stdlib.h>
double walk(int, double);
int main(void) {
  for (int call = 0; call < 4; ++call) walk(rand() % 20, 1);
  exit(walk(1, 3) == 12 ? 0 : 1);
})");
  write_bundle(GetParam(), folder.write("w.yaml", "{sources: walk.c, function: walk, driver: main.c}"));
  expect_same_instructions(run_bench(few_events, "walk"), 1);
}

INSTANTIATE_TEST_SUITE_P(Architectures, BenchOnCore, testing::Values("neoverse-v1", "cortex-m55", "z15"));

TEST_F(Bench, TakesALocalLabelThatClobbersARegisterBesideANameOfTheCLibrary) {
  folder.write("f.s", ".globl strlen\nstrlen: brk 1\nspin: mov x28, 9\n1: subs x28, x28, 1\nb.ne 1b\nret\n");
  write_bundle("exynos-m5",
               folder.write("w.yaml", "{sources: f.s, function: spin, calls: 2, clobbers: [x28]}"));
  EXPECT_EQ(validate(run_bench()).at("instructions").first, 1 + 9 * 2 + 1);
  EXPECT_EQ(address_of(kept_function_symbol) % 4096, 4)
      << "as in executed mode, where its object comes first";
}

TEST_F(Bench, PutsEachPartInItsMemory) {
  write_bundle("cortex-m55", "workloads/saxpy/workload.yaml",
               {"--memory", "code=flash", "--memory", "x=flash", "--memory", "y=sram"});
  expect_same_instructions(run_bench());
  EXPECT_EQ(address_of("saxpy") >> 20, 0x280);
  EXPECT_EQ(address_of("portent_buffer_1") >> 20, 0x285) << "x";
  EXPECT_EQ(address_of("portent_buffer_0") >> 20, 0x210) << "y";
}

TEST_F(Bench, OnBigLittleCountsOnTheCoreThatItRunsOnOrNotAtAll) {
  write_bundle("exynos-m5", "workloads/saxpy/workload.yaml");
  const ProcessResult pinned = run_bench();
  EXPECT_THAT(pinned.output, HasSubstr("# on CPU 6, implementer 0x41, part 0xd40"));
  const auto rows = validate(pinned);
  EXPECT_EQ(rows.at("cycles").first, 3 * (rows.at("instructions").second - 1));

  for (const auto& [macro, words] :
       {std::pair{"-DMOCK_FIRST_CPU=0", "taskset"}, {"-DMOCK_MIGRATED", "another CPU"}}) {
    const ProcessResult refused = run_bench({macro});
    EXPECT_EQ(refused.status, 3);
    EXPECT_EQ(refused.output, "");
    EXPECT_THAT(refused.errors, HasSubstr(words));
  }
  EXPECT_THAT(run_bench({"-DMOCK_COUNTERS_TAKEN"}).output,
              HasSubstr("# LD_SPEC is unavailable: other programs"));
}

TEST_F(Bench, OnZFallsBackToTheBasicSetAndSaysSo) {
  write_bundle("z15", "workloads/saxpy/workload.yaml");
  const ProcessResult usual = run_bench();
  EXPECT_THAT(usual.output, testing::AllOf(HasSubstr("\nL1D_DIR_WRITES,"), Not(HasSubstr("not authorised"))));
  const ProcessResult basic = run_bench({"-DMOCK_NO_PROBLEM_STATE_SET"});
  EXPECT_THAT(basic.output, HasSubstr("problem-state set is not authorised"));
  expect_same_instructions(basic);
  const ProcessResult neither = run_bench({"-DMOCK_NO_PROBLEM_STATE_SET", "-DMOCK_UNPRIVILEGED"});
  EXPECT_EQ(neither.status, 3);
  EXPECT_THAT(neither.errors, testing::AllOf(HasSubstr("not authorised"), HasSubstr("perf_event_paranoid")));
}

TEST_F(Bench, OnCortexMChainsTwoCountersAndPrintsNoCountThatItLacks) {
  write_bundle("cortex-m55", "workloads/saxpy/workload.yaml");
  const auto rows = validate(run_bench({"-DMOCK_SCALE=1000"}));
  const double instructions = rows.at("instructions").second - 1;
  EXPECT_EQ(rows.at("LD_RETIRED").first, 2000 * instructions) << "far beyond 16 bits in each call";
  EXPECT_EQ(rows.at("cycles").first, 3 * instructions);

  for (const auto& [macro, words] : {std::pair{"-DMOCK_SCALE=10000000", "passed 32 bits"},
                                     {"-DMOCK_COUNTERS=0", "without a PMU"},
                                     {"-DMOCK_COUNTING_FORBIDDEN", "non-invasive debug"}}) {
    EXPECT_THAT(run_bench({macro}).output,
                testing::AllOf(HasSubstr("cycles,"), HasSubstr(words), Not(HasSubstr("LD_RETIRED,"))));
  }
}

}  // namespace
}  // namespace portent::test
