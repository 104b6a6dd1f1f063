#pragma once

#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/TargetParser/Triple.h>

#include <memory>

#include "isa/target.h"

namespace portent {

/// LLVM's tables for one target.
struct Machine {
  const llvm::Target* backend = nullptr;
  llvm::Triple triple;
  llvm::MCTargetOptions options;
  std::unique_ptr<const llvm::MCRegisterInfo> registers;
  std::unique_ptr<const llvm::MCAsmInfo> syntax;
  std::unique_ptr<const llvm::MCInstrInfo> instructions;
  std::unique_ptr<const llvm::MCSubtargetInfo> subtarget;
};

/// Built on first use and kept until exit. Only that architecture's part of LLVM is initialised.
/// `other_triple` chooses another platform's syntax and object format.
const Machine& machine_for(const Target& target, std::string_view other_triple = "");

}  // namespace portent
