#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <unordered_map>

#include "isa/decode/instruction_forms.h"
#include "isa/program.h"
#include "sim/execute/link/executable.h"

namespace portent {

/// The instructions that a run reaches.
class CodeSource {
 public:
  virtual ~CodeSource() = default;

  /// The instruction at an address, with an index of its own here. Throws if it is none of the target's.
  virtual const Instruction& at(std::uint64_t address) = 0;
  virtual InstructionForms& forms() = 0;
};

/// An executable's instructions, decoded a function at a time as execution reaches them.
class CodeMap final : public CodeSource {
 public:
  explicit CodeMap(const Executable& executable) : executable_(executable), forms_(executable.target) {}

  const Instruction& at(std::uint64_t address) override;
  InstructionForms& forms() override { return forms_; }

  /// "'ldr x0, [x1]' in sum (sum.c:4)", or as much of that as is known.
  std::string describe(std::uint64_t address);

 private:
  const Program& read_around(std::uint64_t address);

  const Executable& executable_;
  std::deque<Program> functions_;
  std::unordered_map<std::uint64_t, Instruction> reached_;
  InstructionForms forms_;
};

}  // namespace portent
