// What `tune`, `compare` and `compile` give a user to ship: sizes, each loop's decisions, and the files
// written.

#include <fmt/format.h>

#include <cmath>
#include <string>

#include "tests/support/user_folder.h"

namespace portent::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* two_loops = R"(void f(int* restrict a, const int* restrict b, int n) {
  for (int i = 0; i < n; ++i) a[i] += b[i];
  for (int i = 1; i < n; ++i) a[i] ^= a[i - 1] >> 1;
})";

constexpr const char* two_arrays = R"(function: f
params: {n: 256}
buffers:
  a: {type: i32, count: n, fill: random, range: [0, 99]}
  b: {type: i32, count: n, fill: random, range: [0, 99]}
args: [a, b, n]
work: n
)";

class Shipping : public UserFolder {
 protected:
  std::string workload(const std::string& source, const std::string& more_sources = "") {
    return write("w.yaml", "sources: [" + write("k.c", source) + more_sources + "]\n" + two_arrays);
  }

  nlohmann::json report(std::vector<std::string> arguments) const {
    arguments.insert(arguments.end(), {"--format", "json"});
    return nlohmann::json::parse(run_or_throw(command(std::move(arguments))));
  }

  std::string shell(const std::string& line) const {
    Command here = command({});
    here.arguments = {"sh", "-c", line};
    return run_or_throw(here);
  }
};

TEST_F(Shipping, SeveralSizesCountEquallyAndEachIsWhatItWouldBeAlone) {
  const std::vector<std::string> compare{"compare", workload(two_loops), "--core", "z15",
                                         "--vary",  "unroll=llvm,8",     "--param"};
  const auto at = [&](const char* sizes) {
    std::vector<std::string> arguments = compare;
    arguments.emplace_back(sizes);
    const nlohmann::json all = report(arguments);
    return all["results"][1 - all["baseline"].get<int>()];
  };
  const nlohmann::json both = at("n=300, 7");
  const nlohmann::json small = at("n=7");
  ASSERT_EQ(both["sizes"].size(), 2U);
  EXPECT_EQ(both["sizes"][0]["params"]["n"], 7);
  EXPECT_EQ(both["sizes"][0]["cycles"], small["cycles_per_call"]);
  EXPECT_EQ(both["sizes"][0]["speedup"], small["speedup"]);
  EXPECT_NEAR(both["speedup"],
              std::sqrt(small["speedup"].get<double>() * both["sizes"][1]["speedup"].get<double>()), 1e-3);
  expect_refusal(run({"trace", "w.yaml", "--core", "z15", "--param", "n=1,2", "-o", "t.ptrace"}),
                 "one value for each --param");
}

TEST_F(Shipping, EachLoopTakesItsOwnDecisions) {
  const nlohmann::json loops = results({"run", write("k.c", two_loops), "--core", "neoverse-v1", "--with",
                                        "vectorize=off", "--with", "unroll=off", "--with", "Unroll@3=4"});
  std::map<int, int> elements;
  for (const nlohmann::json& loop : loops) {
    if (loop["loop"]["role"] == "main")
      elements[loop["loop"]["line"]] = loop["loop"]["elements_per_iteration"];
  }
  EXPECT_EQ(elements, (std::map<int, int>{{2, 1}, {3, 4}}));
  expect_refusal(run({"compile", "k.c", "--core", "z15", "--with", "unroll@9=2"}),
                 "there is no loop at line 9; choose from");
  expect_refusal(run({"compile", "k.c", "--core", "z15", "--with", "unroll@j.c:2=2"}),
                 "j.c, which is not a source");
  expect_refusal(run({"compile", "k.c", "--core", "z15", "--with", "unroll@first=2"}), "names no loop");
}

TEST_F(Shipping, TuneShowsOtherSizesAndItsFlagsRebuildTheWinner) {
  const nlohmann::json tuned = report({"tune", workload(two_loops), "--core", "z15", "-o", "best.s"});
  const nlohmann::json& winner = tuned["results"][0];
  EXPECT_EQ(winner["verified"], "passed");
  EXPECT_GT(winner["code_bytes"], 0);
  ASSERT_EQ(winner["sizes"].size(), 3U);
  EXPECT_EQ(winner["sizes"][0]["params"]["n"], 20);
  EXPECT_EQ(winner["sizes"][2]["params"]["n"], 1024);
  EXPECT_EQ(winner["sizes"][1]["speedup"], winner["speedup"]);
  std::vector<std::string> rebuild{"compile", "w.yaml", "--core", "z15"};
  for (const std::string setting : tuned["tuning"]["with"])
    rebuild.insert(rebuild.end(), {"--with", setting});
  ASSERT_GT(rebuild.size(), 4U);
  EXPECT_EQ(run(rebuild).output, shell("cat best.s"));
}

TEST_F(Shipping, AHotLoopInAnotherSourceIsTunedAndWritten) {
  write("inner.c", "void inner(int* y, const int* x, int n) {\n  for (int i = 0; i < n; ++i) *y += x[i];\n}");
  const nlohmann::json tuned = report(
      {"tune",
       workload("void inner(int*, const int*, int);\nvoid f(int* a, int* b, int n) { inner(a, b, n); }",
                ", inner.c"),
       "--core", "z15", "-o", "best.s"});
  EXPECT_THAT(tuned["tuning"]["with"], testing::Contains(HasSubstr("@inner.c:2=")));
  EXPECT_EQ(tuned["results"][0]["verified"], "passed");
  EXPECT_THAT(shell("cat best.s"), HasSubstr("inner:"));
}

TEST_F(Shipping, TheRestOfTheFileIsWrittenButNotSearched) {
  std::string rest;
  for (int index = 0; index < 20; ++index)
    rest += fmt::format("\nvoid g{0}(int* a, int n) {{ for (int i = 0; i < n; ++i) a[i] *= {0}; }}", index);
  const nlohmann::json alone = report({"tune", workload(two_loops), "--core", "z15"});
  const nlohmann::json beside = report({"tune", workload(two_loops + rest), "--core", "z15", "-o", "best.s"});
  EXPECT_EQ(beside["tuning"]["with"], alone["tuning"]["with"]);
  EXPECT_EQ(beside["tuning"]["variants_tried"], alone["tuning"]["variants_tried"]);
  EXPECT_THAT(shell("cat best.s"), HasSubstr("g19:"));
}

TEST_F(Shipping, InBareCALoopKeepsTheNumberThatItHasInTheWholeFile) {
  const std::string others = "void g(int* a, int n) { for (int i = 0; i < n; ++i) a[i] *= 3; }\n";
  const nlohmann::json tuned = report({"tune", write("k.c", others + two_loops), "--core", "z15",
                                       "--function", "f", "--loop", "3", "-o", "best.s"});
  EXPECT_EQ(tuned["results"][0]["loop"]["id"], 3);
  EXPECT_EQ(tuned["results"][0]["loop"]["line"], 4);
  EXPECT_THAT(shell("cat best.s"), HasSubstr("g:"));
}

TEST_F(Shipping, TuneRunsTheSumsOfAFilterSideBySide) {
  write("k.c", R"(void f(float* y, const float* x, int n, int taps) {
    for (int i = 0; i < n; ++i) {
      float sum = 0;
      for (int k = 0; k < taps; ++k) sum += x[k] * x[i + k];
      y[i] = sum;
    } })");
  write("w.yaml",
        "sources: [k.c]\nfunction: f\nparams: {n: 64}\nargs: [y, x, n, 16]\nbuffers:\n"
        "  y: {type: f32, count: n}\n  x: {type: f32, count: n+16, fill: random}\n");
  const nlohmann::json tuned = report({"tune", "w.yaml", "--core", "z15", "--with", "unroll=off"});
  EXPECT_THAT(tuned["tuning"]["with"], testing::Contains(HasSubstr("vectorize-outer")));
  EXPECT_EQ(tuned["results"][0]["verified"], "passed");
  // Each instruction does the work of four.
  EXPECT_GT(tuned["results"][0]["speedup"], 3);
}

TEST_F(Shipping, AFunctionWrittenAloneLinksBesideTheRestOfItsFile) {
  write("k.c", R"(int total; static const int table[] = {3, 1, 4, 1, 5};
    __attribute__((noinline)) int helper(int x) { return table[x % 5]; }
    #ifndef WITHOUT
    int f(int x) { return total += helper(x); }
    #endif
    static int calls;
    int g(void) { return ++calls; }
    int h(void) { return calls--; })");
  ASSERT_EQ(
      run({"compile", "k.c", "--core", "z15", "--function", "f", "--function-only", "-o", "f.o"}).status, 0);
  ASSERT_EQ(run({"compile", "k.c", "--core", "z15", "-DWITHOUT", "-o", "rest.o"}).status, 0);
  EXPECT_EQ(shell("llvm-nm-22 --defined-only -gj f.o"), "f\n");
  EXPECT_EQ(shell("ld.lld-22 -e f f.o rest.o -o linked && echo linked"), "linked\n");
  expect_refusal(run({"compile", "k.c", "--core", "z15", "--function", "g", "--function-only"}),
                 "static variable 'calls'");
}

TEST_F(Shipping, GnuAsTakesWhatIsWritten) {
  write("k.c", R"(void f(int* restrict a, const int* restrict b, const short* c, int k, int n) {
    for (int i = 0; i < n; ++i) a[i] += b[i] * k + c[i]; })");
  for (const auto& [core, assembler] :
       {std::pair("neoverse-v1", "aarch64-linux-gnu-as"), std::pair("z15", "s390x-linux-gnu-as"),
        std::pair("cortex-m55", "arm-none-eabi-gcc -mcpu=cortex-m55 -mfloat-abi=hard -c")}) {
    ASSERT_EQ(run({"compile", "k.c", "--core", core, "--with", "unroll=4", "--with", "tail=predicated", "-o",
                   "k.s"})
                  .status,
              0);
    EXPECT_EQ(shell(std::string(assembler) + " k.s -o k.o && echo done"), "done\n");
  }
}

TEST_F(Shipping, PragmasThatArePrintedGiveTheWinnersCyclesInPlainClang) {
  const std::string head = "void f(int* restrict a, const int* restrict b, int n) {\n";
  const std::string loop = "  for (int i = 0; i < n; ++i) a[i] += b[i];\n}";
  const nlohmann::json tuned =
      report({"tune", workload(head + loop), "--core", "z15", "--with", "pipeline=off", "--with",
              "schedule=llvm", "--with", "reschedule=off"});
  const nlohmann::json& recipe = tuned["tuning"]["clang"];
  ASSERT_EQ(recipe["pragmas"].size(), 1U) << tuned["tuning"];
  EXPECT_EQ(recipe["pragmas"][0]["line"], 2);
  write("p.c", head + recipe["pragmas"][0]["text"].get<std::string>() + "\n" + loop);
  std::string line = "clang-22 --target=s390x-linux-gnu -march=z15 -O3 -c p.c";
  for (const std::string flag : recipe["flags"]) line += " " + flag;
  shell(line);
  const nlohmann::json plain =
      results({"run", write("p.yaml", std::string("sources: [p.o]\n") + two_arrays), "--core", "z15"});
  EXPECT_EQ(plain[0]["cycles"], tuned["results"][0]["cycles"]);
}

// Two chains of 4 and of 6 cycles, whose latency is all that counts. The description says that the first may
// be 3 to 8.
TEST_F(Shipping, AMarginIsARangeAndTooCloseWhereTheWinnerCanChange) {
  const auto compare = [&](const std::string& range) {
    write("core.yaml",
          "extends: neoverse-v1\nname: unsure\nrules:\n"
          "  - {name: Unsure, opcodes: FMULDrr, uops: V, latency: 4, source: 'estimate: a guess'}\n"
          "  - {name: Sure, opcodes: FADDDrr, uops: V, latency: 6, source: 'vendor: a guide'}\n"
          "ranges: {rules.Unsure.latency: " +
              range + "}\n");
    return report({"compare", write("a.s", "fmul d0, d0, d1\n"), write("b.s", "fadd d0, d0, d1\n"), "--core",
                   "core.yaml", "--elements", "1"});
  };
  const nlohmann::json close = compare("[3, 8]");
  EXPECT_NEAR(close["results"][1]["speedup_range"][0], 3.0 / 6, 0.01);
  EXPECT_NEAR(close["results"][1]["speedup_range"][1], 8.0 / 6, 0.01);
  EXPECT_EQ(close["too_close"], true);
  EXPECT_THAT(close["verdict"].dump(), HasSubstr("too close to call"));
  const nlohmann::json clear = compare("[3, 5]");
  EXPECT_EQ(clear["too_close"], false);
  EXPECT_THAT(clear["verdict"].dump(), Not(HasSubstr("too close")));
}

}  // namespace
}  // namespace portent::test
