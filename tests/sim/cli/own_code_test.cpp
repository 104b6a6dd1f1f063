// Code as users bring it, unlike the shipped workloads.
#include <string>
#include <vector>

#include "tests/support/user_folder.h"

namespace portent::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class OwnCode : public UserFolder {
 protected:
  nlohmann::json on_v1(const std::string& file) const {
    return results({"run", file, "--core", "neoverse-v1"});
  }
  std::string warnings(const std::string& file) const { return on_v1(file)[0]["warnings"].dump(); }
  int elements(const std::string& source, const std::string& core = "neoverse-v1") const {
    return results({"run", write("k.c", source), "--core", core, "--with", "vectorize=off", "--with",
                    "unroll=off"})[0]["loop"]["elements_per_iteration"];
  }
};

TEST_F(OwnCode, ALoopWrittenWithIntrinsicsOrUnrolledByHandCountsItsOwnStep) {
  EXPECT_EQ(elements("#include <arm_neon.h>\nvoid f(uint8_t *p, long n) { for (long i = 0; i + 16 <= n; i += "
                     "16) vst1q_u8(p + i, vcntq_u8(vld1q_u8(p + i))); }"),
            16);
  EXPECT_EQ(elements("#include <arm_sve.h>\nvoid f(float *p, int n) { for (int i = 0; i < n; i += svcntw()) "
                     "{ svbool_t m = svwhilelt_b32(i, n); svst1(m, p + i, svabs_x(m, svld1(m, p + i))); } }"),
            8);
  EXPECT_EQ(elements("#include <arm_mve.h>\nvoid f(int16_t *p, int blocks) { for (; blocks > 0; blocks--, p "
                     "+= 8) vst1q(p, vabsq(vld1q(p))); }",
                     "cortex-m55"),
            8);
  EXPECT_EQ(
      elements("void f(long *p, long n) { for (long i = 0; i < n; i += 2) { p[i] *= 7; p[i + 1] *= 7; } }"),
      2);
  EXPECT_EQ(elements("void f(long *p, long n) { for (long i = 0; i < n; i += 64) p[i] *= 7; }"), 1)
      << "a column";
  EXPECT_EQ(
      elements(
          "int f(int x, int n) { for (int i = 0; i < n; i += 2) { x ^= x * x; x ^= x * x; } return x; }"),
      2);
  EXPECT_EQ(elements("struct P { float x, y; }; void f(struct P *p, long n) { for (long i = 0; i < n; i++) "
                     "p[i].x *= p[i].y; }"),
            1);
}

TEST_F(OwnCode, VariantsAreRankedByTheLoopThatDoesTheWork) {
  const auto ranked_line = [&](const std::string& source) {
    write("k.c", "#include <arm_neon.h>\n" + source);
    return results({"compare", "k.c", "--core", "neoverse-v1", "--vary", "unroll=off,2"})[0]["loop"]["line"];
  };
  // LLVM copies the outer loop for when cols is 0.
  EXPECT_EQ(ranked_line(
                "void f(float *y, int8_t *w, float *s, int rows, int cols) {\n"
                "  for (int r = 0; r < rows; r++) { int32x4_t a = {0};\n"
                "    for (int c = 0; c < cols; c += 16) a = vdotq_s32(a, vld1q_s8(w + c), vld1q_s8(w + c));\n"
                "    y[r] = s[r] * vaddvq_s32(a); w += cols; } }"),
            4);
  EXPECT_EQ(run({"init", "k.c"}).status, 0);
  EXPECT_EQ(ranked_line("void f(float *p, long n) { long i = 0;\n"
                        "  for (; i + 4 <= n; i += 4) vst1q_f32(p + i, vabsq_f32(vld1q_f32(p + i)));\n"
                        "  for (; i < n; i++) p[i] = 1 / p[i]; }"),
            3);
  // Two passes, of which the second is dearer.
  EXPECT_EQ(
      ranked_line("void f(float *p, long n) {\n"
                  "  for (long i = 0; i + 4 <= n; i += 4) vst1q_f32(p + i, vabsq_f32(vld1q_f32(p + i)));\n"
                  "  for (long i = 0; i < n; i++) p[i] = 1 / p[i]; }"),
      4);
}

TEST_F(OwnCode, ATemplateIsFoundByItsBareName) {
  const std::string source = "template <class T> T twice(T x) { return x + x; }\ntemplate int twice(int);\n";
  EXPECT_EQ(results({"run", write("k.cpp", source), "--core", "z15", "--function", "twice"}).size(), 1);
  write("k.cpp", source + "template float twice(float);");
  expect_refusal(run({"run", "k.cpp", "--core", "z15", "--function", "twice"}), "twice<float>");
}

TEST_F(OwnCode, ARemainderHasItsSourceLoopsNumberAndUnit) {
  write("k.c",
        "void f(float *z, float *x, int n) { for (int i = 0; i < n; i++) x[i] = *z = *z * 3 + x[i]; }");
  const auto loops = results({"run", "k.c", "--core", "z15", "--loop", "1"});
  ASSERT_EQ(loops.size(), 2);
  EXPECT_EQ(loops[1]["loop"]["id"], 1);
  EXPECT_EQ(loops[1]["loop"]["role"], "remainder");

  // From an object: the main loop's counter counts structs, and the remainder's streams floats.
  write("k.c",
        "struct V { float x, y, z; };\nvoid f(struct V *restrict p, const struct V *v, long n) {\n"
        "for (long i = 0; i < n; i++) { p[i].x += v[i].x; p[i].y += v[i].y; p[i].z += v[i].z; } }");
  run_or_throw(command({"compile", "k.c", "--core", "exynos-m5", "-o", "k.o"}));
  const auto remainder = on_v1("k.o").back()["loop"];
  EXPECT_EQ(remainder["role"], "remainder");
  EXPECT_EQ(remainder["elements_per_iteration"], 1);
}

TEST_F(OwnCode, ALoopThatBecameALibraryCallIsNotPassedOffAsTimed) {
  EXPECT_THAT(warnings(write("k.c", "void f(char *p, long n) { for (long i = 0; i < n; i++) p[i] = 0; }")),
              HasSubstr("'b memset' leaves the function"));
}

TEST_F(OwnCode, OnlyWhatTheFunctionCanReachMustLink) {
  write("k.c", "void elsewhere(void); void api(void) { elsewhere(); }\nint twice(int n) { return 2 * n; }");
  write("workload.yaml", "{sources: k.c, function: twice, args: [3], returns: i32}");
  for (const char* core : {"neoverse-v1", "cortex-m55", "z15"}) {
    EXPECT_EQ(results({"run", ".", "--core", core, "--with", "unroll=2"})[0]["verified"], "passed") << core;
  }
  EXPECT_EQ(run({"trace", ".", "--core", "z15", "-o", "k.ptrace"}).status, 0);
  expect_refusal(run({"run", ".", "--core", "z15", "--function", "api"}), "nothing defines 'elsewhere'");
}

TEST_F(OwnCode, ArgumentsThatDoNotFitTheSignatureDrawAWarning) {
  write("k.c", "void f(float *p, float k, long n) { for (long i = 0; i < n; i++) p[i] *= k; }");
  const std::string workload =
      "sources: k.c\nfunction: f\nbuffers: {p: {type: f32, count: 4096}}\nwork: 4096\n";
  const std::string shifted = warnings(write("k.yaml", workload + "args: [p, 2, 4096]"));
  EXPECT_THAT(shifted, HasSubstr("f takes 2 integers or pointers and f32"));
  EXPECT_THAT(shifted, HasSubstr("too few instructions"));
  EXPECT_EQ(warnings(write("k.yaml", workload + "args: [p, {f32: 2}, 4096]")), "[]");
}

TEST_F(OwnCode, AFailedAssertionKeepsItsWords) {
  write("k.c", "#include <assert.h>\nvoid f(int n) { assert(n % 7 == 0); }");
  expect_refusal(run({"run", write("k.yaml", "{sources: k.c, function: f, args: [1]}"), "--core", "z15"}),
                 "n % 7 == 0");
}

TEST_F(OwnCode, InitReadsOverloadsRowsRangesAndEnums) {
  write("k.cpp",
        "#include <algorithm>\nnamespace d { void sort(int *begin, int *end) { std::sort(begin, end); "
        "}\nvoid sort(float *p, int n) { std::sort(p, p + n); } }");
  expect_refusal(run({"init", "k.cpp"}), "it has d::sort(int*, int*), d::sort(float*, int)\n");
  ASSERT_EQ(run({"init", "k.cpp", "--function", "d::sort(int*, int*)", "-o", "k.yaml"}).status, 0);
  EXPECT_EQ(results({"run", "k.yaml", "--core", "z15", "--param", "elements=20"}).size(), 1);
  EXPECT_THAT(run({"decode", "k.cpp", "--core", "z15", "--function", "d::sort(float*, int)"}).output,
              Not(testing::IsEmpty()));

  write("include/t.h", "enum mode { up, down };");
  write("k.c", "#include <t.h>\nvoid f(int n, float a[n][n], enum mode m) { a[n - 1][n - 1] = m; }");
  EXPECT_THAT(run({"init", "k.c", "-Iinclude"}).output,
              HasSubstr("params: {n: 64}\nbuffers:\n  a: {type: f32, count: n*n"));
  write("out/other", "");
  ASSERT_EQ(run({"init", "k.c", "-o", "out/k.yaml", "--", "-isystem", "include"}).status, 0);
  EXPECT_EQ(on_v1("out/k.yaml").size(), 1);
}

TEST_F(OwnCode, OtherToolsFilesAndFlagsAreNamedForWhatTheyAre) {
  const auto refused = [&](const std::string& file, std::vector<std::string> flags,
                           const std::string& message) {
    flags.insert(flags.begin(), {"run", file, "--core", "neoverse-v1"});
    expect_refusal(run(flags), message);
  };
  refused(write("k.a", "!<arch>\n"), {}, "holds no object");
  refused(write("k.o", "BC\xc0\xde"), {}, "-flto");
  refused(write("k.h", "int f();"), {}, "includes this one");
  refused(write("k.s", "k.o: file format elf64\n\nDisassembly of section .text:\n"), {},
          "holds no instructions");
  refused("absent.c", {}, "absent.c: there is no such file");
  write("k.c", "static void hidden(void) {}\nvoid f(void) {}");
  refused("k.c", {"--function", "hidden"}, "static");
  refused("k.c", {"-json"}, "write --format json");
  refused("k.c", {"-O2"}, "follow --");
  refused("k.c", {"--vary", "ii=2"}, "belongs to compare");
  refused("k.c", {"--", "-msve-vector-bits=512"}, "whose vectors have 256 bits");
  EXPECT_THAT(run({"compile", "k.c", "--core", "z15", "--with", "ii=3", "-o", "k.ll"}).errors,
              HasSubstr("cannot hold"));
}

}  // namespace
}  // namespace portent::test
