#include "isa/text/listing.h"

#include <gmock/gmock.h>

#include "tests/isa/tools.h"
#include "tests/support/dice.h"

namespace portent::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// One source as an object and as a program, with its text on disk for the tools that print it.
class Listings : public testing::TestWithParam<const Target*> {
 protected:
  Listings() {
    std::vector<std::string> flags = clang_target_flags(target);
    flags.insert(flags.end(), {folder.write("k.cpp", varied_source), "-o", object});
    tool_output("clang-22 -O2 -g -gdwarf-4 -c -fno-exceptions -ffunction-sections", flags);
    const auto other =
        folder.write("other.o", clang_output(target, "-c -fno-exceptions", "int other(int x) { return x; }"));
    tool_output("ld.lld-22 -e odd_sum", {object, other, "-o", program});
  }

  std::vector<std::string> commands() const {
    std::vector<std::string> all;
    for (const char* flags : {"-d", "-drSlC", "-d --no-show-raw-insn", "-drwSC --no-show-raw-insn",
                              "-d --no-addresses", "-drS --no-addresses --no-show-raw-insn",
                              "-dr --visualize-jumps=color", "-drF", "-dr --prefix-addresses"})
      all.push_back(binutils(target, "objdump ") + flags);
    for (const char* flags : {"-d", "-drSlC", "-dr --no-show-raw-insn", "-d --no-leading-addr"})
      all.push_back("llvm-objdump-22 --mcpu=" + target.cpu + " " + flags);
    return all;
  }

  void expect_same_loops(const std::string& text, const std::string& file) const {
    const Program listed = assemble(text, "k.txt", target);
    EXPECT_EQ(paths_of(listed), paths_of(load_program(file, target))) << text;
    EXPECT_THAT(listed.warnings, IsEmpty());
    for (const char* function : {"scale", "odd_sum"})
      EXPECT_EQ(paths_of(listed, {function}), paths_of(load_program(file, target), {function}));
  }

  const Target& target = *GetParam();
  TemporaryDirectory folder;
  std::string object = folder.path() / "k.o";
  std::string program = folder.path() / "k";
};

TEST_P(Listings, ObjdumpGivesTheLoopsOfItsFile) {
  for (const std::string& command : commands()) {
    for (const std::string& file : {object, program}) {
      SCOPED_TRACE(command + " " + file);
      expect_same_loops(tool_output(command, {file}), file);
    }
  }
}

TEST_P(Listings, GdbGivesTheLoopsOfItsProgram) {
  for (const std::string modifier : {"", "/r", "/s", "/m"}) {
    SCOPED_TRACE(modifier);
    std::vector<std::string> arguments{program};
    for (const char* function : {"dsp::scale", "odd_sum", "_Z4pickIisET_PKT0_i"})
      arguments.insert(arguments.end(), {"-ex", "disassemble " + modifier + " " + function});
    const Program listed = assemble(tool_output("gdb-multiarch -nx -batch", arguments), "gdb.txt", target);
    for (const char* function : {"scale", "odd_sum", "pick"})
      EXPECT_EQ(paths_of(listed, {function}), paths_of(load_program(program, target), {function}));
  }
}

TEST_P(Listings, TextAloneGivesTheSameBytesAtTheSameAddresses) {
  const Program whole = load_program(program, target);
  const std::string text = tool_output(binutils(target, "objdump -d --no-show-raw-insn"), {program});
  for (const Instruction& instruction : assemble(text, "k.txt", target).instructions) {
    ASSERT_NE(whole.at(instruction.address), nullptr) << instruction.text;
    EXPECT_EQ(instruction.bytes, whole.at(instruction.address)->bytes) << instruction.text;
  }
}

TEST_P(Listings, ACutAnywhereKeepsTheLoopsThatItHolds) {
  Dice dice(5);
  const std::vector<Region> loops = find_regions(load_program(program, target), {"scale"});
  for (const char* flags : {"-dS", "-dl --no-show-raw-insn"}) {
    const std::string text = tool_output(binutils(target, "objdump ") + flags, {program});
    const Program listed = assemble(text, "k.txt", target);
    llvm::SmallVector<llvm::StringRef> lines;
    llvm::StringRef(text).split(lines, '\n');
    for (int trial = 0; trial < 25; ++trial) {
      const Region& loop = loops[dice.below(loops.size())];
      const unsigned top = listed.at(loop.body.front().address)->location.line;
      const unsigned bottom = listed.at(loop.body.back().address)->location.line;
      const std::string cut = llvm::join(lines.begin() + dice.below(top),
                                         lines.begin() + bottom + dice.below(lines.size() - bottom), "\n");
      const auto is_it = [&](const Region& each) { return texts_of(each.body) == texts_of(loop.body); };
      EXPECT_TRUE(std::ranges::any_of(find_regions(assemble(cut, "cut.txt", target)), is_it)) << cut;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Listings, testing::Values(&v1, &m55, &z15),
                         [](const auto& each) { return std::string(to_string(each.param->architecture)); });

/// Each is this loop, which has an inner branch and sets up its count first.
void expect_the_loop(const std::string& text) {
  ASSERT_TRUE(is_listing(text)) << text;
  EXPECT_THAT(paths_of(assemble(text, "k.txt", v1)), ElementsAre("LDRWpost TBZW ADDWrs SUBSXri Bcc* "))
      << text;
}

TEST(Perf, EachOfItsViewsIsRead) {
  expect_the_loop(
      R"( Percent |	Source code & Disassembly of a.out for cycles (90 samples, percent: local period)
----------------------------------------------------------------------------------------
         : 5    0000000000400600 <odd>:
         : 6    odd():
    0.00 :   400600: mov     x1, #0x40                       // #64
         : 12   do {
   70.00 :   400604: ldr     w2, [x0], #4 // odd.c:13
    0.00 :   400608: tbz     w2, #0, 400610 <odd+0x10>
         : 14   b += x;
   10.00 :   40060c: add     w3, w3, w2
    0.00 :   400610: subs    x1, x1, #0x1
   20.00 :   400614: b.ne    400604 <odd+0x4>  // b.any
)");
  expect_the_loop(
      R"(Samples: 90  of events 'cycles, instructions', 4000 Hz, Event count (approx.): 90, [percent: local period]
odd() /tmp/a.out
Percent
                    0000000000400600 <odd>:
                      mov  x1, #0x40
                    b + c
 70.00  60.00    4:   ldr  w2, [x0], #4
                    ↓ tbz  w2, #0, 10
                    b += x;
 10.00  30.00         add  w3, w3, w2
                10:   subs x1, x1, #0x1
 20.00  10.00       ↑ b.ne 4
                    → bl   std::map<int, int>::at(int const&)
                    ← ret
)");
  expect_the_loop(R"(odd  /tmp/a.out [Percent: local period]
Percent│       mov  x1, #0x40            ▒
 70.00 │1 a4:┌─→ldr  w2, [x0], #4         ◆
       │     │↓ tbz  w2, #0, b0           ▒
    12 │     │  add  w3, w3, w2           ▒
       │1 b0:│  subs x1, x1, #0x1         ▒
 20.00 │     └──b.ne a4                   ▒
Press 'h' for help on key bindings        ▒
)");
}

TEST(Perf, CountsAndWholeAddressesAreRead) {
  expect_the_loop(R"(Period
      14000     4:   ldr  w2, [x0], #4
                   ↓ tbz  w2, #0, 10
       2900          add  w3, w3, w2
               10:   subs x1, x1, #0x1
   91000084        ↑ b.ne 4
)");
  expect_the_loop(R"( 70.00 │400604┌─→ ldr  w2, [x0], #4
       │400608│ ↓ tbz  w2, #0, 400610 <odd+0x10>
       │40060c│   add  w3, w3, w2
       │400610│   subs x1, x1, #0x1
 20.00 │400614└── b.ne 400604 <odd+0x4>  // b.any
)");
}

TEST(ListingText, MveIsFoundUnderTheNamesThatGnuObjdumpGivesIt) {
  const TemporaryDirectory folder;
  const std::string text =
      "vctp.16 r4\nvctp.32 r7\nvctp.8 lr\nvmrs r3, p0\nvmsr p0, r1\nasrl r8, r9, #8\nlsll r0, r1, r2\nuqshl "
      "r0, #3\n"
      "vpst\nvldrwt.u32 q1, [r2], #16\nvmul.f32 q1, q1, r3\nvmlava.s16 r0, q1, q2\nvmov.f32 s0, #0.5\nmul "
      "r2, r6, r8\n";
  const auto object = folder.write("k.o", assemble_file(folder.write("k.s", text), m55));
  const std::string listing = tool_output(binutils(m55, "objdump -d --no-show-raw-insn"), {object});
  EXPECT_EQ(texts_of(assemble(listing, "k.txt", m55).instructions),
            texts_of(load_program(object, m55).instructions));
}

TEST(Perf, OnZACallHasNoLinkRegister) {
  const Program program =
      assemble("  1.00   → brasl other\n  9.00  6:  aghi %r2,4\n       ↑ brctg %r3,6\n", "p", z15);
  EXPECT_THAT(texts_of(program.instructions),
              ElementsAre("brasl %r14, other", "aghi %r2, 4", "brctg %r3, 0x6"));
}

TEST(Debuggers, TheCurrentLineAndPromptsAreNoObstacle) {
  expect_the_loop(R"((gdb) x/6i $pc-4
   0x400600 <odd>:	mov	x1, #0x40                  	// #64
=> 0x400604 <odd+4>:	ldr	w2, [x0], #4
   0x400608 <odd+8>:	tbz	w2, #0, 0x400610 <odd+16>
   0x40060c <odd+12>:	add	w3, w3, w2
   0x400610 <odd+16>:	subs	x1, x1, #0x1
--Type <RET> for more, q to quit, c to continue without paging--
   0x400614 <odd+20>:	b.ne	0x400604 <odd+4>  // b.any
(gdb)
)");
  expect_the_loop(R"(a.out`odd:
    0x100003f00 <+0>:  mov    x1, #0x40 ; =64
->  0x100003f04 <+4>:  ldr    w2, [x0], #0x4
    0x100003f08 <+8>:  tbz    w2, #0x0, 0x100003f10 ; <+16>
    0x100003f0c <+12>: add    w3, w3, w2
    0x100003f10 <+16>: subs   x1, x1, #0x1
    0x100003f14 <+20>: b.ne   0x100003f04 ; <+4>
)");
}

TEST(ListingsWithoutAddresses, TargetsGiveThem) {
  const std::string body =
      " ldr w2, [x0], #4\n tbz w2, #0, 400610 <odd(int*)+0x10>\n add w3, w3, w2\n subs x1, x1, #0x1\n"
      " b.ne 400604 <odd(int*)+0x4>  // b.any\n";
  expect_the_loop("odd(int*):\n mov x1, #0x40\n" + body + " ret\n");
  expect_the_loop(body);
  EXPECT_EQ(first_region(v1, body).body[0].address, 0x400604U);
  EXPECT_THAT(first_region(v1, body + " ret\n").warnings, testing::Contains(HasSubstr("has no addresses")));
  EXPECT_THAT(first_region(v1, "<f>:\n\tb\t<f+0x10>\n\t...\n\tret\n").warnings,
              testing::Contains(HasSubstr("k.s:4: '...' hides")));
}

TEST(ListingText, AHeadingInsideAFunctionIsALabel) {
  const std::string object =
      clang_output(v1, "-c", "asm(\".globl f; f: nop; top: cbz x0, out; b on; out: ret; on: sev; b top\");");
  const TemporaryDirectory folder;
  const Region loop = first_region(v1, tool_output("llvm-objdump-22 -d", {folder.write("f.o", object)}));
  EXPECT_EQ(loop.name, "f loop 1");
  EXPECT_THAT(texts_of(loop.body), ElementsAre("cbz x0, out", "b on", "sev", "b top"));
}

TEST(ListingText, ACutInsideAnItBlockIsRead) {
  EXPECT_EQ(assemble("   a:\tmovne\tr0, r4\n   c:\tsubs\tr3, #1\n   e:\tbne.n\tc <f+0xc>\n", "k", m55)
                .instructions.size(),
            3U);
}

TEST(ListingText, WhatTheLinkerHasYetToFillInIsNoLoop) {
  for (const char* text : {"0: d503201f nop\n4: 14000000 b 0 <other>", "0:\tnop\n4:\tb\t0x4 <f+0x4>"})
    EXPECT_EQ(first_region(v1, text).kind, Region::Kind::whole) << text;
  EXPECT_EQ(first_region(v1, "0:\tnop\n4:\tb.ne\t0 <f>\n8:\tret").body.size(), 2U);
  // The relocation is for a word of the pool.
  EXPECT_EQ(first_region(m55, "0: bf00 nop\n2: e7fd b.n 0 <f>\n\t...\n\t4: R_ARM_ABS32\tx").kind,
            Region::Kind::loop);
}

TEST(ListingText, MarkersWork) {
  EXPECT_THAT(
      texts_of(first_region(
                   v1, "0: d503201f nop\n# LLVM-MCA-BEGIN\n4: d503209f sev // LLVM-MCA-END\n8: d503201f nop")
                   .body),
      ElementsAre("sev"));
}

TEST(ListingText, FaultsAreNamedAtTheirLine) {
  const auto refusal_of = [](const Target& target, const std::string& text) {
    return refusal([&] { first_region(target, "0000 <f>:\n" + text); });
  };
  const std::string loop = "  0:\tf1000421 \tsubs\tx1, x1, #0x1\n  4:\t54ffffe1 \tb.ne\t0 <f>\n";
  EXPECT_THAT(refusal_of(z15, loop), AllOf(HasSubstr("k.s:2:"), HasSubstr("is aarch64 code")));
  EXPECT_THAT(refusal_of(m55, "  0:\te2800001 \tadd\tr0, r0, #1\n"), HasSubstr("A32"));
  EXPECT_THAT(refusal_of(v1, loop + "  8:\u00a0d503201f \tnop\n"),
              AllOf(HasSubstr("k.s:4:"), HasSubstr("no-break space")));
  EXPECT_THAT(refusal_of(z15, "  0:\t<unknown>\n  6:\tbrctg\t%r1, 0x0\n"),
              AllOf(HasSubstr("k.s:2:"), HasSubstr("--mcpu=z15")));
  EXPECT_THAT(refusal_of(m5, "  0:\tptrue\tp0.b\n  4:\tcbz\tx0, 0 <f>\n"),
              AllOf(HasSubstr("k.s:2:"), HasSubstr("exynos-m5 lacks")));
  EXPECT_THAT(first_region(v1, "  0:\tf1000421 \tadds\tx1, x1, #0x1\n").warnings,
              ElementsAre(HasSubstr("k.s:1: the bytes on this line are timed")));
}

TEST(ListingText, AssemblyIsNotTakenForOne) {
  for (const char* text :
       {"1: nop\n2: nop\n3: b 1b", "2: nop\n4: b 2b", "add: add x<a>, x<b>, x<c>", "fadd d0, d0, d1",
        "/* was\n  4: d503201f nop\n*/\nnop", ".if 0\n  4: d503201f nop\n.endif", "bc 0, 0", "_f: ; @f"})
    EXPECT_FALSE(is_listing(text)) << text;
}

TEST(ListingText, DamageGivesAnErrorOrAProgram) {
  Dice dice(9);
  const TemporaryDirectory folder;
  for (const Target& target : {v1, m55, z15}) {
    const auto object = folder.write("k.o", clang_output(target, "-c", varied_source));
    for (const char* flags : {"-drC", "-d --no-show-raw-insn", "-d --no-addresses --no-show-raw-insn"}) {
      const std::string text = tool_output(binutils(target, "objdump ") + flags, {object}).substr(0, 2000);
      int read = 0;
      for (int trial = 0; trial < 40; ++trial) {
        std::string damaged = text;
        for (int n = 0; n < 8; ++n) {
          damaged.replace(dice.below(damaged.size()), dice.below(4),
                          dice.pick({"", "\n", "f", "0", ":", "<", ">", ",", "\t", "\xe2", "ffffffffffff"}));
        }
        const std::string error = refusal([&] {
          const Program program = assemble(damaged, "k.txt", target);
          ++read;
          find_regions(program);
        });
        EXPECT_THAT(error, testing::AnyOf("nothing was refused", testing::StartsWith("k.txt")));
      }
      EXPECT_GT(read, 10);
    }
  }
}

}  // namespace
}  // namespace portent::test
