#include <string>
#include <vector>

#include "tests/support/user_folder.h"

namespace portent::test {
namespace {

using testing::HasSubstr;

constexpr const char* two_functions = R"(#include <stdio.h>
#include <stdlib.h>
__attribute__((noinline)) unsigned long slow(unsigned long x, long n) {
  while (n--) __asm__ volatile("mul %0, %0, %0\nmul %0, %0, %0\nmul %0, %0, %0" : "+r"(x));
  return x;
}
__attribute__((noinline)) unsigned long fast(unsigned long x, long n) {
  while (n--) __asm__ volatile("mul %0, %0, %0" : "+r"(x));
  return x;
}
int main(int count, char** words) {
  long rounds = 0;
  if (scanf("%ld", &rounds) != 1) return 3;
  for (long i = 0; i < rounds; ++i) fast(slow(i, atol(words[1])), atol(words[1]));
  if (count > 2) *(volatile int*)0 = 1;
  puts("done");
})";

class Profile : public UserFolder {
 protected:
  void build(const std::string& source, std::vector<std::string> flags) const {
    Command clang = command({});
    clang.arguments = {
        "clang-22",           "-O1", "-g", "--ld-path=" + require_program("ld.lld-22", "lld-22"),
        write("p.c", source), "-o",  "p"};
    clang.arguments.insert(clang.arguments.end(), flags.begin(), flags.end());
    run_or_throw(clang);
  }

  ProcessResult profile(const std::string& core, std::vector<std::string> arguments,
                        const std::string& input = "") const {
    arguments.insert(arguments.begin(), {"profile", "p", "--core", core, "--format", "json"});
    Command portent = command(arguments);
    portent.input = input;
    return run_process(portent);
  }

  static nlohmann::json result_of(const ProcessResult& process) {
    return nlohmann::json::parse(process.output)["results"][0];
  }

  static double cycles_in(const nlohmann::json& result, const std::string& function) {
    for (const auto& entry : result["profile"]) {
      if (entry["function"] == function && entry.value("role", "").empty()) return entry["cycles"];
    }
    return 0;
  }
};

// A multiply takes 2 cycles on Neoverse V1, so an iteration of `slow` takes 6 and one of `fast` 2.
TEST_F(Profile, ADynamicProgramKeepsItsInputAndArguments) {
  build(two_functions, {"--target=aarch64-linux-gnu"});
  const ProcessResult whole = profile("neoverse-v1", {"--", "10000"}, "2");
  ASSERT_EQ(whole.status, 0) << whole.errors;
  EXPECT_THAT(whole.errors, HasSubstr("done"));
  EXPECT_NEAR(cycles_in(result_of(whole), "slow"), 120'000, 2400);
  EXPECT_NEAR(cycles_in(result_of(whole), "fast"), 40'000, 1200);

  const nlohmann::json one = result_of(profile("neoverse-v1", {"--function", "slow", "--", "10000"}, "2"));
  EXPECT_NEAR(one["cycles"], 120'000, 1200);
  EXPECT_EQ(cycles_in(one, "fast"), 0);

  const ProcessResult crash = profile("neoverse-v1", {"--", "10000", "crash"}, "2");
  expect_refusal(crash, "crashed (Segmentation fault) in main (p.c:");
  EXPECT_NEAR(cycles_in(result_of(crash), "slow"), 120'000, 2400);
}

TEST_F(Profile, ALongRunIsSampledWithinItsBound) {
  build(two_functions, {"--target=aarch64-linux-gnu", "-static"});
  const nlohmann::json result =
      result_of(profile("neoverse-v1", {"--folded", "stacks.txt", "--", "3000"}, "2500"));
  const double expected = 2500.0 * 3000 * (6 + 2);
  const double bound = result["sampling"]["error_percent"];
  EXPECT_LT(bound, 5);
  EXPECT_NEAR(result["cycles"], expected, expected * (bound + 1) / 100);
  EXPECT_NEAR(cycles_in(result, "slow") / result["cycles"].get<double>(), 0.75, 0.06);
  EXPECT_THAT(read_text(command({}).directory / "stacks.txt"), HasSubstr("main;slow "));
}

// The compare that the ex runs is longer than the ex, and must not be taken for the instruction after it.
TEST_F(Profile, ZRunsTheTargetOfAnExecuteInItsPlace) {
  build(R"(__asm__(".globl f; .type f, @function; f: lghi %r0, 1000; larl %r1, 2f\n"
                   "1: ex 0, 0(%r1); brctg %r0, 1b; br %r14; 2: clc 0(4,%r15), 8(%r15); .size f, . - f");
           void f(void); int main(void) { f(); })",
        {"--target=s390x-linux-gnu", "-static"});
  const ProcessResult result = profile("z15", {"--function", "f"});
  ASSERT_EQ(result.status, 0) << result.errors;
  EXPECT_EQ(result_of(result)["instructions"], 2 + 2 * 1000 + 1);
}

TEST_F(Profile, ASecondThreadIsAnError) {
  build(
      "#include <pthread.h>\nvoid* f(void* p) { return p; }\nint main(void) { pthread_t t; "
      "pthread_create(&t, 0, f, 0); pthread_join(t, 0); }",
      {"--target=s390x-linux-gnu", "-static"});
  const ProcessResult result = profile("z15", {});
  expect_refusal(result, "a second thread");
  EXPECT_GT(result_of(result)["instructions"], 1000);
}

// The loop is a subtraction and a taken branch.
TEST_F(Profile, FirmwareRunsFromResetAtItsOwnAddresses) {
  write("p.ld",
        "SECTIONS { .text 0x28000000 : { KEEP(*(.vectors)) *(.text*) } /DISCARD/ : { *(.ARM.exidx*) } }");
  const auto firmware = [&](const std::string& ending) {
    build(R"(void fault(void) { for (;;) {} }
      void reset(void) { __asm__ volatile("movw r0, #5000\n1: subs r0, #1\nbne 1b" ::: "r0", "cc"); )" +
              ending + R"( for (;;) {} }
      __attribute__((section(".vectors"), used)) void* const vectors[7] = {(void*)0x20010000, reset, fault, fault};)",
          {"--target=thumbv8.1m.main-none-eabihf", "-nostdlib", "-T", "p.ld", "-Wl,-e,reset"});
    return profile("cortex-m55", {});
  };
  const ProcessResult idle = firmware("");
  ASSERT_EQ(idle.status, 0) << idle.errors;
  EXPECT_NEAR(result_of(idle)["instructions"], 10'000, 10);
  // Each iteration reads CPUID, in the middle of its three instructions.
  const ProcessResult polling = firmware(
      R"(__asm__ volatile("movw r0, #1000\n2: subs r0, #1\nldr r1, [%0]\nbne 2b" :: "r"(0xe000ed00) : "r0", "r1", "cc");)");
  EXPECT_NEAR(result_of(polling)["instructions"], 13'000, 10);
  expect_refusal(firmware("*(volatile int*)0x41100000 = 1;"), "touched 0x41100000 in reset");
  expect_refusal(firmware("*(volatile int*)0x08000000 = 1;"), "touched 0x8000000 in reset");
}

}  // namespace
}  // namespace portent::test
