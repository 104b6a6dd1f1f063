#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/codegen/graph/block_graph.h"
#include "sim/codegen/modulo/problem.h"

namespace portent::modulo {

inline constexpr unsigned max_loop_instructions = 400;

/// The main copy of a loop in machine code, before register allocation.
struct MachineLoop {
  std::optional<std::string> refusal;
  llvm::MachineBasicBlock* block = nullptr;
  std::vector<llvm::MachineInstr*>
      control;  ///< the counter's phi, decrement and test: once in a kernel, last
  BlockGraph body;
  PerRegisterFile registers{};  ///< free for the body
  unsigned copies = 0;          ///< of registers, which the body needs however it is scheduled
};

/// `latch` is the block made from the main copy's end. Adds the copies that tied operands need.
MachineLoop analyse_loop(llvm::MachineBasicBlock& latch, const CoreDescription& core, IrAnalyses& analyses);

}  // namespace portent::modulo
