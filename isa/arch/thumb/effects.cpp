#include <limits>
#include <optional>

#include "isa/arch/effects.h"
#include "isa/arch/names.h"
#include "isa/arch/thumb/thumb.h"

namespace portent {
namespace {

constexpr std::int64_t shift_left = 2;
constexpr std::int64_t minus_zero = std::numeric_limits<std::int32_t>::min();

std::optional<Sum> result_of(const Instruction& instruction, const SortedOperands& operands) {
  const std::string_view opcode = instruction.view.opcode;
  const bool subtract = contains(opcode, "SUB");
  const Term first = operands.input(0);
  const std::int64_t immediate = operands.immediate(0);
  if (operands.has_symbol && instruction.control == ControlFlow::none && opcode != "t2MOVTi16")
    return Sum{{}, {}, immediate};
  if (is_any(opcode, "tADDspi tSUBspi tADDrSPi")) return add_or_subtract(first, {}, immediate * 4, subtract);
  if (is_any(opcode, "tADDi? tSUBi? t2ADDri* t2SUBri* t2ADDspImm* t2SUBspImm* tMOVi8 t2MOVi t2MOVi16")) {
    return add_or_subtract(first, {}, immediate, subtract);
  }
  if (is_any(opcode, "tADD*r tADDrSP tSUBrr t2ADDrr t2SUBrr tMOVr tMOVSr t2MOVr")) {
    return add_or_subtract(first, operands.input(1), 0, subtract);
  }
  if (is_any(opcode, "t2ADDrs t2SUBrs") && (immediate & 7) == shift_left) {
    return add_or_subtract(first, shifted(operands.input(1), immediate >> 3), 0, subtract);
  }
  if (is_any(opcode, "tLSLri t2LSLri")) return Sum{shifted(first, immediate), {}, 0};
  if (opcode == "t2MVNi") return Sum{{}, {}, ~immediate};
  if (opcode == "t2LEUpdate") return Sum{first, {}, -1};
  return std::nullopt;
}

std::int64_t offset_of(const Instruction& instruction, const SortedOperands& operands) {
  const std::string_view opcode = instruction.view.opcode;
  const std::int64_t immediate = operands.immediate(0);
  const bool has_offset = instruction.view.operands.size() > 2 &&
                          !is_any(opcode, "t2LDA* t2STL* t2*REXB t2*REXH VL?DM* VLSTM* *_rq*");
  if (!has_offset || operands.address_count() == 2 || immediate == minus_zero) return 0;
  if (is_any(opcode, "VLDR? VSTR?")) {
    return (immediate & 255) * (opcode.back() == 'H' ? 2 : 4) * ((immediate & 256) != 0 ? -1 : 1);
  }
  const bool scaled = is_any(opcode, "tLDR*i tSTR*i t2???EX") && opcode != "tLDRpci";
  return scaled ? immediate * instruction.view.memory_bytes : immediate;
}

/// Where the access lies from the base register, and what a write-back adds to the base.
struct Offsets {
  std::int64_t access = 0;
  std::int64_t writeback = 0;
};

Offsets offsets_of(const Instruction& instruction, const SortedOperands& operands) {
  const std::string_view opcode = instruction.view.opcode;
  const std::int64_t bytes = instruction.view.memory_bytes;
  if (instruction.view.listed_registers != 0)
    return is_any(opcode, "*DB* tPUSH") ? Offsets{-bytes, -bytes} : Offsets{0, bytes};
  // vld20 to vst43: each stage of the pattern moves its share of the block.
  if (is_any(opcode, "MVE_V??2* MVE_V??4*")) return {(opcode[8] - '0') * bytes, (opcode[7] - '0') * bytes};
  const std::int64_t offset = offset_of(instruction, operands);
  return {is_any(opcode, "*_POST *_post") ? 0 : offset, offset};
}

std::uint32_t element_bytes(const Instruction& instruction) {
  const std::string_view opcode = instruction.view.opcode;
  if (is_any(opcode, "MVE_V??R*")) return arm_letter_bytes(opcode[8]);
  if (opcode.starts_with("MVE_")) return first_number(opcode.substr(9)) / 8;
  if (instruction.view.listed_registers != 0)
    return instruction.view.memory_bytes / instruction.view.listed_registers;
  return is_any(opcode, "t2??RD*") ? 4 : instruction.view.memory_bytes;
}

void add_memory_effects(Effects& effects, const Instruction& instruction, const SortedOperands& operands) {
  const std::string_view opcode = instruction.view.opcode;
  const Offsets offsets = offsets_of(instruction, operands);
  const Term base = is_any(opcode, "tPUSH tPOP") ? Term{operands.writeback} : operands.address(0);
  const Term index = shifted(operands.address(1), opcode.ends_with('s') ? operands.immediate(0) : 0);
  Sum address{base, index, offsets.access};
  if (operands.has_symbol) {
    address = {{}, {}, operands.immediate(0)};
  } else if (base.id == thumb_pc || opcode.ends_with("pci")) {
    address.first = {};
    address.constant += static_cast<std::int64_t>((instruction.address + 4) & ~std::uint64_t{3});
  }
  add_accesses(effects, instruction,
               {address, 0, false, element_bytes(instruction), operands.vector_address});
  if (operands.writeback != no_register)
    effects.assignments.push_back({operands.writeback, {base, {}, offsets.writeback}, true});
}

}  // namespace

Effects thumb_effects(const Instruction& instruction, unsigned /*vector_bits*/) {
  Effects effects;
  const SortedOperands operands(instruction);
  if (instruction.loads || instruction.stores) {
    add_memory_effects(effects, instruction, operands);
  } else if (!instruction.writes.empty() && instruction.writes[0].file == RegisterFile::integer) {
    if (const auto value = result_of(instruction, operands)) assign_result(effects, instruction, *value);
  }
  return effects;
}

}  // namespace portent
