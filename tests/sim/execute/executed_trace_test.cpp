#include "sim/execute/executed_trace.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/wait.h>

#include <cstdlib>
#include <map>
#include <set>

#include "sim/execute/verify/verify.h"
#include "sim/execute/workload/inputs.h"
#include "tests/sim/execute/bench.h"
#include "tests/support/errors.h"

namespace portent::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// What a test may ask of a trace; all but `warm_up` and `warnings` cover the measured part.
struct Summary {
  std::uint64_t warm_up = 0;
  std::uint64_t instructions = 0;
  std::uint64_t calls = 0;
  std::uint64_t taken = 0;
  std::vector<std::string> accesses;  ///< "load 16 at +32", from the first buffer
  std::vector<std::uint64_t> other_addresses;
  std::vector<unsigned> quotient_bits;  ///< of each instruction whose operands are known
  std::set<std::string> functions;
  std::set<unsigned> lines;
  std::vector<std::string> warnings;
};

Summary summarise(const Executable& executable) {
  const Workload& workload = *executable.workload;
  const CallInputs inputs = make_inputs(workload, executable.target.architecture, workload.params);
  const std::uint64_t base = inputs.buffers.empty() ? 0 : inputs.address + inputs.buffers[0].offset;
  const auto trace = trace_program(executable);
  Summary summary;
  std::uint64_t next_address = 0;
  for (Batch batch = trace->next(); !batch.ops.empty(); batch = trace->next()) {
    (batch.measured ? summary.instructions : summary.warm_up) += batch.ops.size();
    if (!batch.measured) continue;
    summary.calls += batch.starts_call ? 1 : 0;
    if (batch.starts_call) next_address = executable.function_address & ~std::uint64_t{1};
    for (const Executed& op : batch.ops) {
      if (workload.calls == 1) EXPECT_EQ(op.instruction->address, next_address);
      next_address = op.next_address;
      summary.taken += op.taken ? 1 : 0;
      if (op.instruction->view.operands_known)
        summary.quotient_bits.push_back(op.instruction->view.quotient_bits);
      summary.functions.insert(op.instruction->function);
      summary.lines.insert(op.instruction->location.line);
      for (const MemoryAccess& access : op.accesses()) {
        if (access.address - base >= inputs.memory.size()) {
          summary.other_addresses.push_back(access.address);
          continue;
        }
        summary.accesses.push_back(fmt::format("{} {} at +{}", access.store ? "store" : "load", access.bytes,
                                               access.address - base));
      }
    }
  }
  summary.warnings = trace->warnings();
  return summary;
}

/// `f(a, n)` in assembly, where `a` is 1024 zero bytes.
Summary run_assembly(const Target& target, const std::string& body, int n, const std::string& more = "") {
  Bench bench;
  bench.file("f.s", fmt::format("{} .globl f; f:\n{}\n",
                                target.architecture == Architecture::thumb ? ".syntax unified;" : "", body));
  return summarise(bench.build(
      fmt::format("sources: f.s\nfunction: f\nbuffers: {{a: {{type: u8, count: 1024}}}}\nargs: [a, {}]\n{}",
                  n, more),
      target));
}

Summary run_c(const Target& target, const std::string& text, const std::string& more = "",
              const char* name = "f.c") {
  Bench bench;
  return summarise(
      bench.file(name, text).build(fmt::format("sources: {}\nfunction: f\n{}", name, more), target));
}

class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    setenv(name, value.c_str(), 1);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

constexpr const char* count_down = "1: subs x1, x1, #1; b.ne 1b; ret";

TEST(ExecutedTrace, CountsExactlyFromTheFirstInstructionToTheReturnCalleesIncluded) {
  const Summary run = run_assembly(
      v1_target(), "mov x9, x30\n1: bl g; subs x1, x1, #1; b.ne 1b\nret x9\ng: nop; ret", 10'000);
  EXPECT_EQ(run.instructions, 1 + 10'000 * 5 + 1);
  EXPECT_EQ(run.taken, 10'000 * 2 + 9'999 + 1);
  EXPECT_EQ(run.calls, 1);
  EXPECT_THAT(run.lines, ElementsAre(2, 3, 4, 5));
}

TEST(ExecutedTrace, AShortCallWarmsUpFourTimesAndALongOneOnce) {
  EXPECT_EQ(run_assembly(v1_target(), count_down, 10).warm_up, 4 * 21);
  EXPECT_EQ(run_assembly(v1_target(), count_down, 50'000).warm_up, 100'001);
  EXPECT_EQ(run_assembly(v1_target(), count_down, 10, "warm_up: 0").warm_up, 0);
}

TEST(ExecutedTrace, BuffersAreRestoredAfterWarmUpButNotBetweenBackToBackCalls) {
  const std::string one_more_each_call =
      "ldr x1, [x0]; add x1, x1, #1; str x1, [x0]\n" + std::string(count_down);
  const Summary run = run_assembly(v1_target(), one_more_each_call, 0, "calls: 3");
  EXPECT_EQ(run.instructions, 3 * 4 + 2 * (1 + 2 + 3));
  EXPECT_EQ(run.calls, 1);
}

TEST(ExecutedTrace, JoinsTheElementsOfAnAccess) {
  const Summary run =
      run_assembly(v1_target(), "ld4 {v0.4s-v3.4s}, [x0]; stp x0, x1, [x0, #64]; ldadd w1, w2, [x0]; ret", 0);
  EXPECT_THAT(run.accesses, ElementsAre("load 64 at +0", "store 16 at +64", "load 4 at +0", "store 4 at +0"));
}

TEST(ExecutedTrace, SveHasTheCoresVectorLengthAndRealAddresses) {
  const std::string body =
      "ptrue p0.d; ld1d {z0.d}, p0/z, [x0, x1, lsl #3]; st1d {z0.d}, p0, [x0, #2, mul vl]; ret";
  Target wide = v1_target();
  wide.vector_bits = 1024;
  EXPECT_THAT(run_assembly(wide, body, 1).accesses, ElementsAre("load 128 at +8", "store 128 at +256"));
  EXPECT_THAT(run_assembly(v1_target(), body, 1).accesses, ElementsAre("load 32 at +8", "store 32 at +64"));
}

using Accesses = std::vector<std::string>;

/// Runs the instructions one after another, each with the `setup` before it.
void expect_accesses(const std::string& setup, const std::vector<std::pair<std::string, Accesses>>& cases) {
  Target target = v1_target();
  target.features = {"+sve2"};
  std::string body;
  Accesses expected;
  for (const auto& [instruction, accesses] : cases) {
    body += fmt::format("{}; {}\n", setup, instruction);
    expected.insert(expected.end(), accesses.begin(), accesses.end());
  }
  const Summary run = run_assembly(target, body + "ret", 0);
  EXPECT_EQ(run.accesses, expected);
  EXPECT_THAT(run.other_addresses, IsEmpty());
  EXPECT_THAT(run.warnings, IsEmpty());
}

Accesses lanes(const char* kind, int bytes, int first, int second) {
  return {fmt::format("{} {} at +{}", kind, bytes, first), fmt::format("{} {} at +{}", kind, bytes, second)};
}

// Two lanes are active. x2 is 512 bytes into the buffer; z1 holds 3 and 10, and z2 holds -3 and 10.
TEST(ExecutedTrace, AGatherOrScatterOfWordLanesTouchesEachActiveLanesAddress) {
  expect_accesses("add x2, x0, #512; ptrue p1.s, vl2; index z1.s, #3, #7; index z2.s, #-3, #13; setffr",
                  {{"ld1b z1.s, p1/z, [x2, z1.s, uxtw]", lanes("load", 1, 515, 522)},
                   {"ld1sh z0.s, p1/z, [x2, z2.s, sxtw]", lanes("load", 2, 509, 522)},
                   {"ld1h z0.s, p1/z, [x2, z1.s, uxtw #1]", lanes("load", 2, 518, 532)},
                   {"ldff1w z0.s, p1/z, [x2, z2.s, sxtw #2]", lanes("load", 4, 500, 552)},
                   {"ldnt1w z0.s, p1/z, [z1.s, x2]", lanes("load", 4, 515, 522)},
                   {"ldnt1sb z0.s, p1/z, [z1.s, x2]", lanes("load", 1, 515, 522)},
                   {"st1b z0.s, p1, [x2, z2.s, sxtw]", lanes("store", 1, 509, 522)},
                   {"st1w z0.s, p1, [x2, z1.s, uxtw #2]", lanes("store", 4, 524, 552)},
                   {"stnt1h z0.s, p1, [z1.s, x2]", lanes("store", 2, 515, 522)},
                   {"pfalse p1.b; ld1w z0.s, p1/z, [x2, z1.s, uxtw]", {}},
                   {"prfw pldl1keep, p1, [x2, z1.s, uxtw #2]; prfh pldl1keep, p1, [z1.s, #2]", {}},
                   {"prfw pldl1keep, p1, [x2, x1, lsl #2]; prfb pldl1keep, p1, [x2, #1, mul vl]", {}},
                   {"ld1rw z0.s, p1/z, [x2, #4]", {"load 4 at +516"}},
                   {"ldr z0, [x2]; str p1, [x2]", {"load 32 at +512", "store 4 at +512"}}});
}

// Likewise; z3 holds z2's lanes with other bits above them, and z4 the addresses 512 and 528 bytes in.
TEST(ExecutedTrace, AGatherOrScatterOfDoublewordLanesTouchesEachActiveLanesAddress) {
  expect_accesses(
      "add x2, x0, #512; mov x3, #5; mov x4, #16; ptrue p1.d, vl2; index z1.d, #3, #7; index z2.d, #-3, #13;"
      "mov z3.d, z2.d; eor z3.d, z3.d, #0xf00000000; index z4.d, x2, x4; setffr",
      {{"ld1d z0.d, p1/z, [x2, z2.d]", lanes("load", 8, 509, 522)},
       {"ld1d z2.d, p1/z, [x2, z2.d, lsl #3]", lanes("load", 8, 488, 592)},
       {"ld1sw z0.d, p1/z, [x2, z3.d, sxtw #2]", lanes("load", 4, 500, 552)},
       {"orr z1.d, z1.d, #0xf00000000; ld1b z0.d, p1/z, [x2, z1.d, uxtw]", lanes("load", 1, 515, 522)},
       {"ld1h z0.d, p1/z, [z4.d, #62]", lanes("load", 2, 574, 590)},
       {"ldff1d z0.d, p1/z, [z4.d, #8]", lanes("load", 8, 520, 536)},
       {"ldnt1d z0.d, p1/z, [z4.d, x3]", lanes("load", 8, 517, 533)},
       {"ldnt1sw z0.d, p1/z, [z4.d]", lanes("load", 4, 512, 528)},
       {"st1d z0.d, p1, [x2, z2.d, lsl #3]", lanes("store", 8, 488, 592)},
       {"st1w z0.d, p1, [x2, z2.d]", lanes("store", 4, 509, 522)},
       {"st1h z0.d, p1, [x2, z3.d, sxtw #1]", lanes("store", 2, 506, 532)},
       {"st1d z0.d, p1, [z4.d, #16]", lanes("store", 8, 528, 544)},
       {"stnt1b z0.d, p1, [z4.d, x3]", lanes("store", 1, 517, 533)},
       {"prfd pldl1keep, p1, [x2, z1.d, lsl #3]; prfd pldl1keep, p1, [x2, z1.d, sxtw #3]", {}},
       {"prfd pldl1keep, p1, [z4.d, #8]", {}}});
}

TEST(ExecutedTrace, WordLanesMayHoldWholeAddresses) {
  const Summary run = run_assembly(v1_target(), R"(adrp x2, table; ptrue p1.s, vl2; index z1.s, w2, #12
      ld1w z0.s, p1/z, [z1.s, #8]; st1h z0.s, p1, [z1.s, #2]; ret
      .data; .balign 4096; table: .space 64)",
                                   0);
  std::vector<std::uint64_t> offsets = run.other_addresses;
  for (std::uint64_t& address : offsets) address %= 4096;
  EXPECT_THAT(offsets, ElementsAre(8, 20, 2, 14));
}

TEST(ExecutedTrace, ALoadThatMayNotFaultTouchesTheLanesThatItLoaded) {
  expect_accesses("add x2, x0, #512; mov x3, #5; ptrue p0.b; ptrue p1.h, vl3; setffr",
                  {{"ldff1b z0.b, p0/z, [x2, x3]", {"load 32 at +517"}},
                   {"ldff1sw z0.d, p0/z, [x2, x3, lsl #2]", {"load 16 at +532"}},
                   {"ldff1h z0.h, p1/z, [x2]", {"load 6 at +512"}},
                   {"ldnf1b z0.s, p0/z, [x2, #-2, mul vl]", {"load 8 at +496"}},
                   {"ldnf1d z0.d, p0/z, [x2, #7, mul vl]", {"load 32 at +736"}},
                   {"mov x2, #0; ldnf1b z0.b, p0/z, [x2]", {}}});
}

TEST(ExecutedTrace, AScatterBeyondItsBufferIsCaught) {
  EXPECT_THAT(error_of([] {
                run_assembly(v1_target(), "ptrue p0.d; index z1.d, #0, x1; st1b z0.d, p0, [x0, z1.d]; ret",
                             342);
              }),
              HasSubstr("a[1026] was written"));
}

TEST(ExecutedTrace, CortexMCountsSkippedInstructionsAndPredicatedTails) {
  const Summary run =
      run_assembly(m55_target(), R"(push {lr}; cmp r1, #0; itt eq; moveq r2, #1; ldreq r2, [r0]
      dlstp.32 lr, r1
      1: vldrw.u32 q0, [r0]; vstrw.32 q0, [r0], #16; letp lr, 1b
      pop {pc})",
                   6);
  EXPECT_EQ(run.instructions, 6 + 2 * 3 + 1);
  EXPECT_THAT(run.accesses,
              ElementsAre("load 16 at +0", "store 16 at +0", "load 8 at +16", "store 8 at +16"));
}

TEST(ExecutedTrace, CortexMCountsEachInstructionOnceAroundThoseThatReachADevice) {
  const Summary run = run_assembly(m55_target(), R"(mov r2, #0xe000e000
      1: str r1, [r0]; ldr r3, [r2, #0xd00]; str r1, [r0, #8]; ldr r3, [r2, #0x18]; subs r1, #1; bne 1b
      bx lr)",
                                   2);
  EXPECT_EQ(run.instructions, 1 + 2 * 6 + 1);
  EXPECT_EQ(run.taken, 2);
  EXPECT_THAT(run.accesses, ElementsAre("store 4 at +0", "store 4 at +8", "store 4 at +0", "store 4 at +8"));
  EXPECT_THAT(run.other_addresses, ElementsAre(0xe000ed00, 0xe000e018, 0xe000ed00, 0xe000e018));
}

TEST(ExecutedTrace, ZCountsAnExecuteOnceAndKnowsWhereMvcGoes) {
  const Summary run = run_assembly(z15_target(), R"(1: exrl %r3, 2f; brctg %r3, 1b
      mvc 100(40,%r2), 8(%r2); stmg %r4, %r6, 0(%r2); br %r14
      2: tm 0(%r2), 0)",
                                   2);
  EXPECT_EQ(run.instructions, 2 * 2 + 3);
  EXPECT_THAT(run.accesses, ElementsAre("load 1 at +0", "load 1 at +0", "load 40 at +8", "store 40 at +100",
                                        "store 24 at +0"));
}

TEST(ExecutedTrace, ZsBlockMovesTouchTheBytesThatTheirRegistersSay) {
  const std::string pairs = "lgr %r4, %r2; lghi %r5, 20; la %r2, 500(%r2); lghi %r3, 30;";
  const std::map<std::string, Accesses> cases{
      {"lg %r1, 0(%r2); agr %r1, %r2; mvc 300(7,%r1), 5(%r1); lghi %r1, 0",
       {"load 8 at +0", "load 7 at +5", "store 7 at +300"}},
      {"xc 8(200,%r2), 8(%r2)", {"store 200 at +8"}},
      {"xc 8(16,%r2), 8(%r2)", {"store 16 at +8"}},
      {"mvn 0(9,%r2), 40(%r2)", {"load 9 at +40", "load 9 at +0", "store 9 at +0"}},
      {"mvcin 0(4,%r2), 43(%r2)", {"load 4 at +40", "store 4 at +0"}},
      {"lghi %r0, 99; mvcrl 1(%r2), 0(%r2)", {"load 100 at +0", "store 100 at +1"}},
      {pairs + "1: mvcle %r2, %r4, 0; jo 1b", {"load 20 at +0", "store 20 at +500", "store 10 at +520"}},
      {pairs + "mvcl %r2, %r4", {"load 20 at +0", "store 30 at +500"}},
      {"mvi 5(%r2), 7; lghi %r0, 7; la %r1, 64(%r2); mvst %r1, %r2",
       {"store 1 at +5", "load 6 at +0", "store 6 at +64"}},
      {"clc 0(12,%r2), 64(%r2)", {"load 12 at +0", "load 12 at +64"}},
      {"lghi %r1, 49; exrl %r1, 1f; br %r14; 1: mvc 256(1,%r2), 0(%r2)",
       {"load 50 at +0", "store 50 at +256"}},
      {"lghi %r1, 9; larl %r4, 1f; ex %r1, 0(%r4); br %r14; 1: clc 0(1,%r2), 64(%r2)",
       {"load 10 at +0", "load 10 at +64"}},
      {"lghi %r0, 2; exrl %r0, 1f; br %r14; 1: mvcrl 1(%r2), 0(%r2)", {"load 3 at +0", "store 3 at +1"}}};
  for (const auto& [body, accesses] : cases) {
    const Summary run = run_assembly(z15_target(), body + "; br %r14", 0);
    EXPECT_EQ(run.accesses, accesses) << body;
    EXPECT_THAT(run.warnings, IsEmpty()) << body;
  }
}

TEST(ExecutedTrace, ZeroingClearsOneCacheLineAndNoMore) {
  const Summary run = run_assembly(v1_target(), R"(
        mrs x2, dczid_el0; cmp x2, #4; b.ne 1f
        strb w2, [x0, #127]; strb w2, [x0, #128]; strb w2, [x0, #192]
        add x3, x0, #130; dc zva, x3; mov x3, #0
        ldrb w2, [x0, #128]; cbnz w2, 1f
        ldrb w2, [x0, #127]; cbz w2, 1f
        ldrb w2, [x0, #192]; cbz w2, 1f
        ret
        1: brk #0)",
                                   0);
  EXPECT_THAT(run.accesses, Contains("store 64 at +128"));
}

/// What an expression gives in a program on that core; it is read off the offset of a store.
std::string answer_of(const Target& target, const std::string& expression) {
  const Summary run = run_c(target,
                            R"(#include <sys/auxv.h>
      #define MRS(name) ({ unsigned long value; __asm__ volatile("mrs %0, " #name : "=r"(value)); value; })
      #define FACILITY(n) ({ unsigned char list[32] = {0}; register long words __asm__("r0") = 3; \
          __asm__ volatile("stfle %0" : "+Q"(list), "+d"(words) : : "cc"); list[n / 8] >> (7 - n % 8) & 1; })
      void f(char* a) { a[)" + expression +
                                "] = 1; }",
                            "buffers: {a: {type: u8, count: 4096}}\nargs: [a]");
  return run.accesses.at(0).substr(run.accesses[0].find('+') + 1);
}

// Bits and fields are those of Linux's hwcap.h and Arm's architecture manual.
TEST(ExecutedTrace, AProgramSeesTheFeaturesOfTheChosenArmCore) {
  Target with_sve2 = v1_target();
  with_sve2.features = {"+sve2"};
  const Target m5{Architecture::aarch64, "exynos-m5", "exynos-m5"};
  const std::string sve2 = "(getauxval(AT_HWCAP2) & HWCAP2_SVE2) * 5 + (MRS(S3_0_C0_C4_4) & 15)";
  const std::string i8mm = "!!(getauxval(AT_HWCAP2) & HWCAP2_I8MM) * 10 + (MRS(ID_AA64ISAR1_EL1) >> 52 & 15)";
  EXPECT_EQ(answer_of(v1_target(), sve2), "0");
  EXPECT_EQ(answer_of(with_sve2, sve2), "11");
  EXPECT_EQ(answer_of(v1_target(), i8mm), "11");
  EXPECT_EQ(answer_of(m5, i8mm), "0");
  EXPECT_EQ(answer_of(m5, "getauxval(AT_HWCAP) >> 20 & 7"), "1");  // dot products; no SHA-512 or SVE
  EXPECT_EQ(answer_of(v1_target(), "MRS(MIDR_EL1) >> 4 & 0xfff"), std::to_string(0xd40));
  EXPECT_EQ(answer_of(v1_target(), "4 << (MRS(CTR_EL0) >> 16 & 15)"), "64");
}

// Facilities 135 and 58 came with z14, and 148 and 61 with z15.
TEST(ExecutedTrace, AProgramSeesTheFacilitiesOfTheChosenZ) {
  const std::string facilities = "FACILITY(135) + FACILITY(58) + 10 * (FACILITY(148) + FACILITY(61))";
  const std::string capabilities =
      "!!(getauxval(AT_HWCAP) & HWCAP_S390_VXE) + 10 * !!(getauxval(AT_HWCAP) & HWCAP_S390_VXRS_EXT2)";
  const std::map<std::string, std::string> answers{{"z13", "0"}, {"z14", "3"}, {"z15", "33"}};
  for (const auto& [core, answer] : answers)
    EXPECT_EQ(answer_of({Architecture::systemz, core, core}, facilities + " + " + capabilities), answer)
        << core;
}

TEST(ExecutedTrace, ADivideCarriesTheBitsOfItsQuotient) {
  EXPECT_THAT(run_assembly(v1_target(), R"(mov x3, #4
        mov x2, #-1; udiv x2, x2, x3;  mov x2, #-16; sdiv x2, x2, x3;  mov x2, #-1; udiv w2, w2, w3
        mov x2, #3; udiv x2, x2, x3;  udiv x2, x3, xzr; ret)",
                           0, "warm_up: 0")
                  .quotient_bits,
              ElementsAre(64 - 3 + 1, 5 - 3 + 1, 32 - 3 + 1, 0, 0));
  EXPECT_THAT(
      run_assembly(m55_target(),
                   "movs r3, #4; mvn r2, #15; udiv r2, r2, r3; mvn r2, #15; sdiv r2, r2, r3; bx lr", 0)
          .quotient_bits,
      ElementsAre(32 - 3 + 1, 5 - 3 + 1));
  // The lanes hold 1, 9, 17 and 25.
  EXPECT_THAT(run_assembly(v1_target(), R"(mov z1.d, #1; ptrue p0.d; ptrue p1.d, vl2
      index z0.d, #1, #8; udiv z0.d, p0/m, z0.d, z1.d
      udiv z0.d, p1/m, z0.d, z1.d; udivr z1.d, p0/m, z1.d, z0.d; ret)",
                           0)
                  .quotient_bits,
              ElementsAre(5, 4, 5));
}

TEST(ExecutedTrace, ADivideThatTheDriverRanFirstHasItsOperands) {
  Bench bench;
  bench.file("f.s", R"(.syntax unified; .globl f, share; .type f, %function; .type share, %function
      f: push {lr}; .rept 3; bl share; .endr; pop {pc}
      share: movs r1, #1; movs r0, #255; udiv r0, r0, r1; movs r0, #0; bx lr)");
  bench.file("main.c", "void f(void), share(void); int main(void) { share(); f(); return 0; }");
  const Summary run = summarise(bench.build("{sources: f.s, function: f, driver: main.c}", m55_target()));
  EXPECT_THAT(run.quotient_bits, ElementsAre(8, 8, 8));
}

TEST(ExecutedTrace, AFunctionThatAcceptsOnlyTheMeasuredDataWarmsUpOnThose) {
  Bench bench;
  const std::string yaml =
      "{sources: f.c, function: f, buffers: {a: {type: u64, count: 1, fill: random}}, args: [a]}";
  bench.file("f.c", "void f(unsigned long* a) {}");
  const CallInputs inputs = make_inputs(bench.workload(yaml), Architecture::aarch64, {});
  const std::uint64_t value = load_bits(Architecture::aarch64, &inputs.memory[inputs.buffers[0].offset], 8);
  bench.file("f.c", fmt::format("void f(unsigned long* a) {{ if (*a != {}UL) __builtin_trap(); }}", value));
  const Summary run = summarise(bench.build(yaml, v1_target()));
  EXPECT_EQ(run.calls, 1);
  EXPECT_THAT(run.warnings, ElementsAre(HasSubstr("on other random data 'f' crashed")));
}

TEST(ExecutedTrace, SurvivesAFunctionThatKeepsNoRegister) {
  EXPECT_EQ(run_assembly(v1_target(), "mov x19, #0; mov x29, #0; mov sp, x19; ret", 0).instructions, 4);
  EXPECT_EQ(run_assembly(m55_target(), "ldm r0, {r1-r12}; sub sp, #8; bx lr", 0).instructions, 3);
  EXPECT_EQ(run_assembly(z15_target(), "lmg %r15, %r13, 0(%r2); br %r14", 0).instructions, 2);
}

TEST(ExecutedTrace, FollowsCallsIntoTheLibraries) {
  EXPECT_THAT(
      run_c(z15_target(), "#include <math.h>\ndouble f(double x) { return cbrt(x) + 1; }", "args: [{f64: 5}]")
          .functions,
      Contains(HasSubstr("cbrt")));
  const std::string constructed =
      "struct Count { volatile int n; Count() { n = 3; } } count;\n"
      "void f() { if (count.n != 3) __builtin_trap(); delete new volatile int(1); }";
  EXPECT_THAT(run_c(v1_target(), constructed, "flags: -O0", "f.cpp").functions,
              Contains(HasSubstr("malloc")));
  EXPECT_THAT(
      run_c(m55_target(), "int a[99], b[99]; void f(int n) { __builtin_memcpy(a, b, n); }", "args: [40]")
          .functions,
      Contains(HasSubstr("memcpy")));
}

TEST(ExecutedTrace, OrdinaryCRunsOnCortexM) {
  const Summary run = run_c(m55_target(), R"(#include <assert.h>
      #include <errno.h>
      #include <math.h>
      #include <stdio.h>
      #include <stdlib.h>
      #include <string.h>
      static int order(const void* a, const void* b) { return *(const char*)a - *(const char*)b; }
      void f(long long big, double x) {
        char* text = calloc(64, 1);
        snprintf(text, 64, "%lld %.3f", big / (big % 1000), sin(x));
        assert(strcmp(text, "1000000001 0.479") == 0);
        qsort(text, strlen(text), 1, order);
        assert(strrchr(text, '9') == text + 15);
        assert(strtol("99999999999", NULL, 10) == 0x7fffffff && errno == ERANGE);
        assert(printf("%s\n", text) == 17);
        free(text);
      })",
                            "args: [{i64: 7000000007}, {f64: 0.5}]");
  EXPECT_THAT(run.functions, AllOf(Contains("__aeabi_ldivmod"), Contains("qsort")));
}

TEST(ExecutedTrace, MeasuresEachCallThatADriverMakes) {
  for (const Target& target : {v1_target(), m55_target()}) {
    Bench bench;
    bench.file("f.c", "void f(void) {}")
        .file("main.c", "void f(void); int main(int argc, char** argv) { f(); f(); f(); return argc - 1; }");
    const Summary run = summarise(bench.build("{sources: f.c, function: f, driver: main.c}", target));
    EXPECT_EQ(run.calls, 3);
    EXPECT_EQ(run.instructions, 3);
    bench.file("main.c", "int main(void) { return 0; }");
    EXPECT_THAT(
        error_of([&] { summarise(bench.build("{sources: f.c, function: f, driver: main.c}", target)); }),
        HasSubstr("never called 'f'"));
  }
}

TEST(ExecutedTrace, TheHeapDoesNotMoveWithTheTemporaryFolderOrTheEnvironment) {
  Bench bench;
  bench.file("f.c", "void f(void) {}").file(std::string(200, 'x') + "/empty", "");
  bench.file("main.c", R"(#include <stdio.h>
      #include <stdlib.h>
      void f(void);
      int main(void) { int local; f(); printf("%p %p", malloc(5000), &local); })");
  const Executable executable = bench.build("{sources: f.c, function: f, driver: main.c}", v1_target());
  Verifier verifier(executable);
  const ScopedVariable longer("TMPDIR", bench.path() / std::string(200, 'x'));
  EXPECT_EQ(verifier.verify(executable).failure, "");
}

/// Each of these also checks that no file or process is left.
class FailingKernel : public testing::Test {
 protected:
  void TearDown() override {
    EXPECT_TRUE(std::filesystem::is_empty(temporary_.path()));
    EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
  }

  static std::string failure(const Target& target, const std::string& text, const std::string& more = "") {
    return error_of([&] { run_c(target, text, more); });
  }

 private:
  TemporaryDirectory temporary_;
  ScopedVariable variable_{"TMPDIR", temporary_.path()};
};

TEST_F(FailingKernel, ACrashNamesItsLineAndCause) {
  for (const Target& target : {v1_target(), m55_target(), z15_target()}) {
    EXPECT_THAT(failure(target, "int f(int* p) {\nreturn *p; }", "args: [null]"),
                AllOf(HasSubstr("'f' crashed at '"), HasSubstr("f.c:2"), HasSubstr("null pointer")));
    EXPECT_THAT(failure(target, "void f(void) { volatile char a[4000]; a[0] = 1; f(); a[1] = 1; }"),
                HasSubstr("stack overflowed"));
  }
  EXPECT_THAT(failure(v1_target(), "void f(void) { __builtin_trap(); }"), HasSubstr("a trap"));
}

TEST_F(FailingKernel, OneThatNeverReturnsMeetsALimit) {
  for (const Target& target : {v1_target(), m55_target(), z15_target()}) {
    EXPECT_THAT(failure(target, "void f(void) { for (;;) {} }", "limits: {instructions: 5000}"),
                HasSubstr("'f' had not returned after the limit of 5000 instructions"));
  }
  EXPECT_THAT(failure(m55_target(), "void f(void) { for (;;) __asm__(\"wfi\"); }", "limits: {seconds: 1}"),
              HasSubstr("limit of 1 s"));
}

TEST_F(FailingKernel, OneThatNeverReturnsIsNotSimulatedAllTheWayToTheLimit) {
  const auto trace = trace_program(Bench()
                                       .file("f.s", ".globl f; f: .rept 99; nop; .endr; b f")
                                       .build("{sources: f.s, function: f}", v1_target()));
  std::uint64_t given = 0;
  EXPECT_THAT(error_of([&] {
                while (true) given += trace->next().ops.size();
              }),
              HasSubstr("limit of 250000000"));
  EXPECT_LT(given, 25'000'000);
}

TEST_F(FailingKernel, AMissingOrBrokenQemuIsNamed) {
  for (const auto& [variable, target] : {std::pair{"PORTENT_QEMU_AARCH64", v1_target()},
                                         {"PORTENT_QEMU_ARM", m55_target()},
                                         {"PORTENT_QEMU_S390X", z15_target()}}) {
    const Executable executable =
        Bench().file("f.c", "void f(void) {}").build("{sources: f.c, function: f}", target);
    const auto failure_with = [&](const char* qemu) {
      const ScopedVariable chosen(variable, qemu);
      return error_of([&] { summarise(executable); });
    };
    const auto remedy = HasSubstr(fmt::format("unset {}", variable));
    EXPECT_THAT(failure_with("/no/qemu"),
                AllOf(HasSubstr(fmt::format("{} is '/no/qemu'", variable)), remedy));
    EXPECT_THAT(failure_with("false"), AllOf(HasSubstr("QEMU did not start"), remedy));
    EXPECT_THAT(failure_with(target.architecture == Architecture::systemz ? "qemu-aarch64" : "qemu-s390x"),
                AllOf(HasSubstr("QEMU did not start"), remedy));
  }
}

TEST_F(FailingKernel, ATraceMayBeAbandoned) {
  const auto trace = trace_program(
      Bench().file("f.c", "void f(void) { for (;;) {} }").build("{sources: f.c, function: f}", v1_target()));
  EXPECT_TRUE(trace->next().starts_call);
}

}  // namespace
}  // namespace portent::test
