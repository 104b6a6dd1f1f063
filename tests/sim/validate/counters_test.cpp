// Every counter file here is synthetic: made up in perf's layouts, not read from hardware.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "isa/loop_trace.h"
#include "isa/program.h"
#include "sim/validate/counters/events.h"
#include "sim/validate/counters/quantities.h"
#include "sim/validate/counters/validate_counters.h"
#include "tests/sim/validate/five_rule_core.h"
#include "tests/support/errors.h"

namespace portent {
namespace {

using test::error_of;
using test::five_rule_core;
using testing::Contains;
using testing::HasSubstr;

const std::vector<std::string> layouts{
    R"(the program's own output: 12 items
 Performance counter stats for './bench 1000' (5 runs):

              0.52 msec task-clock                #    0.6 CPUs utilized
         1,234,567      cycles:u                  #    2.597 GHz      ( +-  0.10% )
                                                  #    0.20  stalled cycles per insn

       0.001002003 seconds time elapsed
          0.001002 +- 0.000020 seconds time elapsed  ( +-  2.00% ))",
    "         1.234.567      cycles     #    2,597 GHz",
    "         1\u202f234\u202f567      cycles",
    "1 234 567 cycles",
    "12,34,567\tcycles",
    R"(# started on Fri Dec 25

0.52,msec,task-clock,520000,100.00,0.6,CPUs utilized
1234567,,cycles,520000,100.00,2.5,GHz
,,,,,0.2,stalled cycles per insn)",
    "1234567,,cycles,0.10%,520000,100.00,,",
    "1234567;;cycles;520000;100,00;2,5;GHz",
    "\"1,234,567\",,cycles,\"520,000\",100,2,GHz",
    "1.234.567;;cycles;520.000;100,00;2,5;GHz",
    "1 234 567;;cycles;520 000;100,00;2,5;GHz",
    "1234567.0,,cycles,520000.0,100.0,,",
    "1234567\t\tcycles\t520000\t100.00\t\t",
    "1234567  cycles 520000 100.00  ",
    "1234567,,armv8_pmuv3_0/event=0x11,period=9/u,520000,100.00,,",
    ("1.000100000,1000000,,cycles,9,100.00,,\n2.000200000,234567,,cycles,9,100.00,,\nsummary,1234567,,cycles,"
     "9,100.00,,"),
    "CPU0,1000000,,cycles,9,100.00,,\nCPU1,234567,,cycles,9,100.00,,",
    "S0-D0-C0,2,1000000,,cycles,9,100.00,,\nS0-D0-C1,2,234567,,cycles,9,100.00,,",
    "#  time  counts unit events\n 1.000100000   1,000,000      cycles\n 2.000200000     234,567      cycles",
    "CPU0   1,000,000   cycles\nCPU1   234,567   cycles",
    R"({"counter-value" : "1234567.000000", "unit" : "", "event" : "r0011", "event-runtime" : 9, "pcnt-running" : 100.00})",
    R"({"interval" : 1.0, "counter-value" : "1000000.000000", "event" : "cycles"}
{"interval" : 2.0, "counter-value" : "234567.000000", "event" : "cycles"})",
    "My board\nevent,value\nCPU_CYCLES,1234567",
    "\"Event\";\"Value\"\n\"cpu_cycles\";\"1,234,567\"",
    "0x11, 0x12d687",
    ",value,event\n,1234567,cycles",
    "cycles = 1234567  # synthetic",
    "cycles,1234566\ncycles,1234568",
    "0 cycles\n1,234,567 cycles\n0 cycles",
    R"({"cpu" : "0", "counter-value" : "1000000", "event" : " cycles "}
{"cpu" : "1", "counter-value" : "234567", "event" : "CYCLES"})",
    "   1,234,567      cycles:u [armv8_pmuv3_0]    #  2.6 GHz",
    "1234567,,cycles [armv8_pmuv3_0],9,100.00,,",
    "1234567,,armv8_pmuv3_0/r0x11/,9,100.00,,",
    R"({"counter-value" : "1234567.000000", "event" : "cycles [armv8_pmuv3_0]"})",
    "  Web Content-71   1,000,000   cycles\n  kworker/0:1-9   234,567   cycles",
    "Web Content-71,1000000,,cycles,9,100.00,,\nkworker/0:1-9,234567,,cycles,9,100.00,,",
    "1,000,000      cycles                /a/b   # 2 GHz\n234,567      cycles                c",
    "1000000,,cycles,/a,9,100.00,,\n234567,,cycles,b,9,100.00,,",
};

TEST(CounterFile, EveryLayoutGivesTheSameCount) {
  const std::vector<HardwareEvent> events = hardware_events(five_rule_core());
  for (const std::string& layout : layouts) {
    const CounterReading reading = parse_counters(layout, "perf.txt").readings.back();
    EXPECT_EQ(reading.value, 1234567) << layout;
    EXPECT_EQ(reading.running_percent, 100) << layout;
    EXPECT_EQ(find_event(events, reading.event), events.data()) << layout;
  }
}

TEST(CounterFile, EveryGroupingOfProcessorsIsSummedInEveryLayout) {
  struct Grouping {
    std::string key;
    std::string name;  ///< but for its last digit
    bool counts_cpus = true;
  };
  const auto line_in = [](char layout, const Grouping& group, const std::string& name, int second,
                          int count) {
    const std::string time = second == 0 ? "" : fmt::format("{}.000100000", second);
    if (layout == 'j') {
      return fmt::format(R"({{{}"{}" : "{}", "counter-value" : "{}.000000", "event" : "cycles"}})",
                         second == 0 ? "" : R"("interval" : )" + time + ", ", group.key, name, count);
    }
    if (layout == 'x') {
      return fmt::format("{}{},{}{},,cycles,9,100.00,,", second == 0 ? "" : time + ",", name,
                         group.counts_cpus ? "4," : "", count);
    }
    return fmt::format("{:>16} {:<20} {} {:>18}      cycles", time, name, group.counts_cpus ? "4" : "",
                       count);
  };
  for (const Grouping& group : std::vector<Grouping>{{"core", "S0-D0-C"},
                                                     {"core", "S0-D0-C", false},
                                                     {"cache", "S36-D0-L3-ID"},
                                                     {"cluster", "S-1-D-1-CLS"},
                                                     {"die", "S0-D"},
                                                     {"socket", "S"},
                                                     {"node", "N"},
                                                     {"cpu", "CPU", false},
                                                     {"thread", "bench-12", false}}) {
    for (const char layout : {'t', 'x', 'j'}) {
      for (const std::vector<int>& seconds : {std::vector{0}, {1, 2}}) {
        std::string text;
        for (const int second : seconds) {
          text += line_in(layout, group, group.name + "0", second, 5000) + "\n";
          text += line_in(layout, group, group.name + "1", second, 300) + "\n";
        }
        const CounterFile file = parse_counters(text, "perf.txt");
        EXPECT_EQ(file.readings.at(0).value, 5300 * seconds.size()) << text;
        EXPECT_THAT(file.warnings, testing::IsEmpty()) << text;
      }
    }
  }
}

TEST(CounterFile, OneThousandsSeparatorIsNoDecimalPoint) {
  for (const char* text : {"\"1,234\",,cycles,9,100.00,,", "1.234;;cycles;9;100,00;;"})
    EXPECT_EQ(parse_counters(text, "perf.txt").readings.at(0).value, 1234) << text;
}

TEST(CounterFile, NotCountedIsNeverZero) {
  for (const char* text :
       {"   <not counted>      cycles     (0.00%)", "<not supported>,,cycles,0,100.00,,",
        "cycles,<not counted>", R"({"counter-value" : "<not counted>", "event" : "cycles"})"}) {
    EXPECT_EQ(parse_counters(text, "perf.txt").readings.at(0).value, std::nullopt) << text;
  }
}

TEST(CounterFile, MultiplexingIsSeenInEveryLayout) {
  for (const char* text :
       {"  1,000  cycles  # 2.6 GHz  ( +- 0.1% )  (62.50%)", "1000,,cycles,5,62.50,,",
        "1000;;cycles;0,1%;5;62,50;;", "1,000 cycles   [62.50%]",
        "CPU0  1,000  cycles  # 2.6 GHz\nCPU0    # 0.2 a second metric\nCPU0    # 0.3 a third  (62.50%)",
        R"({"counter-value" : "1000", "event" : "cycles", "pcnt-running" : 62.50})"}) {
    EXPECT_EQ(parse_counters(text, "perf.txt").readings.at(0).running_percent, 62.5) << text;
  }
}

TEST(CounterFile, WhatCouldBeReadInTwoWaysIsRefused) {
  const auto error_in = [](const char* text) { return error_of([&] { parse_counters(text, "perf.txt"); }); };
  for (const char* text :
       {"1000,,cycles,520000,100,00,2,5,GHz", "1000,,cycles,0,10%,520000,100,00,,",
        "0,52,msec,task-clock,520000,100,00,,",
        R"({"counter-value" : "1000,000000", "event" : "cycles", "pcnt-running" : 100,00})"}) {
    EXPECT_THAT(error_in(text), testing::AllOf(HasSubstr("perf.txt:1"), HasSubstr("LC_ALL=C"))) << text;
  }
  EXPECT_THAT(error_in("cycles,1,234,567"), HasSubstr("several values"));
  EXPECT_THAT(error_in(",,cycles,520000,100.00,2.5,GHz"), HasSubstr("cycles has no count"));
  EXPECT_THAT(error_in("[\n {\n  \"counter-value\": \"1000\",\n"), HasSubstr("one object a line"));
  EXPECT_THAT(error_in(R"({"counter-value" : "1", "event" : null})"), HasSubstr("no 'event'"));
  EXPECT_THAT(error_in("nothing here"), HasSubstr("holds no counter"));
}

TEST(CounterFile, DamagedFilesAreReadOrRefusedAndNeverGiveANegativeCount) {
  std::mt19937 random(4);  // NOLINT(bugprone-random-generator-seed): the test must repeat
  for (int round = 0; round < 2000; ++round) {
    std::string text = layouts[random() % layouts.size()];
    for (int edit = 0; edit < 3; ++edit) text[random() % text.size()] = ",;. /\"<{-e9\n"[random() % 12];
    error_of([&] {
      for (const CounterReading& reading : parse_counters(text, "perf.txt").readings)
        EXPECT_GE(reading.value.value_or(0), 0) << text;
    });
  }
}

TEST(HardwareEvents, AKernelCountAnUncoreCountAndAnUnknownQuantityAreRefused) {
  for (const char* name :
       {"cycles:k", "cpu/cycles:k/", "cpu/cycles/k", "cycles:k [cpu]", "arm_dsu_0/cycles/"})
    EXPECT_EQ(find_event(hardware_events(five_rule_core()), name), nullptr) << name;
  EXPECT_THAT(error_of([] { hardware_events(five_rule_core({"counters.VFP_SPEC.counts=class_fq"})); }),
              HasSubstr("did you mean 'class_fp'"));
}

TEST(HardwareEvents, EveryShippedCoreMapsMoreThanCyclesAndInstructions) {
  for (const std::string& name : shipped_cores())
    EXPECT_GT(hardware_events(load_core(name)).size(), 2) << name;
}

/// A "call" of 3,000 passes through a chain of 3 cycles: 9,000 cycles and 6,000 instructions, half of them
/// FP.
Validation validate(const std::string& counters, const std::string& baseline = "") {
  const CoreDescription core = five_rule_core();
  const Region region =
      find_regions(assemble("fmul d0, d0, d1\nadd x0, x1, x2\n", "t.s", core.target)).front();
  CounterMeasurement measurement{.counters = parse_counters(counters, "perf.txt"), .calls = 10};
  if (!baseline.empty()) measurement.baseline = parse_counters(baseline, "base.txt");
  return validate_counters(
      measurement, [&] { return std::make_unique<LoopTrace>(region, LoopOptions{.iterations = 4000}); }, 1,
      core, 1);
}

const ValidationRow& row(const Validation& validation, const std::string& name) {
  return validation.rows.at(std::ranges::find(validation.rows, name, &ValidationRow::name) -
                            validation.rows.begin());
}

TEST(ValidateCounters, SubtractsTheBaselineAndScalesByCalls) {
  const Validation validation =
      validate("cycles,125000\ninstructions,61000\nr75,30010", "cycles,5000\ninstructions,1000\nr75,10");
  EXPECT_TRUE(validation.comparable);
  EXPECT_EQ(row(validation, "cycles").measured, 12000);
  EXPECT_EQ(row(validation, "instructions").error_percent(), 0);
  EXPECT_EQ(row(validation, "VFP_SPEC").error_percent(), 0);
  EXPECT_NEAR(validation.overall.mean_percent, 25, 0.1);
  ASSERT_EQ(validation.suspects.size(), 1);
  EXPECT_EQ(validation.suspects[0].path + "=" + validation.suspects[0].to, "rules.FP multiply.latency=4");
  EXPECT_FALSE(validation.suspects[0].confirmed());
}

TEST(ValidateCounters, StallSlotsAreThoseThatNoInstructionFills) {
  const Validation validation = validate("STALL_SLOT,1\nSTALL_BACKEND,1");
  EXPECT_NEAR(*row(validation, "STALL_SLOT").predicted, 4 * 9000 - 6000, 20);
  EXPECT_NEAR(*row(validation, "STALL_BACKEND").predicted, 2 * 3000, 20);
}

/// A loop of which only every other batch is measured, as a driver's calls are.
class Intermittent final : public Trace {
 public:
  explicit Intermittent(const Region& region) : loop_(region, {.iterations = 40'000}) {}

  Batch next() override {
    Batch batch = loop_.next();
    batch.measured = ++batches_ % 2 == 0;
    return batch;
  }

 private:
  LoopTrace loop_;
  unsigned batches_ = 0;
};

// A chain of 3 cycles lets dispatch go on in one cycle of three.
TEST(ValidateCounters, TheTimeBetweenCallsIsNoStall) {
  const CoreDescription core = five_rule_core();
  const Region region = find_regions(assemble("fmul d0, d0, d1\n", "t.s", core.target)).front();
  Intermittent trace(region);
  const Quantities counted = count_run(trace, core).quantities;
  EXPECT_NEAR(static_cast<double>(counted.at("back_end_stall_cycles")) / counted.at("cycles"), 2.0 / 3, 0.01);
}

TEST(ValidateCounters, CyclesAreNotTrustedWhenInstructionsDisagree) {
  const Validation validation = validate("cycles,120000\ninstructions,90000");
  EXPECT_FALSE(validation.comparable);
  EXPECT_THAT(validation.warnings, Contains(HasSubstr("9000 a call measured, 6000 simulated")));
  EXPECT_THAT(validation.suspects, testing::IsEmpty());
}

TEST(ValidateCounters, OfTwoKindsOfCoreTheOneThatRanTheProgramIsTaken) {
  for (const char* text : {
           "300,000 little/cycles/ (0.40%)\n90,000 big/cycles/ (99.60%)\n"
           "1,000 little/instructions/ (0.40%)\n60,000 big/instructions/ (99.60%)",
           "300000,,little/cycles/u,4,0.00,,\n90000,,big/cycles/u,996,99.00,,\n60000,,big/instructions/"
           "u,996,99.00,,",
           "0 cycles [little]\n90,000 cycles [big]\n0 instructions [little]\n60,000 instructions [big]",
           "<not counted> little/cycles/ (0.00%)\n90,000 big/cycles/\n60,000 big/instructions/",
           "CPU0 500 little/cycles/\nCPU4 89,500 big/cycles/\nCPU4 60,000 big/instructions/",
           "700,000 arm_dsu_0/cycles/\n90,000 big/cycles/\n60,000 big/instructions/",
           "95,000 cycles\n90,000 cycles:u\n70,000 instructions\n60,000 instructions:u",
       }) {
    const Validation validation = validate(text);
    EXPECT_TRUE(validation.comparable) << text;
    EXPECT_DOUBLE_EQ(*row(validation, "cycles").measured, 9000) << text;
    EXPECT_DOUBLE_EQ(*row(validation, "instructions").measured, 6000) << text;
    EXPECT_THAT(validation.warnings, testing::Not(Contains(HasSubstr("multiplexed")))) << text;
  }
}

TEST(ValidateCounters, AZeroFromAnotherKindOfCoreIsNoCount) {
  EXPECT_EQ(row(validate("90,000 big/cycles/\n0 little/r75/"), "VFP_SPEC").measured, std::nullopt);
  EXPECT_EQ(row(validate("90,000 cycles\n0 r75 (0.00%)"), "VFP_SPEC").measured, std::nullopt);
  EXPECT_EQ(row(validate("90,000 cycles\n0 instructions"), "instructions").measured, std::nullopt);
  EXPECT_EQ(row(validate("90,000 big/cycles/\n0 big/r75/"), "VFP_SPEC").measured, 0);
}

TEST(ValidateCounters, ARunThatWasSpreadOverTwoKindsOfCoreIsNotTrusted) {
  for (const char* text :
       {"150,000 little/cycles/ (40.00%)\n90,000 big/cycles/ (60.00%)", "200,000 cycles (0.40%)"})
    EXPECT_FALSE(validate(text).comparable) << text;
}

TEST(ValidateCounters, ABaselineIsReadOnThePmuOfItsMeasurement) {
  const Validation validation = validate("9 little/cycles/ (1.00%)\n91,000 big/cycles/ (99.00%)",
                                         "5,000 little/cycles/ (70.00%)\n1,000 big/cycles/ (30.00%)");
  EXPECT_DOUBLE_EQ(*row(validation, "cycles").measured, 9000);
}

/// 1,000 calls of 3,000 instructions.
Validation validate_on(const std::string& name, const std::string& assembly, const std::string& counters) {
  const CoreDescription core = load_core(name);
  const Region region = find_regions(assemble(assembly, "t.s", core.target)).front();
  return validate_counters(
      {.counters = parse_counters(counters, "perf.txt"), .calls = 1000},
      [&] { return std::make_unique<LoopTrace>(region, LoopOptions{.iterations = 4000}); }, 1, core, 0);
}

TEST(ValidateCounters, OnZTheProblemStateCountsAreTheOnesCompared) {
  const Validation validation = validate_on("z15", "agr %r1, %r2",
                                            "9,000,000 cpum_cf/CPU_CYCLES/\n5,000,000 cpum_cf/INSTRUCTIONS/\n"
                                            "3,100,000 cpum_cf/event=32/\n3,000,000 r21");
  EXPECT_TRUE(validation.comparable);
  EXPECT_EQ(row(validation, "cycles").measured, 3100);
  EXPECT_EQ(row(validation, "CPU_CYCLES").measured, 9000);
}

TEST(ValidateCounters, OnCortexMACountThatHasWrappedAt16BitsIsNotCompared) {
  const std::string body = "ldr.w r0, [r1]";
  const Validation wrapped =  // 3,000,000 is 45 x 65,536 + 50,880
      validate_on("cortex-m55", body, "CYCCNT,3000000\nINST_RETIRED,50880\nLD_RETIRED,50880\nST_RETIRED,0");
  EXPECT_THAT(row(wrapped, "instructions").note, HasSubstr("16-bit"));
  EXPECT_EQ(row(wrapped, "LD_RETIRED").measured, std::nullopt);
  EXPECT_EQ(row(wrapped, "ST_RETIRED").measured, 0);
  const Validation chained =
      validate_on("cortex-m55", body, "CYCCNT,3000000\nINST_RETIRED,3000000\nLD_RETIRED,50000");
  EXPECT_EQ(row(chained, "LD_RETIRED").measured, 50);
}

TEST(ValidateCounters, WarnsOfWhatItCannotTrust) {
  const Validation validation = validate("90,000 cycles (50.00%)\n<not counted> VFP_SPEC\n7 page-faults");
  EXPECT_EQ(row(validation, "VFP_SPEC").measured, std::nullopt);
  for (const char* words :
       {"multiplexed", "VFP_SPEC: not counted", "page-faults", "no count of instructions"}) {
    EXPECT_THAT(validation.warnings, Contains(HasSubstr(words)));
  }
}

TEST(ValidateCounters, WarnsOfACountThatCannotBeRead) {
  EXPECT_THAT(validate("instructions,60000\ncycles,#REF!").warnings,
              Contains(HasSubstr("perf.txt:2: no count of cycles")));
}

TEST(ValidateCounters, WarnsOfADoubtfulBaselineToo) {
  EXPECT_THAT(validate("cycles,95000", "cycles,4000\ncycles,6000").warnings,
              Contains(HasSubstr("cycles is given 2 times in base.txt")));
}

TEST(ValidateCounters, RefusesAFileWithNothingToCompare) {
  EXPECT_THAT(error_of([] { validate("<not supported> cycles"); }),
              HasSubstr("every counter is <not counted>"));
  EXPECT_THAT(error_of([] { validate("7 page-faults"); }), HasSubstr("CPU_CYCLES"));
  EXPECT_THAT(error_of([] { validate("cycles,5", "cycles,9"); }), HasSubstr("swapped"));
}

}  // namespace
}  // namespace portent
