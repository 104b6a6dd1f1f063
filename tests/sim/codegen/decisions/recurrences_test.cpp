// The loops that `vectorize` widens although LLVM refuses: searches for an extreme, hashes and running sums.

#include <gmock/gmock.h>

#include <cstdlib>

#include "tests/sim/codegen/campaign/random_program.h"
#include "tests/sim/codegen/kernel.h"

namespace portent::test {
namespace {

const std::vector<std::string> narrow_and_wide{"uint8_t",  "int8_t",  "int16_t",
                                               "uint32_t", "int32_t", "int64_t"};

/// Quotients of small whole numbers hold ties, zeros of both signs, infinities and NaNs. The bits are
/// returned.
TestProgram random_search(Dice& dice) {
  const bool floating = dice.one_in(2);
  const std::string type = floating ? "float" : dice.pick(narrow_and_wide);
  const std::string value =
      floating ? dice.pick({"b[i] * 0", "b[i] * c[i]", "b[i] / c[i]", "__builtin_fabsf(b[i])"})
               : dice.pick({"b[i]", "b[i] & 7"});
  const std::string test =
      fill(dice.pick({"x @ best", "best @ x", "!(best @ x)"}), {dice.pick({"<", ">", "<=", ">="})});
  const std::string loop =
      dice.pick({"int i = 0; i < n; ++i", "int i = 1; i < n; ++i", "long i = n - 1; i >= 0; --i"});
  return {.body = fill("union { @ best; uint32_t bits; } r = {.bits = 0};\n@ best = @; int at = -1;\n"
                       "for (@) { @ x = @; if (@) { best = x; @ } @ }\n"
                       "r.best = best; return (best == best ? r.bits : 1) + ((uint64_t)at << 32);\n",
                       {type, type, dice.pick({"0", "2", "(int)(k & 3) - 1"}), loop, type, value, test,
                        floating && dice.one_in(2) ? "" : dice.pick({"at = i;", "at = 3 * i + 1;"}),
                        dice.one_in(4) ? "a[i] = c[i];" : ""}),
          .arrays = {{{type}, {type}, {type}}}};
}

TestProgram random_sum(Dice& dice) {
  const std::string element = dice.pick(narrow_and_wide);
  const std::string steps =
      dice.pick({"s += b[i]; t += s;", "t += s; s += b[i];", "s += b[i] ^ c[i]; t += s;",
                 "s = s * 31 + b[i];", "s = (s << 5) + s + b[i]; t += c[i];"});
  return {
      .body = fill("@ s = k, t = k >> 9;\nfor (int i = 0; i < n; ++i) { @ }\nreturn s * 1000003ull + t;\n",
                   {dice.pick({"uint32_t", "uint32_t", "uint64_t"}), steps}),
      .arrays = {{{element}, {element}, {element}}}};
}

class Recurrences : public testing::TestWithParam<const char*> {};

TEST_P(Recurrences, LanesJoinIntoExactlyTheScalarResult) {
  const char* seed = std::getenv("PORTENT_RANDOM_SEED");
  Dice dice((seed == nullptr ? 0 : std::stoul(seed)) * 100 + *GetParam());
  std::vector<TestProgram> programs(30);
  for (TestProgram& program : programs) {
    program = dice.one_in(3) ? random_sum(dice) : random_search(dice);
    program.decisions = "vectorize=" + dice.pick({"2", "4", "8", "16"});
    program.decisions += dice.pick({"", "", " unroll=2", " pipeline=modulo"});
  }
  const std::vector<ProgramOutcome> outcomes = run_guarded_programs(programs, shipped_core(GetParam()));
  std::size_t widened = 0;
  for (std::size_t index = 0; index < programs.size(); ++index) {
    EXPECT_EQ(outcomes[index].wrong + outcomes[index].error, "") << programs[index].decisions << '\n'
                                                                 << source_of(programs[index], "f");
    for (const DecisionRecord& record : outcomes[index].decisions)
      widened += record.name == "vectorize" && record.applied ? 1 : 0;
  }
  EXPECT_GT(widened, programs.size() * 2 / 3);
}

INSTANTIATE_TEST_SUITE_P(Codegen, Recurrences, testing::Values("neoverse-v1", "cortex-m55", "z15"));

TEST(Recurrence, OneWhoseStepsAreSeenStaysScalar) {
  for (const std::string step : {"s = s * 31 + b[i]; a[i] = s;", "s = (s ^ b[i]) * 16777619;",
                                 "if (b[i] > s) { s = b[i]; a[n] = i; }"}) {
    const Kernel kernel(v1(),
                        "unsigned kernel(unsigned* restrict a, const unsigned* b, int n) { unsigned s = 1;"
                        "for (int i = 0; i < n; ++i) {" +
                            step + "} return s; }");
    EXPECT_FALSE(kernel.compile("vectorize=4").decision("vectorize").applied) << step;
  }
}

}  // namespace
}  // namespace portent::test
