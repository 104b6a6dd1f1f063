#include "sim/codegen/decisions/decisions.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "isa/support/error.h"
#include "isa/target.h"
#include "sim/codegen/decisions/decision_table.h"

namespace portent::test {
namespace {

using testing::ElementsAre;

auto refuses(const std::string& words) { return testing::ThrowsMessage<Error>(testing::HasSubstr(words)); }

Decisions parse(const std::vector<std::string>& settings) { return parse_decisions(settings); }

TEST(Decisions, AreReadInAnyCaseAndSpacing) {
  const Decisions decisions = parse({" Vectorize = VSCALE2", "unroll=off", "shuffle=tbl-reverse", "ii=19"});
  EXPECT_EQ(decisions.count("unroll"), 1U);
  EXPECT_EQ(decisions.value("shuffle"), "tbl-reverse");
  EXPECT_EQ(decisions.count("ii"), 19U);
  EXPECT_TRUE(decisions.is_default("tail"));
  EXPECT_EQ(decisions.asked.at("vectorize"), "vscale2");
}

TEST(Decisions, AnIntervalImpliesPipeliningUnlessThatIsChosen) {
  EXPECT_EQ(parse({"ii=auto"}).value("pipeline"), "modulo");
  EXPECT_EQ(parse({"pipeline=llvm", "ii=4"}).value("pipeline"), "llvm");
  EXPECT_EQ(parse({"ii=4", "pipeline=off"}).value("pipeline"), "off");
}

TEST(Decisions, MistakesAreNamed) {
  EXPECT_THAT([] { parse({"unrol=4"}); }, refuses("did you mean 'unroll'"));
  EXPECT_THAT([] { parse({"tail=predicate"}); }, refuses("did you mean 'predicated'"));
  EXPECT_THAT([] { parse({"vectorize=3"}); }, refuses("a power of two"));
  EXPECT_THAT([] { parse({"unroll=0"}); }, refuses("a count up to"));
  EXPECT_THAT([] { parse({"unroll"}); }, refuses("NAME=VALUE"));
  EXPECT_THAT([] { parse_variation("ii=9..3"); }, refuses("not a range"));
}

TEST(Decisions, EveryMoveOfTuneIsAValidSetting) {
  for (const DecisionInfo& decision : decision_table()) {
    const SourceLoopTraits traits{8, 32, true, true, true, true, true, true, true, true, true, true, true};
    const LoopFacts scalar{.traits = traits, .instructions = 20};
    const LoopFacts pipelined{
        .traits = traits, .width = {4}, .instructions = 40, .ii = 8, .kernel_unroll = 2};
    std::vector<Move> moves = decision.moves({Target{}, {}, scalar});
    std::ranges::copy(decision.moves({Target{}, {}, pipelined}), std::back_inserter(moves));
    EXPECT_FALSE(moves.empty()) << decision.name;
    for (const Move& move : moves) {
      for (const auto& setting : move) EXPECT_NO_THROW(Decisions().set(setting.first, setting.second));
    }
  }
}

TEST(Decisions, VariationsSpellOutRangesOnce) {
  EXPECT_THAT(parse_variation("ii=auto, 3..5,4").values, ElementsAre("auto", "3", "4", "5"));
}

}  // namespace
}  // namespace portent::test
