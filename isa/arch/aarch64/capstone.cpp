#include <llvm/ADT/StringRef.h>

#include "isa/arch/aarch64/aarch64.h"
#include "isa/arch/capstone_dialect.h"
#include "isa/arch/draft.h"

namespace portent {
namespace {

using enum FaultScope;

constexpr CapstoneFault aarch64_faults[] = {
    {"ADDS* SUBS* ANDS* MOV??i ?BFM* MRS MSR SYS* SVC APAS", direction,
     "Capstone takes an alias's first operand for a result, or for an input as well"},
    {"AES*MCrr FMOV* MOVI* MVNI* ?ABD* ?ADDLP* ?SHR* ?RSHR*", direction,
     "Capstone lists a wholly written register as read"},
    {"*HNv* *RNv* *UNv* *XTNv* FCVTNv* FCVTXNv* BICv* ORRv* SRSRA* FMOVXDHighr", kept_results,
     "Capstone misses that the result keeps part of its old value"},
    {"LD?*v* LD?i* ST?*v* ST?i* TBL* TBX*", direction, "Capstone mixes up the uses of a register list"},
    {"LD?*v* LD?i* ST?*v* ST?i* TBL* TBX*", omitted, "Capstone drops registers that follow a list"},
    {"BICv8i8 BICv16i8", omitted, "Capstone drops the last operand"},
    {"RET AUTI* PACI* XPACLRI CHKFEAT CFINV SETFFR MSRpstatesvcr*", omitted,
     "Capstone lists no register that the text does not name"},
    {"DRPS ERET*", control_flow, "Capstone does not class exception returns as branches"},
    {"CBZ? CBNZ?", flags, "Capstone 5 takes a compare-and-branch to read the flags"},
    {"PACI?1716", direction, "Capstone 5 takes the modifier for a result"},
    {"PACGA", everything, "Capstone 5 takes the result for an input, and drops the modifier"},
};

void add_capstone_register(RegisterSet& set, csh handle, unsigned reg) {
  const char* text = cs_reg_name(handle, reg);
  if (text == nullptr) return;
  std::string name = llvm::StringRef(text).upper();
  if (name[0] == 'V') name[0] = 'Q';
  const std::optional<NamedRegister> known = aarch64_register(name, 128);
  if (known && known->unit) set.set(*known->unit);
}

bool lacks_uses(const cs_insn& decoded) { return has_no_register_uses(decoded.detail->arm64, ARM64_OP_REG); }

}  // namespace

const CapstoneDialect aarch64_capstone{CS_ARCH_ARM64,  CS_MODE_ARM, add_capstone_register, nullptr, 0,
                                       aarch64_faults, lacks_uses};

}  // namespace portent
