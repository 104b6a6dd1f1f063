// Text that LLVM's assembler refuses as it stands.

#include <gmock/gmock.h>

#include "isa/assemble/assembly.h"
#include "isa/program/code_image.h"
#include "tests/isa/tools.h"
#include "tests/support/dice.h"

namespace portent::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

std::string hex_of_code(const std::string& object, const Target& target) {
  return llvm::toHex(read_code_image(object, "k.o", target, false).code.at(0).bytes);
}

void expect_as_gnu(const Target& target, const std::string& flags, const std::string& head,
                   const std::vector<std::string>& statements) {
  const TemporaryDirectory folder;
  const auto object = folder.path() / "k.o";
  for (const std::string& statement : statements) {
    const std::string text = head + statement + "\n";
    tool_output(binutils(target, "as ") + flags, {"-o", object}, text);
    const std::string ours =
        hex_of_code(run_assembler(text, "k.s", target, {}, {.to_link = true}).object, target);
    EXPECT_THAT(hex_of_code(read_bytes(object), target), testing::StartsWith(ours)) << statement;
  }
}

TEST(GnuSpellings, AArch64GetsTheBytesOfGnuAs) {
  expect_as_gnu(v1, "-march=armv8.4-a+sve", "",
                {"fmla v0.4s, v1.4s, v2.4s[1]", "ins v0.2d[1], v1.2d[0]", "sdot v0.4s, v1.16b, v2.4b[1]",
                 "movi v0.16b, 0xffffffffffffff80", "movi v0.8b, 1, lsl 0", "fcmp s0, 0",
                 "fmov s0, 0x3f800000", "add x0, x1, x2, sxtw #2", "uxtw w0, w1", "mov ip1, ip0",
                 "ld1w {z0.s}, p0/z, [x0, 0]", "incb x0, ALL, MUL 2",

                 ".func f\nf: ret\n.endfunc", ".eqv n, 3\nmov x0, n", "nop\n.p2align 3,,\nret",
                 ".cpu ares\nret", ".float16 1.5, -2", ".byte 1\n.even\n.hword 2",
                 ".macro m r\nmul v0.8h, v1.8h, \\r\\().8h[3]\n.endm\nm v2"});
}

TEST(GnuSpellings, ThumbGetsTheBytesOfGnuAs) {
  expect_as_gnu(m55, "-march=armv8.1-m.main+mve.fp+fp.dp -mthumb", ".syntax unified\n",
                {"vpush.w {s16-s23}",
                 "vldr.w s0, [r0]",
                 "vadd.w.f32 s0, s1, s2",
                 "clz.w r0, r1",
                 "adc.w r0, r1, #1",
                 "adc.w r0, r0, r1",
                 "add.w r0, r1, #4095",
                 "mov.w r0, #1234",
                 "mov.w r0, #1",
                 "neg.w r0, r1",
                 "stmdb.w sp!, {r4, r5}",
                 "ldrsh.w r0, [r1], #2",
                 "ldr r0, =#0x12345678\nnop",
                 "vldr s0, =0x12345678",
                 "add r0, r1, r2, lsl 2",
                 "ldr r0, [r1, r2, lsl 2]",
                 "bfi r0, r1, 1, 2",
                 "cpy r0, r1",
                 "vmov s0, #1.0",
                 "vmov.f32 s0, #2",
                 "vmov.f32 s0, #0x3f800000",
                 "vmov.f32 q0, #0.0",
                 "vmov d0, d1",
                 "vmov.i32 q0, #0xffffffff",
                 "vmov.i32 q0, #4294967294",
                 "vmov.i16 q0, #0x0101",
                 "vmov.f32 q0, q1",
                 "vmov r0, q1[2]",
                 "vadd.i32 q0, q1",
                 "vmul.f32 q0, r1",
                 "vshr.s32 q0, #2",
                 "vshl.s32 q0, r1",
                 "vpst\nveort.u64 q0, q1, q2",
                 "vorr.i32 q0, q0, #1",
                 "vldrw.u32 q0, [r0, q1, uxtw 2]",
                 "fldmias r0!, {s0}",
                 "fcvtds d0, s0",
                 "ldrd r2, 1f\n1: nop",
                 "sum .qn q2\nvadd.i32 sum, sum, sum",
                 ".syntax divided\nsub r0, #1\nmov r8, r1"});
}

TEST(GnuSpellings, ZGetsTheBytesOfGnuAs) {
  expect_as_gnu(z15, "-march=z15", "",
                {"ld %v8, 0(%r2)", "adbr %v1, %v2", "wfadb %v1, %f2, %v17", "lg %r1, 8(%sp)", ".hword 0x0707",
                 "lg %r1, 0(%r1):tls_load:x"});
}

TEST(GnuSpellings, ThoseThatOnlySomeReleasesTakeMeanTheSame) {
  const auto expect_same = [](const Target& target, const std::string& spelt, const std::string& plain) {
    EXPECT_EQ(texts_of(first_region(target, spelt).body), texts_of(first_region(target, plain).body));
  };
  expect_same(v1, "ld1 {v3.4s-v3.4s}, [x0]", "ld1 {v3.4s}, [x0]");
  expect_same(z15, "risblgz %r5,%r4,31,31", "risblg %r5,%r4,31,159,0");
  expect_same(z15, "risbhgz %r5,%r4,0,31,3", "risbhg %r5,%r4,0,159,3");
  expect_same(z15, "rosbgt %r5,%r4,3,60,1", "rosbg %r5,%r4,131,60,1");
}

TEST(GnuSpellings, RelocationsAndFlagsThatLlvmLacksCanBeTimed) {
  EXPECT_EQ(first_region(v1, "adrp x0, :tlsgd:a\nadd x0, x0, :tlsgd_lo12:a").body.size(), 2U);
  EXPECT_THAT(texts_of(first_region(z15, "lg %r1, a@GOTNTPOFF(%r12)").body), ElementsAre("lg %r1, 0(%r12)"));
  EXPECT_EQ(first_region(m55, ".section .text,\"0x20000006\",%progbits\nnop").body.size(), 1U);
}

TEST(GnuSpellings, AnErrorQuotesWhatWasWritten) {
  EXPECT_THAT(refusal([] { first_region(z15, "nopr\nld %v8, 99999(%r2)"); }),
              HasSubstr("k.s:2: 'ld %v8, 99999(%r2)'"));
}

TEST(Gcc, ItsOutputWithDebugInformationGivesTheLoopsOfItsObject) {
  const TemporaryDirectory folder;
  const std::string gcc = "arm-none-eabi-gcc -mcpu=cortex-m55 -mfloat-abi=hard -O3 -g";
  const auto text = folder.path() / "k.s";
  const auto object = folder.path() / "k.o";
  tool_output(gcc, {"-S", folder.write("k.cpp", varied_source), "-o", text});
  tool_output(gcc, {"-c", text, "-o", object});
  // The two assemblers choose differently between encodings of one size.
  const auto sizes = [](const Program& program) {
    std::vector<std::size_t> all;
    for (const Region& loop : find_regions(program)) all.push_back(loop.body.size());
    return all;
  };
  EXPECT_EQ(sizes(load_program(text, m55)), sizes(load_program(object, m55)));
  EXPECT_EQ(sizes(read_object(assemble_file(text, m55), "k.o", m55)), sizes(load_program(object, m55)));
}

TEST(Fragments, MayUseWhatLiesOutside) {
  const auto texts = [](const Target& target, std::string_view text) {
    return texts_of(assemble(text, "k.s", target).instructions);
  };
  EXPECT_THAT(texts(m55, "vldr.32 s14, .L7+4\nldr r0, .L7\ncbz r0, 1f\nbne .L9\nle lr, 1b"),
              ElementsAre("vldr s14, .L7+4", "ldr r0, .L7", "cbz r0, 1f", "bne .L9", "le lr, 1b"));
  EXPECT_THAT(texts(v1, "cbz x0, 4007a0\nb.ne 0x4007a0"), ElementsAre("cbz x0, 4007a0", "b.ne 0x4007a0"));
  EXPECT_THAT(texts(m55, "moveq r0, r1\nadds r0, #1"), ElementsAre("it eq", "moveq r0, r1", "adds r0, #1"));
  EXPECT_THAT(texts(z15, "ld %f0, .L8-.L7(%r13)\nld %f1, .L9-.L7(%r13)\nbrctg %r1, 0b\n.previous"),
              ElementsAre("ld %f0, 0(%r13)", "ld %f1, 16(%r13)", "brctg %r1, 0b"));
  EXPECT_THAT(
      texts(v1, ".loc 1 7 3\ntbz w0, 0, 2f\n.cfi_restore 30\n.cfi_endproc\n.size f, .-f\n.byte (.L4-.L3)/4"),
      ElementsAre("tbz w0, #0, 2f"));
}

TEST(Fragments, ARegisterIsNoOutsideSymbol) {
  for (const char* text : {"ldr r0, r1", "from .req r1\nvldr s0, from"})
    EXPECT_THAT(refusal([&] { first_region(m55, text); }), HasSubstr("is not valid")) << text;
}

TEST(Fragments, WhatIsBuiltMustBeWhole) {
  EXPECT_THAT(refusal([] { run_assembler("nop\nvldr s0, .L1", "k.s", m55, {}, {.to_link = true}); }),
              AllOf(HasSubstr("k.s:2"), HasSubstr("can be timed")));
}

std::string for_platform(const std::string& triple, const std::string& flags) {
  return tool_output("clang-22 -O2 -x c++ - -o - --target=" + triple + " " + flags, {}, varied_source);
}

TEST(Fragments, AnyCutOfACompilersOutputAssembles) {
  Dice dice(4);
  const std::vector<std::pair<const Target*, std::string>> outputs = {
      {&v1, clang_output(v1, "-S -gline-tables-only", varied_source)},
      {&m55, clang_output(m55, "-S -gline-tables-only", varied_source)},
      {&z15, clang_output(z15, "-S -gline-tables-only", varied_source)},
      {&v1, for_platform("arm64-apple-macos13", "-S")},
      {&v1, for_platform("aarch64-pc-windows-msvc", "-S")}};
  for (const auto& [target, text] : outputs) {
    llvm::SmallVector<llvm::StringRef> lines;
    llvm::StringRef(text).split(lines, '\n');
    for (int trial = 0; trial < 60; ++trial) {
      const int first = dice.below(lines.size());
      const std::string cut =
          llvm::join(lines.begin() + first, lines.begin() + first + dice.below(lines.size() - first), "\n");
      EXPECT_EQ(refusal([&] { assemble(cut, "k.s", *target); }), "nothing was refused") << cut;
    }
  }
}

/// As Compiler Explorer shows it.
std::string filtered(const std::string& assembly) {
  std::string kept;
  for (const llvm::StringRef line : llvm::split(assembly, '\n')) {
    const llvm::StringRef word = llvm::getToken(line).first;
    if (!word.starts_with(".") || word.ends_with(":") ||
        llvm::is_contained({".byte", ".long", ".word", ".quad", ".zero"}, word))
      kept += line.str() + "\n";
  }
  return kept;
}

TEST(CompilerExplorer, DemangledAndFilteredTextGivesTheLoopsOfItsObject) {
  for (const Target& target : {v1, m55, z15}) {
    const Program object = read_object(clang_output(target, "-c", varied_source), "k.o", target);
    const std::string assembly = clang_output(target, "-S", varied_source);
    for (const std::string& text : {assembly, filtered(assembly)}) {
      for (const char* demangler : {"llvm-cxxfilt-22", "llvm-cxxfilt-22 --quote"}) {
        const Program program = assemble(tool_output(demangler, {}, text), "k.s", target);
        EXPECT_EQ(paths_of(program), paths_of(object)) << text;
        EXPECT_EQ(paths_of(program, {"pick"}), paths_of(object, {"pick"}));
        EXPECT_EQ(find_regions(program)[0].name, "dsp::scale loop 1");
      }
    }
  }
}

TEST(CompilerExplorer, NamesMayHoldAnything) {
  const Program program = assemble(
      "A::A() [base object constructor]:\n adrp x0, vtable for A+16\n ldr x1, [x0, :got_lo12:(anonymous "
      "namespace)::n]\n"
      " bl operator new(unsigned long)\n b void f<int, 3>(std::pair<int, int> const&) [clone .cold]\n"
      "A::operator<(A const&) const:  // @less\n ret\n.LC0:\n .string \"a(b)\"\n",
      "k.s", v1);
  EXPECT_THAT(texts_of(program.instructions),
              ElementsAre("adrp x0, vtable for A+16", "ldr x1, [x0]", "bl operator new(unsigned long)",
                          "b void f<int, 3>(std::pair<int, int> const&) [clone .cold]", "ret"));
  EXPECT_THAT(paths_of(program, {"A::operator<"}), ElementsAre("RET* "));
}

TEST(OtherPlatforms, TextObjectListingAndLibraryAgree) {
  const TemporaryDirectory folder;
  for (const std::string triple : {"arm64-apple-macos13", "aarch64-pc-windows-msvc", "aarch64-w64-mingw32"}) {
    SCOPED_TRACE(triple);
    const auto file = folder.write(triple + ".o", for_platform(triple, "-c -g"));
    const Program object = load_program(file, v1);
    EXPECT_EQ(find_regions(object)[0].name, "dsp::scale loop 1");
    EXPECT_EQ(find_regions(object, {"odd_sum"})[0].function, "odd_sum");
    for (const char* flags : {"-S", "-S -g"}) {
      const Program text = assemble(for_platform(triple, flags), "k.s", v1);
      EXPECT_EQ(paths_of(text), paths_of(object));
      EXPECT_EQ(paths_of(text, {"pick"}), paths_of(object, {"pick"}));
    }
    EXPECT_EQ(paths_of(assemble(tool_output("llvm-objdump-22 -dr --no-show-raw-insn", {file}), "k.txt", v1)),
              paths_of(object));
    const auto library = folder.path() / (triple + ".lib");
    tool_output("llvm-ar-22 rc", {library, file});
    EXPECT_EQ(paths_of(load_programs(library, v1).at(0)), paths_of(object));
    EXPECT_THAT(refusal([&] { load_program(file, z15); }), HasSubstr("holds aarch64 code"));
    EXPECT_THAT(refusal([&] { assemble_file(folder.write("k.s", for_platform(triple, "-S")), v1); }),
                HasSubstr("for Apple or Windows"));
  }
}

TEST(OtherPlatforms, AUniversalFileGivesItsArm64Part) {
  const TemporaryDirectory folder;
  const auto arm = folder.write("arm.o", for_platform("arm64-apple-macos13", "-c"));
  const auto intel = folder.write("intel.o", for_platform("x86_64-apple-macos13", "-c"));
  tool_output("llvm-lipo-22 -create", {intel, arm, "-output", folder.path() / "both"});
  EXPECT_EQ(paths_of(load_program(folder.path() / "both", v1)), paths_of(load_program(arm, v1)));
}

TEST(OtherPlatforms, AddendsKeepTheFieldsOfAGlobalApart) {
  for (const std::string triple : {"arm64-apple-macos13", "aarch64-pc-windows-msvc"}) {
    const std::string object = tool_output("clang-22 -O2 -c -x c - -o - --target=" + triple, {},
                                           "int g[9] = {1}; int f(void) { return g[5]; }");
    const Program program = read_object(object, "k.o", v1);
    // The data starts on a multiple of 4, and g[5] is 20 bytes into it.
    const std::int64_t start = triple.starts_with("arm64") ? 12 : 0;
    EXPECT_EQ(program.instructions[1].view.operands.back().value % 64, start + 20) << triple;
  }
}

TEST(OtherPlatforms, DamageGivesAnErrorOrAProgram) {
  Dice dice(6);
  for (const char* triple : {"arm64-apple-macos13", "aarch64-pc-windows-msvc"}) {
    const std::string object = for_platform(triple, "-c");
    int refused = 0;
    for (int trial = 0; trial < 500; ++trial) {
      std::string damaged = object;
      for (int n = 0; n < 3; ++n) damaged[dice.below(damaged.size())] = static_cast<char>(dice.below(256));
      refused +=
          refusal([&] { find_regions(read_object(damaged, "k.o", v1)); }) != "nothing was refused" ? 1 : 0;
    }
    EXPECT_GT(refused, 20);
  }
}

TEST(OtherPlatforms, ASemicolonStartsACommentOnlyInApplesText) {
  EXPECT_THAT(texts_of(first_region(v1, "LBB0_1: ; =>Loop\n fmul.4s v1, v1, v0 ; nop\n b.ne LBB0_9").body),
              ElementsAre("fmul v1.4s, v1.4s, v0.4s", "b.ne LBB0_9"));
  EXPECT_EQ(first_region(v1, "ld1.4s { v0 }, [x0] ; load").body.size(), 1U);
  EXPECT_THAT(refusal([] { first_region(v1, "nop ; wait a bit"); }),
              HasSubstr("';' does not start a comment"));
}

TEST(Explanations, NameTheCharacterAtFault) {
  for (const auto& [line, cause] : std::vector<std::pair<std::string, std::string>>{
           {"add\u00a0x0, x0, #1", "column 4 holds a no-break space (U+00A0)"},
           {"\u00a0\u00a0nop", "column 1 holds a no-break space"},
           {"add x0, x0, #\u22121", "minus sign"},
           {".ascii \u201ca\u201d", "curly"},
           {"nop\u200b", "zero-width"},
           {"add x0\uff0c x0, #1", "full-width"},
           {"add\xa0x0, x0, #1", "Latin-1's no-break space"},
           {"bad // \u00e9", "unrecognized"},
           {"```asm", "Markdown"},
           {"|f| PROC", "armasm"}}) {
    EXPECT_THAT(refusal([&] { first_region(v1, "nop // \u00a0\n" + line); }),
                AllOf(HasSubstr("k.s:2: "), HasSubstr(cause)));
  }
}

/// The instructions in each region that llvm-mca reports.
std::vector<std::size_t> sizes_by_mca(const std::string& text) {
  std::vector<std::size_t> sizes;
  const std::string report =
      tool_output("llvm-mca-22 -mtriple=aarch64 -mcpu=neoverse-v1 -iterations=1", {}, text);
  for (llvm::StringRef line : llvm::split(report, '\n')) {
    if (line.consume_front("Instructions:")) sizes.push_back(std::stoul(line.str()));
  }
  return sizes;
}

std::string marked_text(std::string_view letters) {
  const std::map<char, std::string> lines = {{'.', "nop"},
                                             {'(', "# LLVM-MCA-BEGIN"},
                                             {')', "# LLVM-MCA-END"},
                                             {'[', "# LLVM-MCA-BEGIN a"},
                                             {']', "# LLVM-MCA-END a"}};
  std::string text;
  for (const char letter : letters) text += lines.at(letter) + "\n";
  return text;
}

std::vector<std::size_t> region_sizes(const std::string& text) {
  std::vector<std::size_t> sizes;
  for (const Region& region : find_regions(assemble(text, "k.s", v1))) sizes.push_back(region.body.size());
  return sizes;
}

TEST(Markers, AreTakenAsLlvmMcaTakesThem) {
  for (const char* letters :
       {"..).", ".)..(...)", ").(..)", "().[..]", "[.].[..]", "(.)(..)(", "[.(..].)", "..[.", "[..)"})
    EXPECT_EQ(region_sizes(marked_text(letters)), sizes_by_mca(marked_text(letters))) << letters;
}

TEST(Markers, CopiesArePassedOverWithAWarning) {
  for (const char* letters : {".(.(..).", ".[...].].", "].[...]"}) {
    EXPECT_THAT(region_sizes(marked_text(letters)), ElementsAre(3)) << letters;
    EXPECT_THAT(first_region(v1, marked_text(letters)).warnings, ElementsAre(HasSubstr("compiler")));
  }
  EXPECT_EQ(first_region(v1, "1: cbz x0, 1b\n// LLVM-MCA-END typo", {.loop = 1}).body.size(), 1U);
}

TEST(Libraries, AFunctionThatTheCoreCannotRunIsLeftOutAndNamed) {
  const std::string object = run_assembler(
                                 ".globl wide, plain, probe\nwide: ptrue p0.b\n1: cbz x0, 1b\nret\n"
                                 "plain: nop\n1: cbz x1, 1b\nret\nprobe: cntb x0\nret",
                                 "k.s", v1, {})
                                 .object;
  const Program program = read_object(object, "k.o", m5);
  const std::vector<Region> loops = find_regions(program);
  ASSERT_EQ(loops.size(), 1U);
  EXPECT_EQ(loops[0].function, "plain");
  EXPECT_THAT(loops[0].warnings, ElementsAre(HasSubstr("'probe' is left out"),
                                             HasSubstr("'wide' is left out, as its 'ptrue p0.b'")));
  EXPECT_THAT(refusal([&] { find_regions(program, {"probe"}); }), HasSubstr("exynos-m5 lacks"));
}

}  // namespace
}  // namespace portent::test
