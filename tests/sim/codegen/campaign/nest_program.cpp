// One loop runs n times and the other up to 11. Stores take any of the forms that loads do, so many of these
// nests have outer iterations that depend on each other, and must be declined or fall back.

#include "tests/sim/codegen/campaign/random_program.h"

namespace portent::test {
namespace {

class NestProgram {
 public:
  explicit NestProgram(Dice& dice) : dice_(dice), floating_(dice.one_in(3)) {
    work_ = floating_ ? dice_.pick({"float", "float", "double"})
                      : dice_.pick({"uint32_t", "uint32_t", "uint64_t"});
    const std::string type =
        floating_ ? work_ : dice_.pick({"uint8_t", "int16_t", "int32_t", "uint32_t", "int64_t"});
    program_.arrays.fill({type, 12, 40});
    program_.restricted = floating_ || dice_.one_in(2);
    counter_ = dice_.pick({"int", "int", "long", "unsigned"});
  }

  TestProgram make() {
    const bool long_outer = !dice_.one_in(3);
    std::string body =
        fill("if (n == 0) return 0;\n@ outer = @, inner = @, middle = k >> 20 & 3;\n@ t = 1, u = 2;\n",
             {counter_, long_outer ? "n" : "(k & 0xfff) % 12", long_outer ? "(k & 0xfff) % 12" : "n", work_});
    body += fill(dice_.one_in(8) ? "for (@ i = outer; i-- > 0;) {\n" : "for (@ i = 0; i < outer; ++i) {\n",
                 {counter_});
    body += fill("@ s = @;\n", {work_, dice_.pick({"0", "0", "3", "b[i]", "a[i]"})});
    if (dice_.one_in(8)) body += "a[i] = 0;\n";
    if (dice_.one_in(6)) body += fill("for (@ m = 0; m < middle; ++m)\n", {counter_});
    body += inner_loop();
    if (dice_.one_in(5)) body += inner_loop();
    if (!stores_ || dice_.one_in(5))
      body += fill("a[@] @ s;\n", {dice_.pick({"i", "i", "i", "outer - 1 - i", "2 * i", "0"}),
                                   dice_.pick({"=", "=", "+="})});
    if (dice_.one_in(6))
      body += dice_.pick({"u += s;\n", "u = MAX(u, s);\n", floating_ ? "u = s;\n" : "u = u * 31 + s;\n"});
    program_.body = body + "}\nreturn (int32_t)t * 1000003u + (int32_t)u;\n";
    return program_;
  }

 private:
  std::string inner_loop() {
    std::string text =
        fill(dice_.pick({"for (@ j = 0; j < inner; ++j) {\n", "for (@ j = 0; j < inner; ++j) {\n",
                         "for (@ j = 0; j < inner; ++j) {\n", "for (@ j = 1; j < inner; j += 2) {\n",
                         "for (@ j = inner; j-- > 0;) {\n",
                         "for (@ j = 0; j < inner - (i & 1) * (inner > 0); ++j) {\n",
                         "for (@ h = i, j = 0; h < i + inner; ++h, ++j) {\n"}),
             {counter_});
    for (int count = dice_.number({1, 1, 1, 2}); count > 0; --count) {
      if (dice_.one_in(8)) text += dice_.pick({"if (j & 1) ", "if (c[j] > 0) ", "if (b[i + j] > 0) "});
      text += statement() + "\n";
    }
    return text + "}\n";
  }

  std::string statement() {
    const int kind = dice_.below(12);
    const std::string term = expression(dice_.below(3));
    if (kind < 5) return fill("s += @;", {term});
    if (kind == 5) return fill("s = MAX(s, @);", {term});
    if (kind == 6) return fill(floating_ ? "s -= @;" : "s = s * 3 ^ @;", {term});
    if (kind == 7) return fill(floating_ ? "t += @;" : dice_.pick({"t += @;", "t ^= @;"}), {leaf()});
    stores_ = true;
    return fill("a[@] @ @;", {index(), dice_.pick({"=", "+="}), term});
  }

  std::string index() {
    return dice_.pick({"i + j", "j", "j", "i", "i * inner + j", "i * inner + j", "j * outer + i",
                       "j * outer + i", "outer - 1 - i + j", "2 * i + j"}) +
           dice_.pick({"", "", "", "", "", " + 1"});
  }

  std::string leaf() {
    if (dice_.one_in(12))
      return fill(floating_ ? "(@)(int)(@ & 3)" : "(@)@", {work_, dice_.pick({"i", "j"})});
    if (dice_.one_in(16)) return fill("(@)b[(int)c[@] & 7]", {work_, index()});
    return fill("(@)@[@]", {work_, !floating_ && dice_.one_in(10) ? "a" : dice_.pick({"b", "c"}), index()});
  }

  std::string expression(int depth) {
    if (depth == 0) return leaf();
    const std::string left = expression(depth - 1);
    const std::string right = leaf();
    if (dice_.one_in(5)) return fill("MIN(@, @)", {left, right});
    return fill("(@ @ @)", {left, dice_.pick({"*", "*", "-", floating_ ? "+" : "^"}), right});
  }

  Dice& dice_;
  bool floating_;
  bool stores_ = false;
  std::string work_;
  std::string counter_;
  TestProgram program_;
};

}  // namespace

TestProgram random_nest_program(Dice& dice) { return NestProgram(dice).make(); }

}  // namespace portent::test
