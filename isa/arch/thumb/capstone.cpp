#include "isa/arch/capstone_dialect.h"
#include "isa/arch/draft.h"
#include "isa/arch/thumb/thumb.h"

namespace portent {
namespace {

using enum FaultScope;

constexpr CapstoneFault thumb_faults[] = {
    {"MVE_* V*_P0_* V*_VPR_* V*_FP* VSCCLRM? VLDRH VSTRH VMOVHR VMOVRH t2CS* t2AUT* t2PAC* t2SG", everything,
     "Capstone predates Armv8.1-M, and reads this as an older instruction"},
    {"*", flags, "Capstone does not track conditions, or which instructions set flags"},
    {"VLDM* VSTM* FLDM* FSTM*", vectors, "Capstone loses or reverses the uses of an FP register list"},
    {"VLDM*_UPD VSTM*_UPD", omitted, "Capstone leaves sp out of vpush and vpop"},
    {"t2MRRC t2MCRR VMSR* t2PKH* t2?SAT* t2?XT*", omitted, "Capstone drops the last register operand"},
    {"t2STMDB_UPD t2STR?T t2MRC t2MRRC", direction, "Capstone has the wrong use for an operand"},
    {"t2?MLAL* t2SMLSLD* t2UMAAL VCVT??H", kept_results, "Capstone misses that the result is also an input"},
    {"tSVC", everything, "Capstone and LLVM model the supervisor call's convention differently"},
};

void add_capstone_register(RegisterSet& set, csh /*handle*/, unsigned reg) {
  if (reg >= ARM_REG_R0 && reg <= ARM_REG_R12) set.set(reg - ARM_REG_R0);
  if (reg == ARM_REG_SP || reg == ARM_REG_LR) set.set(reg == ARM_REG_SP ? 13 : 14);
  if (reg == ARM_REG_CPSR || reg == ARM_REG_APSR || reg == ARM_REG_APSR_NZCV) set.set(flags_register);
  if (reg == ARM_REG_FPSCR_NZCV) set.set(fp_flags_register);
  for (unsigned unit = 0; unit < 32; ++unit) {
    if (reg == ARM_REG_S0 + unit || reg == ARM_REG_D0 + (unit / 2) || reg == ARM_REG_Q0 + (unit / 4))
      set.set(first_vector_register + unit);
  }
}

bool lacks_uses(const cs_insn& decoded) { return has_no_register_uses(decoded.detail->arm, ARM_OP_REG); }

}  // namespace

const CapstoneDialect thumb_capstone{CS_ARCH_ARM,
                                     static_cast<cs_mode>(CS_MODE_THUMB | CS_MODE_MCLASS | CS_MODE_V8),
                                     add_capstone_register,
                                     nullptr,
                                     ARM_REG_PC,
                                     thumb_faults,
                                     lacks_uses};

}  // namespace portent
