#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tests/sim/codegen/campaign/guarded_run.h"
#include "tests/support/dice.h"

namespace portent::test {

/// Puts the parts in place of each @. Unlike arguments, the items of a list are evaluated in order, and so
/// throw the dice in order.
inline std::string fill(std::string_view pattern, std::initializer_list<std::string> parts) {
  std::string text;
  const std::string* next = parts.begin();
  for (const char letter : pattern) text += letter == '@' ? *next++ : std::string(1, letter);
  return text;
}

/// Statements that move `a`, `b` and `c` on by a row.
inline std::string next_row(const TestProgram& program) {
  std::string text;
  char name = 'a';
  for (const TestArray& array : program.arrays)
    text += fill("@ += @ * n + @; ", {{name++}, std::to_string(array.stride), std::to_string(array.reach)});
  return text + "\n";
}

enum class VectorSet : std::uint8_t { neon, sve, mve, z };

/// Loops and nests in plain C: strides, narrow types, conditional stores, recurrences and reductions.
TestProgram random_plain_program(Dice& dice);

/// Two or three loops, one inside another: filters, matrix products, and dependences between outer
/// iterations.
TestProgram random_nest_program(Dice& dice);

/// Sums of the four channels of pixels, which `shuffle` rewrites.
TestProgram random_pixel_program(Dice& dice);

/// A loop whose tail is masked by hand, with SVE, MVE or z intrinsics.
TestProgram random_predicated_program(Dice& dice, VectorSet set);

}  // namespace portent::test
