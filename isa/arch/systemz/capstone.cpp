#include <llvm/ADT/StringRef.h>

#include "isa/arch/capstone_dialect.h"
#include "isa/arch/draft.h"
#include "isa/arch/systemz/systemz.h"

namespace portent {
namespace {

using enum FaultScope;

constexpr CapstoneFault systemz_faults[] = {
    {"J* BR* BAS* BAL* C*JAsm* DIAG MC SVC", control_flow, "Capstone classes few of z's branches as such"},
    {"NOP* JNOP JGNOP BCRAsm", everything, "Capstone takes a branch that never branches for a real one"},
    {"BASR", direction, "Capstone lists r0, which here stands for no register"},
    {"*", register_pair, "Capstone names only the first register of a pair"},
    {"EAR", omitted, "Capstone 4 does not list access registers"},
    {"VLM* VSTM* LAM* STAM*", omitted, "Capstone names only the ends of a range of registers"},
    {"EE?TR ES?TR IE?TR RR?TR", omitted, "Capstone takes the integer operand for a floating-point register"},
    {"MVCK MVCP MVCS", omitted, "Capstone drops the register that holds the length"},
};

void add_capstone_register(RegisterSet& set, csh handle, unsigned reg) {
  if (reg >= SYSZ_REG_0 && reg <= SYSZ_REG_15) set.set(first_integer_register + reg - SYSZ_REG_0);
  // By name, as Capstone 4 has no numbers for the vector and access registers.
  const llvm::StringRef name = cs_reg_name(handle, reg);
  unsigned number = 0;
  if (name.substr(1).getAsInteger(10, number)) return;
  if (name[0] == 'f' || name[0] == 'v') set.set(first_vector_register + number);
  if (name[0] == 'a') set.set(first_access_register + number);
}

std::vector<unsigned> capstone_operands(const cs_insn& decoded) {
  std::vector<unsigned> named;
  for (const cs_sysz_op& operand : std::span(decoded.detail->sysz.operands, decoded.detail->sysz.op_count)) {
    if (operand.type == SYSZ_OP_REG) named.push_back(operand.reg);
    if (operand.type == SYSZ_OP_MEM) named.insert(named.end(), {operand.mem.base, operand.mem.index});
  }
  return named;
}

}  // namespace

const CapstoneDialect systemz_capstone{
    CS_ARCH_SYSZ, CS_MODE_BIG_ENDIAN, add_capstone_register, capstone_operands, 0, systemz_faults};

}  // namespace portent
