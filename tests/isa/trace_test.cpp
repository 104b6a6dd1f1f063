#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>
#include <string>
#include <utility>
#include <vector>

#include "isa/loop_trace.h"
#include "isa/loops/liveness.h"
#include "isa/support/files.h"
#include "isa/trace/trace_file.h"
#include "tests/isa/targets.h"

namespace portent::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Offsets = std::vector<std::int64_t>;

/// The addresses of the first iterations, counted from the first of them.
Offsets offsets(const Target& target, std::string_view text, std::uint64_t iterations = 2,
                std::vector<RegisterValue> start_values = {}) {
  const Region region = first_region(target, text);
  LoopTrace trace(region, {.iterations = iterations, .start_values = std::move(start_values)});
  Offsets found;
  for (Batch batch = trace.next(); !batch.ops.empty(); batch = trace.next()) {
    for (const Executed& op : batch.ops) {
      for (const MemoryAccess& access : op.accesses())
        found.push_back(static_cast<std::int64_t>(access.address));
    }
  }
  const std::int64_t first = found.at(0);
  for (std::int64_t& address : found) address -= first;
  return found;
}

TEST(SymbolicAddresses, AArch64Forms) {
  EXPECT_EQ(offsets(v1, "ldr d0, [x0]; str d0, [x0, #64]"), (Offsets{0, 64, 0, 64}));
  EXPECT_EQ(offsets(v1, "ldp q0, q1, [x0], #32; stur q0, [x0, #-8]"), (Offsets{0, 24, 32, 56}));
  EXPECT_EQ(offsets(v1, "ldr x1, [x0, #-16]!; ldr w1, [x0, #4]"), (Offsets{0, 4, -16, -12}));
  EXPECT_EQ(offsets(v1, "ldr s0, [x0, w1, sxtw #2]; add x2, x0, w1, sxtw #2; add w1, w1, #3; str s0, [x2]"),
            (Offsets{0, 0, 12, 12}));
  EXPECT_EQ(offsets(v1, "lsl x2, x1, #3; ldr x3, [x0, x2]; ldr x3, [x0, x1, lsl #3]; sub x1, x1, #1"),
            (Offsets{0, 0, -8, -8}));
  EXPECT_EQ(offsets(v1, "ld3 {v0.4s-v2.4s}, [x0], #48"), (Offsets{0, 48}));
  EXPECT_EQ(offsets(v1, "ld1w z0.s, p0/z, [x0]; st1w z0.s, p0, [x0, #3, mul vl]; addvl x0, x0, #2"),
            (Offsets{0, 96, 64, 160}));
  EXPECT_EQ(offsets(v1, "cntd x9; 1: ld1d z0.d, p0/z, [x0, x8, lsl #3]; add x8, x8, x9; b 1b"),
            (Offsets{0, 32}));
}

TEST(SymbolicAddresses, ThumbForms) {
  EXPECT_EQ(offsets(m55, "ldr r1, [r0]; ldrh r1, [r0, #6]; vldr d0, [r0, #-8]; adds r0, #4"),
            (Offsets{0, 6, -8, 4, 10, -4}));
  EXPECT_EQ(offsets(m55, "ldm r0!, {r1, r2}; strd r1, r2, [r0, #8]"), (Offsets{0, 16, 8, 24}));
  EXPECT_EQ(offsets(m55, "push {r4, r5}; ldr r0, [sp, #4]; pop {r4, r5}"), (Offsets{0, 4, 0, 0, 4, 0}));
  EXPECT_EQ(offsets(m55, "ldr.w r2, [r0, r1, lsl #2]; subs r1, #1"), (Offsets{0, -4}));
  EXPECT_EQ(offsets(m55, "vldrw.u32 q0, [r0], #16; vstrw.32 q0, [r0, #-16]"), (Offsets{0, 0, 16, 16}));
  EXPECT_EQ(offsets(m55, "vld20.8 {q0, q1}, [r0]; vld21.8 {q0, q1}, [r0]!"), (Offsets{0, 16, 32, 48}));
}

TEST(SymbolicAddresses, SystemZForms) {
  EXPECT_EQ(offsets(z15, "lg %r3, 8(%r1,%r2); stg %r3, 24(%r2,%r1); la %r1, 8(%r1)"),
            (Offsets{0, 16, 8, 24}));
  EXPECT_EQ(offsets(z15, "mvc 256(16,%r1), 0(%r1); aghi %r1, 16"), (Offsets{0, 256, 16, 272}));
  EXPECT_EQ(offsets(z15, "agsi 160(%r15), 1"), (Offsets{0, 0, 0, 0}));
}

TEST(SymbolicAddresses, APointerKeptInMemoryStillStrides) {
  const Offsets found = offsets(v1, "ldr x0, [sp]; ldr q0, [x0], #16; str x0, [sp]");
  EXPECT_EQ(found[4] - found[1], 16);
}

TEST(SymbolicAddresses, UnrelatedBasesAndSymbolsLieApart) {
  EXPECT_GT(std::abs(offsets(v1, "ldr x2, [x0]; str x2, [x1]")[1]), 1 << 16);
  const Offsets symbols = offsets(
      v1, "adrp x0, a; ldr x2, [x0, :lo12:a]; adrp x1, b; str x2, [x1, :lo12:b]; str x2, [x0, :lo12:a]");
  EXPECT_NE(symbols[1], 0);
  EXPECT_EQ(symbols[2], 0);
}

TEST(SymbolicAddresses, ChasedPointersMatchOnlyWithinAnIteration) {
  const Offsets found = offsets(v1, "str x1, [x0, #8]; ldr x1, [x0, #8]; ldr x0, [x0]");
  EXPECT_EQ(found[1], 0);
  EXPECT_EQ(found[2], -8);
  EXPECT_GT(std::abs(found[3]), 64);
}

TEST(SymbolicAddresses, GathersTouchEachLane) {
  EXPECT_EQ(offsets(v1, "ld1w z0.s, p0/z, [x0, z1.s, uxtw #2]", 1).size(), 8U);
  EXPECT_EQ(offsets(m55, "vldrh.u16 q0, [r0, q1]", 1).size(), 8U);
}

TEST(SymbolicAddresses, StartValuesRelateRegisters) {
  std::vector<RegisterValue> values = parse_start_values(Architecture::aarch64, "x0..x3", "buf+0");
  values.push_back(parse_start_values(Architecture::aarch64, "X28", "buf + 113").at(0));
  EXPECT_EQ(offsets(v1, "str x9, [x0]; str x9, [x3]; ldr x9, [x28]", 1, values), (Offsets{0, 0, 113}));
  EXPECT_THAT(refusal([] { parse_start_values(Architecture::thumb, "x0", "0"); }),
              HasSubstr("not an integer register"));
  EXPECT_THAT(refusal([] { parse_start_values(Architecture::thumb, "r0", "heap"); }),
              HasSubstr("not a start value"));
}

TEST(LoopTrace, RunsExactlyTheIterationsAskedAcrossBatches) {
  for (const std::uint64_t padding : {0, 6, 1500}) {
    const std::string text = fmt::format("ldr x1, [x0], #8\n.rept {}\nnop\n.endr", padding);
    EXPECT_EQ(offsets(v1, text, 1001).back(), 8000);
    const Region region = first_region(v1, text);
    LoopTrace trace(region, {.iterations = 1001});
    std::uint64_t counts[2] = {};
    for (Batch batch = trace.next(); !batch.ops.empty(); batch = trace.next())
      counts[batch.measured ? 1 : 0] += batch.ops.size();
    EXPECT_THAT(counts, ElementsAre(250 * (padding + 1), 751 * (padding + 1)));
    EXPECT_EQ(trace.measured_iterations(), 751U);
  }
}

TEST(Elements, ComeFromTheCounterOrTheStreams) {
  const auto elements = [](const Target& target, std::string_view text) {
    return first_region(target, text).elements_per_iteration;
  };
  EXPECT_EQ(elements(v1, "1: ldp q0, q1, [x0], #32; fadd v2.4s, v2.4s, v0.4s; cmp x0, x1; b.ne 1b"), 8U);
  EXPECT_EQ(elements(v1, "1: ld3 {v0.16b-v2.16b}, [x0], #48; subs x1, x1, #16; b.ne 1b"), 16U);
  EXPECT_EQ(elements(v1, "1: ld1d z0.d, p0/z, [x0, x8, lsl #3]; incd x8; whilelo p0.d, x8, x1; b.mi 1b"), 4U);
  EXPECT_EQ(elements(z15, "1: vl %v0, 0(%r2); vah %v1, %v1, %v0; la %r2, 16(%r2); brctg %r3, 1b"), 8U);
  EXPECT_EQ(elements(v1, "1: ldr q0, [x0], #16; str q0, [x1], #16; subs x2, x2, #1; b.ne 1b"), std::nullopt);
}

TEST(Elements, AnUnrolledLoopsCounterCountsTripsUnlessFieldsAreSeparated) {
  const auto elements = [](const std::string& work) {
    return first_region(v1, "1: ldp q0, q1, [x0]; ldp q2, q3, [x0, #32]; add x0, x0, #64\n" + work +
                                "\nsubs x1, x1, #4; b.ne 1b")
        .elements_per_iteration;
  };
  EXPECT_EQ(elements("sdot v4.4s, v0.16b, v1.16b"), 64U);
  EXPECT_EQ(elements("fmla v4.4s, v0.4s, v1.4s"), 16U);
  EXPECT_EQ(elements("uzp1 v4.4s, v0.4s, v1.4s"), 4U);
}

TEST(SymbolicAddresses, APredicateOfFixedLengthShortensAnAccess) {
  const auto bytes = [](const std::string& before) {
    const Region region = first_region(v1, before + "\n1: st1w z0.s, p0, [x0]; add x0, x0, #16; b 1b");
    return LoopTrace(region, {.iterations = 4}).next().ops[0].accesses()[0].bytes;
  };
  EXPECT_EQ(bytes("ptrue p0.s, vl4"), 16U);
  EXPECT_EQ(bytes("ptrue p0.b, vl16"), 16U);
  EXPECT_EQ(bytes("ptrue p0.s"), 32U);
  EXPECT_EQ(bytes("ptrue p0.s, vl4; whilelo p0.s, x1, x2"), 32U);
}

TEST(Liveness, CountsInvariantsCarriedValuesAndTemporaries) {
  // x0 and x1; v0 is carried, v3 is invariant, and v1 and v2 overlap.
  const Region thumb = first_region(m55, "vadd.f32 s0, s1, s2; vadd.f32 s0, s0, s4");
  const std::vector<const Instruction*> sequence = {&thumb.body[0], &thumb.body[1]};
  EXPECT_EQ(peak_live_in_sequence(sequence, Architecture::thumb)[1], 2U);
  EXPECT_EQ(live_after_each(sequence, Architecture::thumb)[1][1], 1U);
}

/// Instructions in any order, with any outcome and accesses.
class RandomTrace final : public Trace {
 public:
  RandomTrace(const Program& program, unsigned seed) : program_(program), random_(seed) {}

  Batch next() override {
    if (++batches_ > 20) return {};
    ops_.resize(1 + (random_() % 2000));
    accesses_.resize(ops_.size() * 3);
    for (MemoryAccess& access : accesses_)
      access = {random_(), static_cast<std::uint32_t>(1 + (random_() % 2)), random_() % 2 == 0};
    for (std::size_t n = 0; n < ops_.size(); ++n) {
      ops_[n] = {&program_.instructions[random_() % program_.instructions.size()], &accesses_[n * 3],
                 random_() % 16, static_cast<std::uint32_t>(random_() % 4), random_() % 2 == 0};
    }
    return {ops_, random_() % 2 == 0, random_() % 2 == 0};
  }
  std::vector<std::string> warnings() const override { return {"made up"}; }

 private:
  const Program& program_;
  std::mt19937_64 random_;
  int batches_ = 0;
  std::vector<Executed> ops_;
  std::vector<MemoryAccess> accesses_;
};

std::string transcript(Trace& trace) {
  std::string text;
  for (Batch batch = trace.next(); !batch.ops.empty(); batch = trace.next()) {
    text += fmt::format("batch {} {}\n", batch.measured, batch.starts_call);
    for (const Executed& op : batch.ops) {
      const Instruction& at = *op.instruction;
      text +=
          fmt::format("{} {} {} {} {} {} {} {} {}", at.address, at.text, at.function, to_string(at.location),
                      at.reads.size(), at.writes.size(), at.predicated, op.taken, op.next_address);
      for (const MemoryAccess& access : op.accesses())
        text += fmt::format(" {} {} {}", access.address, access.bytes, access.store);
    }
  }
  for (const std::string& warning : trace.warnings()) text += warning;
  return text;
}

class TraceFile : public testing::Test {
 protected:
  void record(const Target& target, std::string_view text, std::uint64_t iterations) const {
    const Region region = first_region(target, text);
    LoopTrace trace(region, {.iterations = iterations});
    write_trace_file(path, trace, target, {"kernel", 64});
  }
  std::string replay_refusal(const Target& target) const {
    return refusal([&] { transcript(*open_trace_file(path, target).trace); });
  }

  TemporaryDirectory folder;
  std::filesystem::path path = folder.path() / "run.ptrace";
};

TEST_F(TraceFile, ReplaysRandomTracesExactly) {
  const Program program = assemble(
      ".globl f\nf: ite eq\naddeq r0, r1, r2\nsubne r0, r1, r2\nadds r0, r1, r2\nvpst\nvaddt.i8 q0, q1, "
      "q2\nvadd.i8 q0, q1, q2\nb f",
      "k.s", m55);
  for (unsigned seed = 0; seed < 3; ++seed) {
    RandomTrace written(program, seed);
    write_trace_file(path, written, m55, {"kernel", 64});
    const RecordedTrace recorded = open_trace_file(path, m55);
    RandomTrace again(program, seed);
    EXPECT_TRUE(transcript(*recorded.trace) == transcript(again));
    EXPECT_EQ(recorded.info.name, "kernel");
    EXPECT_EQ(recorded.info.work, 64U);
  }
}

TEST_F(TraceFile, ARegularLoopTakesUnderATenthOfAByteAnInstruction) {
  record(v1, "1: ldr q0, [x0], #16; str q0, [x1], #16; subs x2, x2, #1; b.ne 1b", 250'000);
  EXPECT_LT(std::filesystem::file_size(path), 100'000U);
}

TEST_F(TraceFile, EveryTruncationAndEveryChangedByteIsRefused) {
  record(v1, "ldr q0, [x0], #16", 10);
  const std::string bytes = read_bytes(path);
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    folder.write("run.ptrace", bytes.substr(0, at));
    EXPECT_THAT(replay_refusal(v1), HasSubstr("truncated"));
    std::string changed = bytes;
    changed[at] = static_cast<char>(changed[at] ^ 16);
    folder.write("run.ptrace", changed);
    EXPECT_THAT(replay_refusal(v1), HasSubstr("run.ptrace: "));
  }
  folder.write("run.ptrace", bytes.substr(0, 8) + '\3' + bytes.substr(9));
  EXPECT_THAT(replay_refusal(v1), HasSubstr("a version 3 trace"));
}

TEST_F(TraceFile, NeedsTheSameInstructionSetAndVectorLength) {
  Target narrow = v1;
  narrow.vector_bits = 128;
  record(v1, "fadd z0.d, z0.d, z1.d", 4);
  EXPECT_THAT(replay_refusal(z15), HasSubstr("a trace of aarch64 code, but z15 runs systemz"));
  EXPECT_THAT(replay_refusal(m5), HasSubstr("exynos-m5 lacks"));
  EXPECT_THAT(replay_refusal(narrow), HasSubstr("vector length of 256 bits"));
  record(v1, "fadd v0.2d, v0.2d, v1.2d", 4);
  EXPECT_EQ(replay_refusal(m5), "nothing was refused");
}

}  // namespace
}  // namespace portent::test
