// Random programs under random combinations of decisions. A seed makes one batch for each machine; the tests
// run seed 0, and PORTENT_CAMPAIGN_SEED chooses another (see scripts/campaign).

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <map>
#include <numeric>

#include "sim/codegen/decisions/decision_table.h"
#include "tests/sim/codegen/campaign/random_program.h"
#include "tests/sim/codegen/kernel.h"

namespace portent::test {
namespace {

using testing::HasSubstr;

struct Machine {
  std::string name;
  std::vector<std::string> cores;
  VectorSet set;
};

std::ostream& operator<<(std::ostream& out, const Machine& machine) { return out << machine.name; }

std::string random_value(Dice& dice, const DecisionInfo& decision, VectorSet set) {
  if (decision.name == "vectorize") {
    const bool scalable = set == VectorSet::sve && dice.one_in(2);
    return scalable ? "vscale" + dice.pick({"1", "2", "4", "8", "16"})
                    : dice.pick({"off", "2", "4", "4", "8", "8", "16", "32"});
  }
  if (decision.name == "unroll") return dice.pick({"off", "2", "2", "3", "4", "4", "5", "8"});
  if (decision.name == "jam") return dice.pick({"2", "2", "3", "4", "4", "8"});
  if (decision.name == "vectorize-outer") return dice.pick({"2", "4", "4", "8", "16"});
  if (decision.name == "ii") return std::to_string(2 + dice.below(30));
  return decision.values[1 + dice.below(decision.values.size() - 1)];
}

std::string random_decisions(Dice& dice, VectorSet set, bool has_pixels) {
  std::string settings;
  if (dice.one_in(12)) return settings;
  for (const DecisionInfo& decision : decision_table()) {
    const int odds =
        decision.name == "ii" || decision.name == "reschedule" ? 12
        : decision.name == "shuffle"                           ? (has_pixels ? 1 : 8)
        : decision.name == "pipeline" || decision.name == "schedule" || decision.name == "expansion" ? 3
                                                                                                     : 2;
    if (dice.one_in(odds))
      settings += fmt::format("{}={} ", decision.name, random_value(dice, decision, set));
  }
  return settings;
}

TestProgram random_program(Dice& dice, VectorSet set) {
  const bool has_pixels = dice.one_in(12);
  const bool by_hand = set != VectorSet::neon && dice.one_in(set == VectorSet::mve ? 4 : 8);
  TestProgram program = has_pixels ? random_pixel_program(dice)
                        : by_hand  ? random_predicated_program(dice, set)
                                   : random_plain_program(dice);
  program.decisions = random_decisions(dice, set, has_pixels);
  return program;
}

TestProgram random_nest(Dice& dice, VectorSet set) {
  TestProgram program = random_nest_program(dice);
  program.decisions = dice.one_in(2) ? random_decisions(dice, set, false) : "";
  program.decisions +=
      dice.pick({"jam=2", "jam=3", "jam=4", "jam=4 vectorize-outer=4", "jam=2 vectorize-outer=8"});
  return program;
}

/// How often each decision was applied.
std::map<std::string, int> run_batch(const Machine& machine, int batch_size,
                                     TestProgram (*make)(Dice&, VectorSet)) {
  const char* chosen = std::getenv("PORTENT_CAMPAIGN_SEED");
  const std::uint32_t seed = chosen == nullptr ? 0 : std::stoul(chosen);
  Dice dice(seed * 1000 + std::accumulate(machine.name.begin(), machine.name.end(), 0));
  CoreDescription core = shipped_core(dice.pick(machine.cores));
  std::vector<std::string> flags{dice.pick({"-O3", "-O3", "-O3", "-O2", "-O2", "-Os"})};
  if (dice.one_in(2)) flags.emplace_back("-ffast-math");
  if (machine.set == VectorSet::sve && dice.one_in(4)) flags.emplace_back("-msve-vector-bits=256");
  if (machine.set == VectorSet::sve && dice.one_in(5)) core.target.features.emplace_back("+sve2");

  std::vector<TestProgram> programs(batch_size);
  for (TestProgram& program : programs) program = make(dice, machine.set);
  const std::vector<ProgramOutcome> outcomes = run_guarded_programs(programs, core, flags);

  std::map<std::string, int> uses;
  int applied = 0;
  int declined = 0;
  int stopped = 0;
  int wrong = 0;
  for (int index = 0; index < batch_size; ++index) {
    const ProgramOutcome& outcome = outcomes[index];
    for (const DecisionRecord& record : outcome.decisions) {
      ++(record.applied ? applied : declined);
      uses[record.name] += record.applied ? 1 : 0;
    }
    const std::string program =
        fmt::format("seed {}, program {}: {} {} {} with {}\n{}", seed, index, core.name,
                    fmt::join(core.target.features, " "), fmt::join(flags, " "), programs[index].decisions,
                    source_of(programs[index], "f"));
    EXPECT_EQ(outcome.wrong, "") << program;
    wrong += outcome.wrong.empty() ? 0 : 1;
    if (outcome.error.empty()) continue;
    ++stopped;
    fmt::print("not compiled: {}\n{}", outcome.error, program);
    EXPECT_THAT(outcome.error, HasSubstr("LLVM could not compile this"));
  }
  EXPECT_LT(stopped, batch_size / 8);
  EXPECT_GT(applied, batch_size / 2);
  fmt::print("campaign {} programs {} wrong {} stopped {} applied {} declined {}\n", core.name, batch_size,
             wrong, stopped, applied, declined);
  return uses;
}

class Campaign : public testing::TestWithParam<Machine> {};

TEST_P(Campaign, RandomProgramsComputeWhatTheirSourceSays) { run_batch(GetParam(), 40, random_program); }

TEST_P(Campaign, RandomNestsComputeWhatTheirSourceSays) {
  auto uses = run_batch(GetParam(), 24, random_nest);
  EXPECT_GT(uses["jam"] + uses["vectorize-outer"], 4);
}

INSTANTIATE_TEST_SUITE_P(Codegen, Campaign,
                         testing::Values(Machine{"Sve", {"neoverse-v1"}, VectorSet::sve},
                                         Machine{"Neon", {"exynos-m5"}, VectorSet::neon},
                                         Machine{"M55", {"cortex-m55"}, VectorSet::mve},
                                         Machine{"M85", {"cortex-m85"}, VectorSet::mve},
                                         Machine{"Z", {"z13", "z14", "z15", "z16"}, VectorSet::z}),
                         testing::PrintToStringParamName());

class GuardedRun : public testing::TestWithParam<std::string> {};

TEST_P(GuardedRun, SeesEachKindOfWrongProgram) {
  const auto pair = [](const std::string& wrong, const std::string& right) {
    return TestProgram{.body = wrong + " return 0;", .plain_body = right + " return 0;"};
  };
  const std::string copy = "for (int i = 0; i < n; ++i) a[i] = b[i];";
  const auto outcomes = run_guarded_programs(
      {pair("if (n == 17) ((volatile const uint32_t*)b)[n];", ""),
       pair("if (n == 17) ((volatile const uint32_t*)c)[-1];", ""),
       pair(copy + "if (n == 129) a[5] ^= 1;", copy), pair("if (n == 3) return 1;", ""), pair(copy, copy)},
      shipped_core(GetParam()));
  EXPECT_EQ(outcomes[0].wrong, "it faults");
  EXPECT_EQ(outcomes[1].wrong, "it faults");
  EXPECT_EQ(outcomes[2].wrong, "memory at a differs with n = 129, rows = 1");
  EXPECT_EQ(outcomes[3].wrong, "the result differs with n = 3, rows = 1");
  EXPECT_EQ(outcomes[4].wrong + outcomes[4].error, "");
}

INSTANTIATE_TEST_SUITE_P(Codegen, GuardedRun, testing::Values("exynos-m5", "cortex-m55", "z15"));

}  // namespace
}  // namespace portent::test
