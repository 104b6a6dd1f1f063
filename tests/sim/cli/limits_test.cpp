#include <fmt/format.h>

#include <string>
#include <vector>

#include "tests/support/user_folder.h"

namespace portent::test {
namespace {

std::string times(std::size_t count, std::string_view text) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

/// `pattern` for each level, with {0} its number and {1} the next.
std::string levels(int count, std::string_view pattern) {
  std::string all;
  for (int level = 0; level < count; ++level) all += fmt::format(fmt::runtime(pattern), level, level + 1);
  return all;
}

class Limits : public UserFolder {
 protected:
  Limits() { write("k.c", "void f(volatile int *p) { while (*p == 0) {} }"); }

  ProcessResult capped(std::vector<std::string> arguments) const {
    Command portent = command(std::move(arguments));
#ifndef __SANITIZE_ADDRESS__  // whose shadow memory is past any cap
    portent.memory_limit = std::uint64_t{400} << 20;
#endif
    return run_process(portent);
  }

  void expect_limit(const std::string& name, const std::string& text, const std::string& message) const {
    expect_refusal(capped({"run", write(name, text), "--core", "neoverse-v1"}), message);
  }

  void expect_core_limit(const std::string& text, const std::string& message) const {
    expect_refusal(capped({"run", write("k.s", "nop"), "--core", write("core.yaml", text)}), message);
  }
};

TEST_F(Limits, InputSize) {
  expect_refusal(capped({"run", "/dev/zero", "--core", "z15"}), "limit of 256 MiB");
}

TEST_F(Limits, RepeatedAndIncludedText) {
  expect_limit("k.s", "nop\n.rept 1000000000\nnop\n.endr\n",
               "k.s:2: macros, repetitions and includes expand");
  expect_limit("k.s",
               levels(15, ".macro m{0}\n" + times(10, "m{1}\n") + ".endm\n") + ".macro m15\n.endm\nm0\n",
               "100000 expansions");
  expect_limit("k.s", ".fill 1000000000, 8, 0\n", "k.s:1: padding and fills");
}

// Under the cap, there is no room to assemble or decode them first.
TEST_F(Limits, InstructionsAndStatements) {
  expect_limit("k.s", ".if 1\n" + times(1'100'000, "add x0, x0, #1\n") + ".endif\n",
               "k.s:1000002: more than the limit of 1000000 instructions");
  expect_limit("k.s", "nop\n.rept 1100000\nnop\n.endr\n",
               "k.s:2: more than the limit of 1000000 instructions");
  expect_limit("k.s", "nop\n.p2align 23\nnop\n", "limit of 1000000 instructions");
  expect_limit("k.s", times(2'100'000, ".byte 1\n"),
               "k.s:2000001: more than the limit of 2000000 statements");
  expect_limit("k.txt", times(1'100'000, "  0:\td503201f \tnop\n"), "k.txt:1000001: more than the limit");
}

TEST_F(Limits, AssemblerExpressions) {
  expect_limit("k.s", "nop\nmov x0, #" + times(1'000'000, "(") + "1\n", "k.s:2: this crashes the assembler");
  expect_limit("k.s", levels(60, ".set a{1}, a{0} + a{0}\n") + "mov x0, #a60\n",
               "more than the limit of 1 s");
}

TEST_F(Limits, Yaml) {
  expect_limit("k.yaml", "a0: &a0 x\n" + levels(20, "a{1}: &a{1} [" + times(9, "*a{0}, ") + "]\n"),
               "once aliases are expanded");
  expect_limit("k.yaml", times(100, "["), "k.yaml:1: nested more than 32 deep");
  expect_limit("k.yaml", "[" + times(4'000'000, "1,") + "]", "limit of 500000 values");
}

TEST_F(Limits, Descriptions) {
  const std::string v1 = "extends: neoverse-v1\n";
  expect_core_limit("extends: core.yaml", "core.yaml:1: 'extends' goes round in a cycle");
  expect_core_limit(v1 + "dispatch_width: 0", "core.yaml:2: 'dispatch_width' must be");
  expect_core_limit(v1 + "rules: [{name: r, source: 'estimate: x', opcodes: '" +
                        times(5000, times(10, "{a,b}") + " ") + "'}]",
                    "core.yaml:2: more than 200000 opcode patterns");
}

TEST_F(Limits, Workloads) {
  const std::string workload = "sources: k.c\nfunction: f\nargs: [p]\nbuffers: {p: {type: i32, count: ";
  expect_limit("k.yaml", workload + "1 << 40}}", "k.yaml:4: the count of 'p'");
  expect_limit("k.yaml", workload + "1}}\ncalls: 100000\nwarm_up: 100\nlimits: {instructions: 1000}",
               "limit of 1000 instructions");
  write("k.c", "#include <unistd.h>\nvoid f(void) { pause(); }");
  expect_limit("k.yaml", "{sources: k.c, function: f, limits: {seconds: 1}}", "limit of 1 s");
}

TEST_F(Limits, Variants) {
  expect_refusal(
      capped({"compare", "k.c", "--core", "z15", "--vary", "ii=1..1000", "--vary", "unroll=1..16"}),
      "more than 4096 variants");
}

#ifndef __SANITIZE_ADDRESS__  // these run into the cap
TEST_F(Limits, AMacroArgumentThatGrows) {
  expect_limit("k.s", levels(18, ".macro m{0} a\nm{1} " + times(8, "\\a") + "\n.endm\n") + "m0 xxxxxxxx\n",
               "without end");
  expect_limit("k.s", ".macro m a\n//" + times(100'000, "\\a") + "\n.endm\nm " + times(100'000, "x") + "\n",
               "without end");
}

TEST_F(Limits, CMacros) {
  expect_limit("k.c",
               "#define A0 x += x * x;\n" + levels(12, "#define A{1}" + times(10, " A{0}") + "\n") +
                   "int f(int x) { A12 return x; }\n",
               "k.c: clang-22 ran out of memory");
}

TEST_F(Limits, BuffersThatPassOnlyTheCap) {
  expect_limit("k.yaml",
               "{sources: k.c, function: f, args: [p], buffers: {p: {type: i32, count: 100 << 20}}}",
               "out of memory");
}
#endif

}  // namespace
}  // namespace portent::test
