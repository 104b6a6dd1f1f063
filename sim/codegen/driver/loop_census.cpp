// The last machine pass: counts the instructions, spills and copies of each tagged loop, and labels its ends.
#include "sim/codegen/driver/loop_census.h"
#include "sim/codegen/arch/back_end_facts.h"

#include <llvm/CodeGen/MachineDominators.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineLoopInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/MC/MCContext.h>

#include <set>

namespace portent {
namespace {

llvm::StringRef opcode_name(const llvm::MachineInstr& instruction) {
  return instruction.getMF()->getSubtarget().getInstrInfo()->getName(instruction.getOpcode());
}

unsigned spill_accesses(const llvm::MachineInstr& instruction) {
  return llvm::count_if(instruction.memoperands(), [&](const llvm::MachineMemOperand* access) {
    const auto* slot = llvm::dyn_cast_if_present<llvm::FixedStackPseudoSourceValue>(access->getPseudoValue());
    return slot != nullptr &&
           instruction.getMF()->getFrameInfo().isSpillSlotObjectIndex(slot->getFrameIndex());
  });
}

bool is_copy(const llvm::MachineInstr& instruction, const BackEndFacts& facts) {
  const std::string_view name = opcode_name(instruction);
  return instruction.getMF()->getSubtarget().getInstrInfo()->isCopyInstr(instruction) ||
         llvm::is_contained(facts.unmarked_copies, name) ||
         (llvm::is_contained(facts.or_copies, name) &&
          instruction.getOperand(1).getReg() == instruction.getOperand(2).getReg());
}

void count_instructions(const llvm::MachineLoop& loop, const Target& target, EmittedLoop& counts) {
  std::set<unsigned> masks;
  for (const llvm::MachineBasicBlock* block : loop.blocks()) {
    for (const llvm::MachineInstr& instruction : block->instrs()) {
      if (instruction.isMetaInstruction() || instruction.isBundle()) continue;
      ++counts.instructions;
      counts.spills += spill_accesses(instruction);
      counts.copies += is_copy(instruction, back_end_facts(target.architecture));
      if (opcode_name(instruction).starts_with("TBL")) masks.insert(instruction.getOperand(2).getReg());
    }
  }
  counts.mask_registers = masks.size();
}

TaggedLoop label_and_count(const llvm::MachineLoop& loop, const LoopTag& tag, const Target& target) {
  llvm::MachineFunction& function = *loop.getHeader()->getParent();
  const auto inside = [&](const llvm::MachineBasicBlock& block) {
    return loop.contains(&block) && !block.empty();
  };
  llvm::MachineBasicBlock& first = *llvm::find_if(function, inside);
  llvm::MachineBasicBlock& last = *llvm::find_if(llvm::reverse(function), inside);
  first.setLabelMustBeEmitted();
  llvm::MCSymbol* end = function.getContext().createNamedTempSymbol("loop_end");
  last.back().setPostInstrSymbol(function, end);

  EmittedLoop emitted{.source = {tag.source, function.getName().str(), tag.line},
                      .role = tag.main ? LoopRole::main : LoopRole::remainder,
                      .label = first.getSymbol()->getName().str(),
                      .width = tag.width,
                      .unroll = tag.unroll,
                      .outer_iterations = tag.outer_iterations,
                      .elements_per_iteration = elements_per_iteration(tag, target),
                      .tail_predicated = tag.tail_predicated};
  count_instructions(loop, target, emitted);
  return {tag, emitted, end->getName().str()};
}

}  // namespace

std::vector<TaggedLoop> take_loop_census(llvm::MachineFunction& function, const Target& target) {
  llvm::MachineDominatorTree dominators(function);
  const llvm::MachineLoopInfo nest(dominators);
  std::vector<TaggedLoop> loops;
  for (const llvm::MachineBasicBlock& block : function) {
    const llvm::MachineLoop* loop = nest.getLoopFor(&block);
    if (loop == nullptr || loop->getHeader() != &block || !loop->isInnermost()) continue;
    if (const auto tag = read_tag(*loop)) loops.push_back(label_and_count(*loop, *tag, target));
  }
  return loops;
}

}  // namespace portent
