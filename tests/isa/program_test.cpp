#include "isa/program.h"

#include <gmock/gmock.h>

#include <random>
#include <string>
#include <vector>

#include "isa/assemble/assembly.h"
#include "isa/support/files.h"
#include "isa/support/process.h"
#include "tests/isa/targets.h"

namespace portent::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> listing(std::span<const Instruction> code) {
  std::vector<std::string> lines;
  for (const Instruction& instruction : code)
    lines.push_back(std::to_string(instruction.location.line) + " " + instruction.text);
  return lines;
}

std::vector<std::string> listing(const Target& target, std::string_view text) {
  return listing(assemble(text, "k.s", target).instructions);
}

std::string refusal_of(const Target& target, std::string_view text, const RegionSelection& selection = {}) {
  return refusal([&] { first_region(target, text, selection); });
}

std::string compile(const Target& target, std::string_view source, const std::vector<std::string>& flags) {
  Command command;
  command.arguments = clang_target_flags(target);
  command.arguments.insert(command.arguments.begin(), require_program("clang-22", "clang-22"));
  command.arguments.insert(command.arguments.end(), {"-O3", "-x", "c++", "-", "-o", "-"});
  command.arguments.insert(command.arguments.end(), flags.begin(), flags.end());
  command.input = source;
  return run_or_throw(command);
}

TEST(Assembler, ExpansionsBelongToTheLineThatInvokesThem) {
  EXPECT_THAT(listing(v1,
                      ".macro inner r\nadd \\r, \\r, #1\n.endm\n.macro outer\ninner x1\ninner x2\n.endm\n"
                      "outer\ninner x3\n.rept 1+1\nnop\n.endr\n.inst 0xd503201f\nret"),
              ElementsAre("8 add x1, x1, #1", "8 add x2, x2, #1", "9 add x3, x3, #1", "10 nop", "10 nop",
                          "13 nop", "14 ret"));
}

TEST(Assembler, LinesSurviveRelaxationAndLiteralPools) {
  const Program program =
      assemble("b far\nldr r0, =0x12345678; nop\n.ltorg\n.space 4096\nfar: bx lr\n", "k.s", m55);
  EXPECT_EQ(program.instructions[0].size, 4);
  EXPECT_THAT(listing(program.instructions),
              ElementsAre("1 b.w far", "2 ldr r0, [pc, #0]", "2 nop", "5 bx lr"));
}

TEST(Assembler, FragmentsMayUseSymbolsThatTheyDoNotDefine) {
  EXPECT_THAT(listing(v1, "adrp x0, .LCPI0_0\nb.ne .LBB0_7"),
              ElementsAre("1 adrp x0, .LCPI0_0", "2 b.ne .LBB0_7"));
  EXPECT_EQ(assemble("bne .L3", "k.s", m55).instructions[0].branch_target, unknown_address);
}

TEST(Assembler, TakesGnuTwoOperandWideForms) {
  EXPECT_THAT(listing(m55, "add.w r0, r1\nsubs.w r2, #1\nadd.w r0, r1, lsl #2\nadd.w r0, r1, r2"),
              ElementsAre("1 add.w r0, r0, r1", "2 subs.w r2, r2, #1", "3 add.w r0, r0, r1, lsl #2",
                          "4 add.w r0, r1, r2"));
}

TEST(Assembler, TakesGnuSizeSuffixes) {
  EXPECT_THAT(listing(m55, "vmov.64 r4, r5, d2\nvmov.64 d2, r4, r5\nubfx.w r0, r1, #0, #8"),
              ElementsAre("1 vmov r4, r5, d2", "2 vmov d2, r4, r5", "3 ubfx r0, r1, #0, #8"));
}

TEST(Assembler, TheCoreDecidesWhatThumbCodeMayUse) {
  EXPECT_THAT(listing(m55, ".arch armv8.1-m.main\n.arch_extension mve\n.fpu fpv5-d16\nvpst"),
              ElementsAre("4 vpst"));
}

TEST(Assembler, ErrorsSayWhereAndWhy) {
  EXPECT_THAT(refusal_of(v1, "nop\nfrobnicate x0"),
              AllOf(HasSubstr("k.s:2: 'frobnicate x0'"), HasSubstr("unrecognized")));
  EXPECT_THAT(refusal_of(v1, "sqrdmlah z0.d, z1.d, z2.d"),
              AllOf(HasSubstr("needs SVE2"), HasSubstr("neoverse-v1 lacks")));
  EXPECT_THAT(refusal_of(v1, ".arch armv9-a\nsqrdmlah z0.d, z1.d, z2.d"),
              AllOf(HasSubstr("k.s:2: 'sqrdmlah"), HasSubstr("lacks")));
  EXPECT_THAT(refusal_of(v1, ".arch armv8-a\nptrue p0.b"), HasSubstr("an earlier .arch"));
  EXPECT_THAT(refusal_of(v1, "vldrw.u32 q0, [r0]"), HasSubstr("is thumb code, but neoverse-v1 runs aarch64"));
  EXPECT_THAT(refusal_of(m55, "lg %r1, 0(%r2)"), HasSubstr("is systemz code"));
  EXPECT_THAT(refusal_of(z15, "ldr x0, [x1]"), HasSubstr("is aarch64 code"));
  EXPECT_THAT(refusal_of(v1, ".macro m\nbad\n.endm\nnop\nm"), HasSubstr("k.s:5: 'bad'"));
  EXPECT_THAT(refusal_of(v1, "// nothing"), HasSubstr("holds no instructions"));
}

TEST(Assembler, TheCoreDecidesWhatZHas) {
  EXPECT_THAT(listing(z15, ".machine \"z13+vx\"\nvl %v1, 0(%r2)"), ElementsAre("2 vl %v1, 0(%r2)"));
}

TEST(Assembler, RefusesRunawayExpansion) {
  for (const char* text :
       {".rept 1000000000\nnop\n.endr", ".REPT 100000\n.rept 100000\n.endr\n.endr", ".space 1 << 40",
        ".fill 1 << 30, 8, 0", ".p2align 31", ".macro m\n.endm\n.if 1\n.rept 200000\nm\n.endr\n.endif"}) {
    EXPECT_THAT(refusal_of(v1, text), HasSubstr("the limit of")) << text;
  }
  EXPECT_THAT(refusal_of(v1, ".macro m a\n m \\a\\a\\a\\a\n.endm\nm x"), HasSubstr("without end"));
  EXPECT_THAT(listing(v1, ".bss\n.zero 1 << 30\n.text\nnop"), ElementsAre("4 nop"));
}

TEST(LoadProgram, PreprocessesIncludesAndKeepsMarkers) {
  const TemporaryDirectory folder;
  folder.write("step.h", "#define STEP(r) add r, r, AMOUNT\n");
  folder.write("tail.inc", "\nnop\n");
  const auto path = folder.write(
      "k.S", "#include <step.h>\n// LLVM-MCA-BEGIN hot\nSTEP(x1)\n// LLVM-MCA-END\n.include \"tail.inc\"\n");
  const Program program =
      load_program(path, v1, std::vector<std::string>{"-DAMOUNT=7", "-I", folder.path().string()});
  EXPECT_THAT(listing(program.instructions), ElementsAre("3 add x1, x1, #7", "2 nop"));
  EXPECT_EQ(program.instructions[0].location.file, path);
  EXPECT_THAT(program.instructions[1].location.file, testing::EndsWith("tail.inc"));
  EXPECT_EQ(find_regions(program)[0].name, "hot");
}

TEST(LoadProgram, TakesTextAsWindowsSavesIt) {
  const TemporaryDirectory folder;
  const auto path = folder.write("k.s", "\xef\xbb\xbf// LLVM-MCA-BEGIN hot\r\n\r\n\tADD X0, X0, #1\r\n");
  const Region region = find_regions(load_program(path, v1))[0];
  EXPECT_EQ(region.name, "hot");
  EXPECT_THAT(listing(region.body), ElementsAre("3 add x0, x0, #1"));
}

TEST(LoadProgram, RefusesAFileThatIncludesItself) {
  const TemporaryDirectory folder;
  const auto path = folder.write("k.s", ".include \"k.s\"\n" + std::string(100'000, '\n'));
  EXPECT_THAT(refusal([&] { load_program(path, v1); }), HasSubstr("the limit of"));
}

TEST(Objects, TruncatedAndForeignOnesAreRefused) {
  const std::string object = run_assembler("f: b g", "k.s", v1, {}).object;
  for (std::size_t size = 0; size < object.size(); size += 7) {
    EXPECT_THAT(refusal([&] { read_object(object.substr(0, size), "k.o", v1); }),
                HasSubstr("k.o: truncated or damaged"));
  }
  EXPECT_THAT(refusal([&] { read_object(object, "k.o", z15); }),
              HasSubstr("holds aarch64 code, but z15 runs systemz"));
}

TEST(Objects, DamageGivesAnErrorOrAProgram) {
  const std::string object = compile(v1, "extern int a[99]; void f() { for (int& x : a) x *= x; }",
                                     {"-c", "-g", "-fdebug-compilation-dir=/the/same/every/time"});
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed): the test must repeat
  int refused = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    std::string damaged = object;
    for (int n = 0; n < 3; ++n) damaged[random() % damaged.size()] = static_cast<char>(random());
    if (refusal([&] { find_regions(read_object(damaged, "k.o", v1)); }) != "nothing was refused") ++refused;
  }
  EXPECT_GT(refused, 30);
}

TEST(Objects, OneFunctionCanBeDecodedAlone) {
  const std::string object =
      run_assembler(".globl f, g, h\nf: nop\ng: nop\nret\nh: nop", "k.s", v1, {}).object;
  const Program program = read_object(object, "k.o", v1, 8);
  EXPECT_THAT(listing(program.instructions), ElementsAre("0 nop", "0 ret"));
  EXPECT_EQ(program.at(4)->function, "g");
}

constexpr std::string_view two_kernels = R"(void scale(float* __restrict a, const float* b, long n) {
#pragma clang loop vectorize_width(4) interleave_count(1) unroll(disable) vectorize_predicate(disable)
  for (long i = 0; i < n; ++i)
    a[i] = b[i] * 3;
}
struct Node { Node* next; };
int length(Node* node) {
  int n = 0;
  while (node) { node = node->next; ++n; }
  return n;
})";

TEST(Regions, CompiledLoopsHaveTheirSourceLinesAndElements) {
  for (const Target& target : {v1, m55, z15}) {
    SCOPED_TRACE(target.name);
    const Program program = read_object(
        compile(target, two_kernels, {"-c", "-g", "-ffast-math", "-ffunction-sections"}), "k.o", target);
    const std::vector<Region> loops = find_regions(program, {.function = "scale"});
    ASSERT_EQ(std::ranges::count(loops, false, &Region::remainder), 1);
    for (const Region& loop : loops) {
      EXPECT_EQ(loop.location.line, 3U);
      EXPECT_EQ(loop.elements_per_iteration, loop.remainder ? 1U : 4U);
    }
    const Region chase = find_regions(program).back();
    EXPECT_EQ(chase.location.line, 9U);
    EXPECT_EQ(chase.elements_per_iteration, std::nullopt);
  }
}

TEST(Regions, ACompilersAssemblyGivesTheLoopsOfItsObject) {
  for (const Target& target : {v1, m55, z15}) {
    const auto from_text = find_regions(assemble(compile(target, two_kernels, {"-S", "-g"}), "k.s", target));
    const auto from_object = find_regions(read_object(compile(target, two_kernels, {"-c"}), "k.o", target));
    ASSERT_EQ(from_text.size(), from_object.size());
    for (std::size_t n = 0; n < from_text.size(); ++n) {
      EXPECT_TRUE(std::ranges::equal(from_text[n].body, from_object[n].body, {}, &Instruction::bytes,
                                     &Instruction::bytes));
    }
  }
}

TEST(Markers, NestOverlapAndRunToTheEnd) {
  const auto regions =
      find_regions(assemble("# LLVM-MCA-BEGIN a\nnop\n/* LLVM-MCA-BEGIN b */\nyield // LLVM-MCA-END a\n"
                            "wfe\n// LLVM-MCA-END\n// OSACA-BEGIN\n.p2align 6\nsev\n",
                            "k.s", v1));
  ASSERT_EQ(regions.size(), 3U);
  EXPECT_THAT(listing(regions[0].body), ElementsAre("2 nop", "4 yield"));
  EXPECT_THAT(listing(regions[1].body), ElementsAre("4 yield", "5 wfe"));
  EXPECT_THAT(listing(regions[2].body), ElementsAre("9 sev"));
  EXPECT_EQ(regions[2].name, "region 3");
}

TEST(Markers, NeedNoLineEndAfterThem) {
  for (const std::string last : {"// LLVM-MCA-END ab", "/* LLVM-MCA-END ab */", "// LLVM-MCA-END ab\n//"})
    EXPECT_EQ(first_region(v1, "// LLVM-MCA-BEGIN ab\nnop\n" + last).name, "ab") << last;
}

TEST(Markers, WorkInMacrosAndOnEveryArchitecture) {
  EXPECT_EQ(
      find_regions(assemble(".macro m\n// LLVM-MCA-BEGIN\nnop\n// LLVM-MCA-END\n.endm\nm\nm\n", "k.s", v1))
          .size(),
      2U);
  EXPECT_THAT(listing(first_region(m55, "nop\n@ LLVM-MCA-BEGIN\nsev\n@ LLVM-MCA-END\nnop").body),
              ElementsAre("3 sev"));
  EXPECT_THAT(listing(first_region(z15, "nopr\n# LLVM-MCA-BEGIN\nlr %r1, %r2\n# LLVM-MCA-END\nnopr").body),
              ElementsAre("3 lr %r1, %r2"));
}

TEST(Markers, OsacaBytesAreNotInstructions) {
  const char* text = "nop\nmov x1, #111\n.byte 213,3,32,31\nsev\nmov x1, #222\n.byte 213,3,32,31\nnop";
  EXPECT_THAT(listing(first_region(v1, text).body), ElementsAre("4 sev"));
  EXPECT_EQ(find_regions(read_object(run_assembler(text, "k.s", v1, {}).object, "k.o", v1))[0].body.size(),
            1U);
}

TEST(Markers, MistakesAreNamed) {
  EXPECT_THAT(refusal_of(v1, "nop\n// LLVM-MCA-END x\n"),
              HasSubstr("k.s:2: this marker ends no open region 'x'"));
  EXPECT_THAT(refusal_of(v1, "// LLVM-MCA-BEGIN\n// LLVM-MCA-END\nnop"),
              HasSubstr("k.s:1: the region that starts here holds no"));
  EXPECT_THAT(refusal_of(v1, "// LLVM-MCA-BEGIN dot\nnop", {.region = "dott"}),
              HasSubstr("did you mean 'dot'"));
}

constexpr std::string_view nest = R"(outer: mov x1, #9
inner: cbz x5, skip
  sev
skip: subs x1, x1, #1
  b.ne inner
  subs x0, x0, #1
  b.ne outer
  b 2f
1: wfe
2: cbnz x2, 1b
  ret)";

TEST(Regions, OnlyInnermostLoopsAreFound) {
  const auto loops = find_regions(assemble(nest, "k.s", v1));
  ASSERT_EQ(loops.size(), 2U);
  EXPECT_THAT(listing(loops[0].body),
              ElementsAre("2 cbz x5, skip", "3 sev", "4 subs x1, x1, #1", "5 b.ne inner"));
  EXPECT_THAT(loops[0].taken, ElementsAre(false, false, false, true));
  EXPECT_THAT(listing(loops[1].body), ElementsAre("9 wfe", "10 cbnz x2, 1b"));
}

TEST(Regions, OptionsChooseThePathAndTheBody) {
  EXPECT_THAT(first_region(v1, nest, {.taken = {"skip"}}).taken, ElementsAre(true, false, true));
  EXPECT_EQ(first_region(v1, nest, {.loop = 2}).location.line, 9U);
  EXPECT_EQ(first_region(v1, nest, {.whole = true}).body.size(), 11U);
  EXPECT_EQ(first_region(v1, "cbz x0, 1f\nsev\n1: nop", {.taken = {"1f"}}).body.size(), 2U);
  EXPECT_THAT(refusal_of(v1, nest, {.loop = 3}), HasSubstr("there is no loop 3"));
  EXPECT_THAT(refusal_of(v1, nest, {.taken = {"skp"}}), HasSubstr("did you mean 'skip'"));
  EXPECT_THAT(refusal_of(v1, nest, {.function = "main"}), HasSubstr("no function is named 'main'"));
}

TEST(Regions, ABackwardJumpNeedNotBeALoop) {
  EXPECT_EQ(first_region(v1, "cbz x0, 2f\n1: ret\n2: nop\nb 1b").kind, Region::Kind::whole);
}

TEST(Regions, CallsPointToExecutedMode) {
  EXPECT_THAT(refusal_of(v1, "1: nop\nbl sin\nb 1b"),
              AllOf(HasSubstr("k.s:2"), HasSubstr("'bl sin'"), HasSubstr("executed mode")));
  const Region other = first_region(v1, "1: bl sin\ncbz x0, 1b\n2: cbz x1, 2b");
  EXPECT_EQ(other.id, 2U);
  EXPECT_THAT(other.warnings, ElementsAre(HasSubstr("k.s:1: a loop is left out")));
}

TEST(Regions, DataInABodyIsReported) {
  EXPECT_THAT(first_region(v1, "nop\n.word 0xd503201f\nnop").warnings,
              ElementsAre(HasSubstr("is not timed")));
}

TEST(Regions, EveryLoopOfARandomGraphComesRound) {
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed): the test must repeat
  for (int trial = 0; trial < 300; ++trial) {
    std::string text;
    for (int n = 0; n < 12; ++n) {
      const std::string label = "L" + std::to_string(random() % 12);
      const std::string choices[] = {"nop", "cbz x0, " + label, "cbz x0, " + label, "b " + label};
      text += "L" + std::to_string(n) + ": " + choices[random() % 4] + "\n";
    }
    for (const Region& loop : find_regions(assemble(text, "k.s", v1), {.taken = {"L3", "L7"}})) {
      for (std::size_t n = 0; loop.kind == Region::Kind::loop && n < loop.body.size(); ++n) {
        const Instruction& at = loop.body[n];
        ASSERT_EQ(loop.taken[n] ? at.branch_target : at.address + 4,
                  loop.body[(n + 1) % loop.body.size()].address)
            << text;
      }
    }
  }
}

}  // namespace
}  // namespace portent::test
