// `jam` and `vectorize-outer`. The campaign runs random nests through both.

#include <gmock/gmock.h>

#include <algorithm>

#include "tests/sim/codegen/kernel.h"

namespace portent::test {
namespace {

using testing::HasSubstr;

constexpr const char* filter = R"(void kernel(float* y, const float* x, const float* h, int n, int taps) {
  for (int i = 0; i < n; ++i) {
    float sum = 0;
    for (int k = 0; k < taps; ++k) sum += h[k] * x[i + k];
    y[i] = sum;
  }
})";

std::string filter_call(const std::string& output) {
  return "flags: [-ffp-contract=off]\nparams: {n: 21, taps: 5}\nbuffers:\n  y: {type: f32, count: n}\n"
         "  x: {type: f32, count: n+taps+2, fill: random}\n  h: {type: f32, count: taps, fill: random}\n"
         "args: [" +
         output + ", x, h, n, taps]";
}

constexpr const char* row_updates = R"(void kernel(int* y, const int* a, const int* x, int n) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) y[j] += a[i * n + j] * x[i];
})";

long count_of(const Variant& variant, const std::string& start) {
  return std::ranges::count_if(variant.body(),
                               [&](const std::string& name) { return name.starts_with(start); });
}

class OuterLoop : public testing::TestWithParam<const char*> {};

TEST_P(OuterLoop, AFilterIsRightAlsoWhereItWritesOverItsInput) {
  for (const std::string output : {"y", "{ptr: x, offset: 2}"}) {
    Kernel kernel(shipped_core(GetParam()), filter, filter_call(output));
    const Variant variant = kernel.compile("vectorize-outer=8 unroll=off");
    EXPECT_THAT(variant.decision("vectorize-outer").reason, HasSubstr("8 iterations of the loop at line 2"));
    EXPECT_EQ(variant.main_loop().elements_per_iteration, 8U);
    EXPECT_EQ(kernel.failure(variant), "");
  }
}

INSTANTIATE_TEST_SUITE_P(Codegen, OuterLoop, testing::Values("neoverse-v1", "cortex-m55", "z15"));

TEST(VectorizeOuter, EightOutputsTakeTwoFusedMultiplyAdds) {
  EXPECT_EQ(count_of(Kernel(v1(), filter).compile("vectorize-outer=8 unroll=off"), "fmla"), 2);
  EXPECT_EQ(count_of(Kernel(m55(), filter).compile("vectorize-outer=8 unroll=off"), "vfma"), 2);
}

TEST(Jam, FourRowsShareOneLoadAndStoreOfTheirSum) {
  const Variant variant = Kernel(v1(), row_updates).compile("jam=4 vectorize=off unroll=off");
  EXPECT_EQ(count_of(variant, "ld"), 5);
  EXPECT_EQ(count_of(variant, "st"), 1);
}

TEST(Jam, ASumOverTheWholeNestKeepsOneAccumulator) {
  const Kernel kernel(v1(), R"(unsigned kernel(const unsigned* a, long n) { unsigned s = 0;
    for (long i = 0; i < n; ++i) for (long j = 0; j < n; ++j) s ^= a[i * n + j];
    return s; })");
  const Variant variant = kernel.compile("jam=4 vectorize=4 unroll=off");
  EXPECT_EQ(variant.main_loop().elements_per_iteration, 16U);
  EXPECT_THAT(variant.assembly, HasSubstr("eor\tv"));
}

TEST(Jam, NestsWhoseIterationsCannotRunTogetherAreLeftAlone) {
  const auto declines = [](const std::string& loops, const std::string& reason) {
    const Kernel kernel(v1(),
                        "void g(void); float kernel(float* restrict a, const float* b, const int* c, int n) {"
                        "float s = 0;" +
                            loops + " return s; }");
    expect_declined(kernel, "jam", "2", reason);
  };
  const std::string square = "for (int i = 0; i < n; ++i) for (int j = 0; j < n; ++j) ";
  declines("for (int i = 0; i < n; ++i) a[i] += b[i];", "not inside another loop");
  declines("for (int i = 0; i < n; ++i) for (int j = 0; j < i; ++j) a[j] += b[j];",
           "inner trip count differs");
  declines(square + "s += b[i * n + j];", "starts from a result of the one before");
  declines(square + "a[j] = a[j + 1] * b[i];", "uses what the one before it stored");
  declines(square + "a[c[j]] += b[i];", "a store has no bounds");
  declines(square + "g();", "holds a call");
  expect_declined(Kernel(v1(), row_updates), "vectorize-outer", "4", "adds to a result of the one before");
}

}  // namespace
}  // namespace portent::test
