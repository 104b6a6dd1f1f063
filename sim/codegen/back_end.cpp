#include "sim/codegen/back_end.h"

#include <llvm/Analysis/RuntimeLibcallInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/CodeGen/MachineDominators.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachineLoopInfo.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/InitializePasses.h>
#include <llvm/PassInfo.h>
#include <llvm/Target/TargetMachine.h>

#include <algorithm>
#include <set>

#include "isa/support/error.h"
#include "sim/codegen/llvm_host.h"
#include "sim/codegen/steering.h"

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

/// Arm copies a vector by OR-ing it with itself; LLVM marks neither that nor an FP move as a copy.
bool is_copy(const llvm::MachineInstr& instruction) {
  if (instruction.getMF()->getSubtarget().getInstrInfo()->isCopyInstr(instruction)) return true;
  const llvm::StringRef name = opcode_name(instruction);
  if (llvm::is_contained({"FMOVHr", "FMOVSr", "FMOVDr", "MOVPRFX_ZZ", "LDR32", "VLR32", "VLR64", "VLR"},
                         name))
    return true;
  return llvm::is_contained({"ORRv16i8", "ORRv8i8", "ORR_ZZZ", "MVE_VORR"}, name) &&
         instruction.getOperand(1).getReg() == instruction.getOperand(2).getReg();
}

void count_instructions(const llvm::MachineLoop& loop, EmittedLoop& counts) {
  std::set<unsigned> masks;
  for (const llvm::MachineBasicBlock* block : loop.blocks()) {
    for (const llvm::MachineInstr& instruction : block->instrs()) {
      if (instruction.isMetaInstruction() || instruction.isBundle()) continue;
      ++counts.instructions;
      counts.spills += spill_accesses(instruction);
      counts.copies += is_copy(instruction);
      if (opcode_name(instruction).starts_with("TBL")) masks.insert(instruction.getOperand(2).getReg());
    }
  }
  counts.mask_registers = masks.size();
}

/// Describes the tagged loops of the final code, and labels both ends of each.
class LoopCensus : public llvm::MachineFunctionPass {
 public:
  LoopCensus(const Target& target, const BackEndHooks& hooks, std::vector<TaggedLoop>& loops)
      : MachineFunctionPass(identity), target_(target), hooks_(hooks), loops_(loops) {}

  bool runOnMachineFunction(llvm::MachineFunction& function) override {
    for (const auto& inspect : hooks_.inspect) inspect(function);
    const llvm::MachineDominatorTree dominators(function);
    const llvm::MachineLoopInfo loops(const_cast<llvm::MachineDominatorTree&>(dominators));
    for (llvm::MachineBasicBlock& block : function) {
      const llvm::MachineLoop* loop = loops.getLoopFor(&block);
      if (loop == nullptr || loop->getHeader() != &block || !loop->isInnermost()) continue;
      if (const auto tag = read_tag(*loop)) loops_.push_back(describe(*loop, *tag, function));
    }
    return true;
  }

 private:
  TaggedLoop describe(const llvm::MachineLoop& loop, const LoopTag& tag,
                      llvm::MachineFunction& function) const {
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
                        .elements_per_iteration = elements_per_iteration(tag, target_),
                        .tail_predicated = tag.tail_predicated};
    count_instructions(loop, emitted);
    return {tag, emitted, end->getName().str()};
  }

  static inline char identity = 0;
  const Target& target_;
  const BackEndHooks& hooks_;
  std::vector<TaggedLoop>& loops_;
};

class InsertingPassManager : public llvm::legacy::PassManager {
 public:
  explicit InsertingPassManager(const BackEndHooks& hooks) : hooks_(hooks) {}

  void add(llvm::Pass* pass) override {
    const llvm::PassInfo* info = llvm::Pass::lookupPassInfo(pass->getPassID());
    insert_beside(info, true);
    PassManager::add(pass);
    insert_beside(info, false);
  }

 private:
  void insert_beside(const llvm::PassInfo* anchor, bool before) {
    if (anchor == nullptr) return;
    for (const auto& insertion : hooks_.insertions) {
      if (insertion.before == before && insertion.anchor == anchor->getPassArgument())
        PassManager::add(insertion.make());
    }
  }

  const BackEndHooks& hooks_;
};

MachineCode generate(llvm::Module& module, const Target& target, const BackEndHooks& hooks) {
  llvm::initializeCodeGen(*llvm::PassRegistry::getPassRegistry());
  llvm::initializeScalarOpts(*llvm::PassRegistry::getPassRegistry());
  const auto machine = make_target_machine(module, target);
  for (const auto& prepare : hooks.prepare) prepare(module, *machine);

  MachineCode code;
  llvm::SmallString<0> text;
  llvm::raw_svector_ostream stream(text);
  {
    InsertingPassManager passes(hooks);
    passes.add(new llvm::TargetLibraryInfoWrapperPass(module.getTargetTriple()));
    const llvm::TargetOptions& options = machine->Options;
    passes.add(new llvm::RuntimeLibraryInfoWrapper(module.getTargetTriple(), options.ExceptionModel,
                                                   options.FloatABIType, options.EABIVersion));
    passes.add(llvm::createTargetTransformInfoWrapperPass(machine->getTargetIRAnalysis()));
    auto* machine_module = new llvm::MachineModuleInfoWrapperPass(machine.get());
    llvm::TargetPassConfig* pipeline = machine->createPassConfig(passes);
    pipeline->setDisableVerify(true);
    passes.add(pipeline);
    passes.add(machine_module);
    for (const auto& configure : hooks.configure) configure(*pipeline);
    check(!pipeline->addISelPasses(), "the target has an instruction selector");
    pipeline->addMachinePasses();
    pipeline->setInitialized();
    passes.add(new LoopCensus(target, hooks, code.loops));
    check(!machine->addAsmPrinter(passes, stream, nullptr, llvm::CodeGenFileType::AssemblyFile,
                                  machine_module->getMMI().getContext()),
          "the target prints assembly");
    passes.add(llvm::createFreeMachineFunctionPass());
    passes.run(module);
  }
  code.assembly = text.str();
  return code;
}

}  // namespace

MachineCode run_back_end(const llvm::Module& module, const Target& target, const BackEndHooks& hooks) {
  MachineCode code;
  const ErrorTrap trap(module.getContext());
  run_guarded(module.getModuleIdentifier(), [&] {
    const ScopedOptions options(hooks.options);
    code = generate(*copy_module(module), target, hooks);
  });
  trap.rethrow(module.getModuleIdentifier());
  return code;
}

}  // namespace portent
