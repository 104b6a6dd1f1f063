#include "sim/execute/verify.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/sim/execute/bench.h"
#include "tests/support/errors.h"

namespace portent::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* doubling = "for (int i = 0; i < n; ++i) out[i] = 2 * in[i];";

/// Versions of `int f(T* out, const T* in, int n)`, given by their bodies.
class Versions {
 public:
  explicit Versions(Target target = v1_target(), std::string more = "", bool real = false)
      : target_(std::move(target)), more_(std::move(more)), real_(real) {}

  Executable build(const std::string& body) {
    bench_.file("f.c", fmt::format("int f({0}* out, const {0}* in, int n) {{\n{1}\nreturn 7; }}",
                                   real_ ? "float" : "int", body));
    return bench_.build(
        fmt::format("sources: [f.c]\nfunction: f\nparams: {{n: 20}}\nreturns: i32\nwork: n\n"
                    "buffers: {{out: {{type: {0}, count: n}}, in: {{type: {0}, count: n, fill: iota}}}}\n"
                    "args: [out, in, n]\n{1}",
                    real_ ? "f32" : "i32", more_),
        target_);
  }

  std::string failure(const std::string& body) {
    if (!verifier_) verifier_.emplace(build(doubling), sizes_around(4));
    const Verdict verdict = verifier_->verify(build(body));
    EXPECT_EQ(verdict.passed, verdict.failure.empty());
    return verdict.failure;
  }

 private:
  Bench bench_;
  Target target_;
  std::string more_;
  bool real_;
  std::optional<Verifier> verifier_;
};

class EveryTarget : public testing::TestWithParam<Target> {};

INSTANTIATE_TEST_SUITE_P(Verification, EveryTarget, testing::Values(v1_target(), m55_target(), z15_target()),
                         [](const auto& each) { return std::string(to_string(each.param.architecture)); });

TEST_P(EveryTarget, NamesTheBufferTheIndexAndTheSize) {
  Versions versions(GetParam());
  EXPECT_EQ(versions.failure("while (n--) out[n] = in[n] + in[n];"), "");
  EXPECT_EQ(versions.failure("for (int i = 0; i < (n & ~3); ++i) out[i] = 2 * in[i];"),
            "with n=3, out[1] is 0 but should be 2");
  EXPECT_EQ(versions.failure("int i = 0; do out[i] = 2 * in[i]; while (++i < n);"),
            "with n=0, out[0] was written, past the buffer's 0 elements");
  EXPECT_THAT(versions.failure(std::string(doubling) + "if (n == 5) *(volatile int*)8 = 1;"),
              AllOf(HasSubstr("with n=5, 'f' crashed at"), HasSubstr("f.c:2"), HasSubstr("null pointer")));
}

// Enough of each kind to overflow the registers, in an order that leaves gaps in Thumb's.
TEST_P(EveryTarget, ArgumentsArriveAsTheCallingConventionPlacesThem) {
  const std::pair<const char*, const char*> kinds[] = {{"signed char", "i8"}, {"float", "f32"},
                                                       {"long long", "i64"},  {"double", "f64"},
                                                       {"long", "size"},      {"float", "f32"}};
  std::string parameters;
  std::string checks;
  std::string arguments;
  for (int i = 0; i < 36; ++i) {
    parameters += fmt::format("{} a{}, ", kinds[i % 6].first, i);
    checks += fmt::format("if (a{0} != -{0} - 1) return {0};\n", i);
    arguments += fmt::format("{{{}: {}}}, ", kinds[i % 6].second, -i - 1);
  }
  const std::string workload =
      fmt::format("sources: [f.c]\nfunction: f\nreturns: f32\nargs: [{}null]", arguments);
  Bench bench;
  Verifier verifier(bench.file("f.c", "float f(void) { return 0.5; }").build(workload, GetParam()));
  bench.file("f.c", fmt::format("float f({}void* p) {{ {} return p ? -1 : 0.25; }}", parameters, checks));
  EXPECT_EQ(verifier.verify(bench.build(workload, GetParam())).failure,
            "the return value is 0.25 but should be 0.5");
}

TEST(Verification, ChecksTheReturnValueTheInputsAndBothGuards) {
  Versions versions;
  EXPECT_EQ(versions.failure(std::string(doubling) + "return -1;"),
            "with n=20, the return value is -1 but should be 7");
  EXPECT_EQ(versions.failure(std::string(doubling) + "((int*)in)[2] = 9;"),
            "with n=20, in[2] is 9 but should be 2");
  EXPECT_EQ(versions.failure(std::string(doubling) + "out[-2] = in[-2];"),
            "with n=20, out[-2] was written, before the buffer");
  EXPECT_THAT(versions.failure(std::string(doubling) + "while (n == 1) __asm__ volatile(\"\");"),
              HasSubstr("with n=1, 'f' had not returned"));
}

TEST(Verification, FloatsAgreeExactlyUnlessFlagsOrAToleranceSayOtherwise) {
  const std::string rounded = "for (int i = 0; i < n; ++i) out[i] = 2.000001f * in[i];";
  const std::string wrong = "for (int i = 0; i < n; ++i) out[i] = 2.01f * in[i];";
  EXPECT_THAT(Versions(v1_target(), "", true).failure(rounded),
              HasSubstr("out[1] is 2.000001 but should be 2"));
  Versions fast(v1_target(), "flags: [-ffast-math]", true);
  EXPECT_EQ(fast.failure(rounded), "");
  EXPECT_THAT(fast.failure(wrong), HasSubstr("out[1] is 2.01"));
  EXPECT_THAT(fast.failure("for (int i = 0; i < n; ++i) ((int*)out)[i] = -1;"), HasSubstr("nan"));
  EXPECT_EQ(Versions(v1_target(), "tolerance: {relative: 0.01}", true).failure(wrong), "");
}

TEST(Verification, LeavesOutSizesThatTheReferenceCannotRunAndAddsNewOnes) {
  Versions versions;
  const Executable needs_one = versions.build("int i = 0; do out[i] = in[i]; while (++i < n);");
  Verifier verifier(needs_one, std::vector<std::int64_t>{0, 1});
  const Verdict verdict = verifier.verify(needs_one, std::vector<std::int64_t>{1, 33});
  EXPECT_TRUE(verdict.passed);
  EXPECT_THAT(verdict.sizes, ElementsAre(20, 1, 33));
  EXPECT_THAT(error_of([&] { Verifier(versions.build("out[n] = 0;")); }), HasSubstr("out[20] was written"));
}

TEST(Verification, AWorkloadMayNameTheOnlySizesThatItTakes) {
  EXPECT_EQ(Versions(v1_target(), "verify_sizes: [4, 8]")
                .failure("for (int i = 0; i < (n & ~3); ++i) out[i] = 2 * in[i];"),
            "");
}

TEST(Verification, ADriversOutputIsCompared) {
  Bench bench;
  bench.file("gain.txt", "3").file("main.c", R"(#include <stdio.h>
    double f(double);
    int main(void) {
      double gain = 0;
      if (fscanf(fopen("gain.txt", "r"), "%lf", &gain) != 1) return 1;
      printf("n=%d\nresult %.7f\n", PORTENT_PARAM_n, f(gain));
    })");
  const ExecutableBuilder builder(
      bench.file("f.c", "double f(double x) { return 2 * x; }")
          .workload("{sources: f.c, function: f, driver: main.c, params: {n: 4}, flags: -ffast-math}"),
      z15_target());
  Verifier verifier(builder.build_reference());
  bench.file("f.c", "double f(double x) { return 2.000001 * x; }");
  EXPECT_EQ(verifier.verify(builder.build()).failure, "");
  bench.file("f.c", "double f(double x) { return 2.5 * x; }");
  EXPECT_EQ(verifier.verify(builder.build()).failure,
            "line 2 of the driver's output is 'result 7.5000000' but should be 'result 6.0000000'");
}

TEST(Building, FindsTheSourceThatDefinesACppFunction) {
  Bench bench;
  bench.file("a.c", "int g(void) { return 1; }")
      .file("b.cpp", "namespace dsp { int f(int) { return 1; } int f(float) { return 2; } }");
  const auto builder = [&](const char* function) {
    return ExecutableBuilder(
        bench.workload(fmt::format("{{sources: [a.c, b.cpp], function: '{}'}}", function)), v1_target());
  };
  EXPECT_EQ(builder("dsp::f(int)").defining_source().filename(), "b.cpp");
  EXPECT_THAT(error_of([&] { builder("f"); }),
              HasSubstr("overloaded; write 'dsp::f(int)' or 'dsp::f(float)'"));
}

TEST(Building, SaysWhatIsMissing) {
  Bench bench;
  bench.file("f.c", "int helper(void); int filter(void) { return helper(); }")
      .file("junk.o", "not an object");
  const auto error = [&](const std::string& workload) {
    return error_of([&] { bench.build(workload, v1_target()); });
  };
  EXPECT_THAT(error("{sources: f.c, function: filter}"), HasSubstr("nothing defines 'helper'; add the file"));
  EXPECT_THAT(error("{sources: f.c, function: fliter}"), HasSubstr("did you mean 'filter'"));
  EXPECT_THAT(error("{sources: junk.o, function: f}"), HasSubstr("junk.o: not a sound ELF object"));
  EXPECT_THAT(error("{sources: f.c, function: filter, architectures: thumb}"),
              HasSubstr("is for thumb only"));
  bench.file("z.o", ExecutableBuilder(bench.workload("{sources: f.c, function: f}"), z15_target())
                        .compile(bench.path() / "f.c"));
  EXPECT_THAT(error("{sources: z.o, function: filter}"), HasSubstr("this object is for s390x, not aarch64"));
}

}  // namespace
}  // namespace portent::test
