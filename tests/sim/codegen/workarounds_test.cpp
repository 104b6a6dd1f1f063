// Code that LLVM 22 alone compiles wrongly.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/sim/codegen/campaign/random_program.h"
#include "tests/sim/codegen/kernel.h"

namespace portent::test {
namespace {

using testing::HasSubstr;

/// Expects the program to be right under each set of decisions, and returns the assembly of each.
std::vector<std::string> expect_right(const TestProgram& program, const CoreDescription& core,
                                      const std::vector<std::string>& decisions,
                                      const std::vector<std::string>& flags = {}) {
  std::vector<TestProgram> programs(decisions.size(), program);
  for (std::size_t index = 0; index < decisions.size(); ++index) programs[index].decisions = decisions[index];
  std::vector<std::string> assembly;
  for (const ProgramOutcome& outcome : run_guarded_programs(programs, core, flags)) {
    EXPECT_EQ(outcome.error + outcome.wrong, "") << decisions[assembly.size()] << '\n' << program.body;
    assembly.push_back(outcome.assembly);
  }
  return assembly;
}

TEST(PartialSums, BytesSumInto64BitsOnLongVectors) {
  for (const std::string type : {"uint8_t", "int8_t"}) {
    for (const std::string term : {"b[i]", "(int64_t)b[i] * c[i]"}) {
      const TestProgram program{
          .body = fill("uint64_t s = k; for (int i = 0; i < n; ++i) s += @; return s;", {term}),
          .arrays = {{{}, {type}, {type}}}};
      const auto assembly = expect_right(program, v1(), {"vectorize=16", "", "unroll=4", "tail=predicated"});
      EXPECT_THAT(assembly[0], HasSubstr("dot\t"));
    }
  }
}

TEST(PartialSums, AFunctionOutsideTheDecisionsIsRightToo) {
  const Kernel kernel(v1(), R"(
    void kernel(int* a, int n) { for (int i = 0; i < n; ++i) a[i] *= 3; }
    long other(const unsigned char* b, long n) { long s = 0; for (long i = 0; i < n; ++i) s += b[i]; return s; })");
  // An unpack takes half of the whole SVE register, and the sums fill only its first 128 bits.
  EXPECT_THAT(kernel.compile("unroll=2").assembly,
              testing::AllOf(HasSubstr("udot"), testing::Not(HasSubstr("uunpkhi"))));
}

TEST(VectorInductions, ARemainderLoopGathersFromWhereTheUnrolledLoopStopped) {
  const TestProgram program{
      .body = "for (int i = 0; i < n; ++i) a[i] = b[3 * i] + 2 * b[3 * i + 1] + 5 * b[3 * i + 2]; return 0;",
      .arrays = {{{"uint8_t"}, {"uint8_t", 3, 3}, {}}}};
  expect_right(program, m55(),
               {"vectorize=4 unroll=3", "vectorize=4 unroll=5", "vectorize=4 unroll=2 tail=predicated"});
}

TEST(GatherOffsets, AStepOf512BytesIsNotFoldedIntoTheInstruction) {
  const TestProgram program{.body = "uint32_t s = k; for (int i = 0; i < n; i += 2) s += b[2 * i]; return s;",
                            .arrays = {{{}, {"uint32_t", 2, 1}, {}}}};
  EXPECT_THAT(expect_right(program, m55(), {"unroll=8"}, {"-O2"})[0], HasSubstr("#512\n"));
}

TEST(NanComparisons, ANanIsNeitherBelowNorAboveAScalar) {
  for (const std::string test : {"x < 0", "x <= t", "t > x", "!(x < 2)", "x != x", "x >= t"}) {
    const TestProgram program{.body = fill("float t = k & 3; for (int i = 0; i < n; ++i) { float x = b[i] / "
                                           "c[i]; a[i] = @ ? 3 : 7; } return 0;",
                                           {test}),
                              .arrays = {{{}, {"float"}, {"float"}}}};
    EXPECT_THAT(expect_right(program, m55(), {"vectorize=4", "vectorize=8"})[0],
                testing::ContainsRegex("v(cmp|pt)\\.f32\t.., q"));
  }
}

TEST(Interleaving, AScalarLoopWithAFoldedTailSumsOnlyItsOwnElements) {
  const TestProgram program{
      .body =
          "uint32_t s = 1; for (int i = 0; i < n; ++i) { a[3 * i] = b[i]; a[3 * i + 1] = c[i] & k; "
          "a[3 * i + 2] = b[i]; s += b[i]; } return s;",
      .arrays = {{{"uint8_t", 3, 3}, {"uint8_t"}, {"uint8_t"}}}};
  expect_right(program, m55(), {"tail=predicated unroll=2", "tail=predicated unroll=4"});
  expect_right(program, m55(), {"unroll=4"}, {"-Os"});
}

TestProgram increment_rows(const std::string& loop, const std::string& elements) {
  TestProgram program{.nested = true};
  const std::string rows = "for (int j = 0; j < rows; ++j) { @ @ } return 0;";
  program.body = fill(rows, {loop + R"( {
    const mve_pred16_t p = vctp32q(left);
    vst1q_p(a + i, vaddq(vld1q_z(b + i, p), 1u), p);
  })",
                             next_row(program)});
  program.plain_body =
      fill(rows, {"for (int i = 0; i < " + elements + "; ++i) a[i] = b[i] + 1;", next_row(program)});
  return program;
}

TEST(TailPredication, TheRemainderOfAnUnrolledLoopKeepsItsTripCount) {
  // `rows / 4` is 0. With no constant start, LLVM puts the remainder first.
  const TestProgram program =
      increment_rows("for (int i = rows / 4, left = n; left > 0; left -= 4, i += 4)", "n");
  for (const std::string core : {"cortex-m55", "cortex-m85"})
    expect_right(program, shipped_core(core), {"", "unroll=3", "unroll=4", "unroll=8"});
}

TEST(TailPredication, ALoopThatStopsBeforeItsLastElementKeepsItsTripCount) {
  expect_right(increment_rows("for (int i = 0, left = n; i < n / 8 * 4; left -= 4, i += 4)", "n / 8 * 4"),
               m55(), {""});
}

TEST(TailPredication, TheUsualLoopsStillEndInLetp) {
  for (const std::string loop :
       {"for (int i = 0, left = n; left > 0; left -= 4, i += 4)",
        "for (int i = 0, left; left = n - i, i < n; i += 4)",
        "for (int i = 0, left = n, blocks = (n + 3) / 4; blocks > 0; --blocks, left -= 4, i += 4)",
        "for (int i = 0, left = n, blocks = (n + 3) >> 2; blocks > 0; --blocks, left -= 4, i += 4)",
        "for (unsigned i = 0, left = n, blocks = (n + 3u) / 4; blocks != 0; --blocks, left -= 4, i += 4)",
        "if (n > 0) for (int i = 0, left = n; i == 0 || left > 0; left -= 4, i += 4)"}) {
    EXPECT_THAT(expect_right(increment_rows(loop, "n"), m55(), {""})[0], HasSubstr("letp")) << loop;
  }
}

TEST(TailPredication, ALoopThatDividesLaneByLaneStillEndsInLetp) {
  const TestProgram program{
      .body = "for (int i = 0; i < n; ++i) a[i] = b[i] / (c[i] * c[i] + 1) * b[i]; return 0;",
      .arrays = {{{"float"}, {"float"}, {"float"}}}};
  EXPECT_THAT(expect_right(program, m55(), {"vectorize=4 tail=predicated"})[0], HasSubstr("letp"));
}

TEST(TailPredication, AReductionThatReadsEveryLaneSeesItsIdentityInTheTail) {
  for (const std::string type : {"uint8_t", "uint16_t", "uint32_t"}) {
    for (const std::string step : {"&=", "|=", "^="}) {
      const TestProgram program{
          .body = fill("@ s = k; for (int i = 0; i < n; ++i) s @ b[i] + 1; return s;", {type, step}),
          .arrays = {{{}, {type}, {}}}};
      expect_right(program, m55(), {"reduction=in-loop", "reduction=in-loop tail=predicated"});
    }
  }
}

}  // namespace
}  // namespace portent::test
