#include "sim/codegen/modulo/kernel_order.h"

#include <llvm/CodeGen/MachineFunction.h>

#include <memory>
#include <utility>
#include <vector>

#include "sim/codegen/graph/callback_passes.h"

namespace portent::modulo {

void keep_kernel_order(BackEndHooks& hooks,
                       const std::function<bool(const llvm::MachineBasicBlock&)>& is_kernel) {
  // Each kernel, and the block outside the function in which its body waits.
  using Hidden = std::vector<std::pair<llvm::MachineBasicBlock*, llvm::MachineBasicBlock*>>;
  const auto hidden = std::make_shared<Hidden>();
  const auto hide = [hidden, is_kernel](llvm::MachineFunction& function) {
    for (llvm::MachineBasicBlock& block : function) {
      if (!block.isSuccessor(&block) || !is_kernel(block)) continue;
      llvm::MachineBasicBlock* shelf = function.CreateMachineBasicBlock();
      shelf->splice(shelf->end(), &block, block.begin(), block.getFirstTerminator());
      hidden->emplace_back(&block, shelf);
    }
  };
  const auto restore = [hidden](llvm::MachineFunction& function) {
    for (const auto& [block, shelf] : std::exchange(*hidden, {})) {
      block->splice(block->begin(), shelf, shelf->begin(), shelf->end());
      function.deleteMachineBasicBlock(shelf);
    }
  };
  for (const char* pass : {"machine-scheduler", "postmisched", "post-RA-sched", "aarch64-ldst-opt"}) {
    hooks.insertions.push_back(beside_machine_pass(pass, true, hide));
    hooks.insertions.push_back(beside_machine_pass(pass, false, restore));
  }
}

unsigned count_displaced(const llvm::MachineBasicBlock& kernel) {
  unsigned displaced = 0;
  unsigned previous = 0;
  for (const llvm::MachineInstr& instruction : kernel.instrs()) {
    const unsigned number = instruction.peekDebugInstrNum();
    if (number == 0) continue;
    if (number < previous) ++displaced;
    previous = number;
  }
  return displaced;
}

}  // namespace portent::modulo
