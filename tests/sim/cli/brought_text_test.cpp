// The commands, on inputs in the forms that other tools write.

#include "tests/isa/tools.h"
#include "tests/support/user_folder.h"

namespace portent::test {
namespace {

using testing::HasSubstr;

class BroughtText : public UserFolder {
 protected:
  std::vector<std::pair<std::string, double>> cycles(const std::string& file, const Target& target) const {
    std::vector<std::pair<std::string, double>> all;
    for (const auto& loop : results({"run", file, "--core", target.name, "--iterations", "40"}))
      all.emplace_back(loop["name"], loop["cycles_per_iteration"]);
    return all;
  }

  std::string listing(const std::string& command, const std::string& object) const {
    const TemporaryDirectory folder;
    return tool_output(command, {folder.write("k.o", object)});
  }
};

TEST_F(BroughtText, AListingTakesTheCyclesOfItsObject) {
  for (const Target& target : {v1, m55, z15}) {
    const std::string object = clang_output(target, "-c -ffunction-sections -fdata-sections", varied_source);
    const auto expected = cycles(write("k.o", object), target);
    for (const std::string& command :
         {binutils(target, "objdump -d"), binutils(target, "objdump -drC --no-show-raw-insn"),
          "llvm-objdump-22 -dr --mcpu=" + target.cpu})
      EXPECT_EQ(cycles(write("k.s", listing(command, object)), target), expected) << command;
  }
}

TEST_F(BroughtText, GnuObjdumpShowsThatAnArrayIsNotAligned) {
  const std::string object = clang_output(v1, "-c", varied_source);
  EXPECT_EQ(cycles(write("k.s", listing(binutils(v1, "objdump -dr"), object)), v1),
            cycles(write("k.o", object), v1));
}

TEST_F(BroughtText, OtherCommandsTakeAListing) {
  write("slow.s", "00000400 <f>:\n 400:\tfdiv\td0, d0, d0\n 404:\tcbz\tx1, 400 <f>\n");
  write("fast.s", "00000800 <f>:\n 800:\tfadd\td0, d0, d0\n 804:\tcbz\tx1, 800 <f>\n");
  EXPECT_THAT(results({"compare", "slow.s", "fast.s", "--elements", "1", "--core", "neoverse-v1"})[0]["name"],
              HasSubstr("fast"));
  EXPECT_THAT(run({"decode", "slow.s", "--core", "neoverse-v1", "--function", "f"}).output,
              HasSubstr("FDIVDrr"));
  EXPECT_THAT(run({"diff", "fast.s", "slow.s", "--core", "neoverse-v1"}).output, HasSubstr("1 slower"));
  expect_refusal(run({"tune", "slow.s", "--core", "neoverse-v1"}), "can be timed but not rewritten");
}

TEST_F(BroughtText, TheTripleMustAgreeWithTheCore) {
  write("k.s", "add x0, x0, x0 ; doubles it\n");
  EXPECT_EQ(run({"run", "k.s", "-mtriple=arm64-apple-macos", "-mcpu=neoverse-v1"}).status, 0);
  expect_refusal(run({"run", "k.s", "-mtriple", "aarch64", "-mcpu=neoverse-v1"}), "does not start a comment");
  write("k.s", "nop\n");
  EXPECT_EQ(
      run({"run", "k.s", "-mtriple=thumbv8.1m.main-none-eabi", "-march=arm", "-mcpu=cortex-m55"}).status, 0);
  expect_refusal(run({"run", "k.s", "-mtriple=x86_64", "-mcpu=z15"}), "z15 runs systemz");
  expect_refusal(run({"run", "k.s", "-march=z15", "-mcpu=z15"}), "flags for the compiler follow --");
}

TEST_F(BroughtText, AMarkerInAnUnrolledLoopIsNoObstacle) {
  write("k.c",
        "void f(volatile int* p) {\n#pragma unroll 4\n  for (int i = 0; i < 400; i++) {\n"
        "    __asm volatile(\"# LLVM-MCA-BEGIN\");\n    p[i] = i;\n  }\n  __asm volatile(\"# "
        "LLVM-MCA-END\");\n}\n");
  EXPECT_EQ(results({"run", "k.c", "--core", "neoverse-v1", "--loop", "1"})[0]["name"], "f loop 1");
  const auto marked = results({"run", "k.c", "--core", "neoverse-v1"});
  ASSERT_EQ(marked.size(), 1U);
  EXPECT_THAT(marked[0]["warnings"][0], HasSubstr("k.c:5: this region is begun again"));
}

}  // namespace
}  // namespace portent::test
