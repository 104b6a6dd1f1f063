#include "isa/arch/syntax.h"

#include <llvm/ADT/StringExtras.h>

#include "isa/arch/names.h"
#include "isa/arch/systemz/systemz.h"

namespace portent {
namespace {

void replace_in_operand(std::string& operand, std::string_view old, std::string_view replacement) {
  if (const std::size_t at = operand.find(old); at != std::string::npos)
    operand.replace(at, old.size(), replacement);
}

/// Newer binutils write the "zero the rest" and "test only" bits of a rotate as a letter, which LLVM knows
/// for few.
void spell_out_rotate_flag(Statement& statement) {
  const bool zeroes = is_any(statement.mnemonic, "risbhgz risblgz");
  if (statement.operands.size() < 4 || (!zeroes && !is_any(statement.mnemonic, "rnsbgt rosbgt rxsbgt")))
    return;
  statement.mnemonic.pop_back();
  std::string& position = statement.operands[zeroes ? 3 : 2];
  position = "128|(" + position + ")";
}

void respell_systemz(Statement& statement, const Respelling& context) {
  spell_out_rotate_flag(statement);
  // GCC names a floating-point register by the vector that it is part of.
  const bool scalar = statement.mnemonic[0] != 'v' && statement.mnemonic[0] != 'w';
  for (std::string& operand : statement.operands) {
    if (scalar && numbered(operand, "%v").value_or(16) < 16 && !is_any(statement.mnemonic, "ldrv lerv st?rv"))
      operand[1] = 'f';
    replace_in_operand(operand, "%sp", "%r15");
    replace_in_operand(operand, "%lit", "%r13");
    // It only lets the linker shorten the access.
    if (const std::size_t note = operand.find(":tls_load:"); note != std::string::npos) operand.resize(note);
    // LLVM cannot put the place of an entry of the offset table in a displacement.
    if (context.timed_only && contains(operand, "@GOT") && operand.ends_with(')'))
      operand.replace(0, operand.rfind('('), "0");
  }
}

void mend_listed_systemz(Statement& statement, std::string_view /*comment*/,
                         std::optional<std::uint64_t> /*address*/) {
  auto& [mnemonic, operands] = statement;
  // perf leaves out a call's link register, and GNU objdump the end of a nop's address.
  if (operands.size() == 1 && is_any(mnemonic, "bras brasl")) operands.insert(operands.begin(), "%r14");
  if (operands.size() == 1 && mnemonic == "nop" && contains(operands[0], "(") && !operands[0].ends_with(')'))
    operands[0] += ",0)";
}

AddressUse systemz_address_use(const Statement& statement) {
  const auto& [mnemonic, operands] = statement;
  if (operands.empty() || operands.back().empty() || operands.back()[0] == '%') return AddressUse::none;
  if (is_any(mnemonic, "j* bras* brc* brx* bru* crj* cgrj* cij* cgij* clrj* clgrj* clij* clgij*"))
    return AddressUse::branch;
  const bool relative = mnemonic.ends_with("rl") &&
                        is_any(mnemonic,
                               "larl lrl lgrl lgfrl llgfrl lhrl lghrl llhrl llghrl strl stgrl sthrl "
                               "crl cgrl cgfrl chrl cghrl clrl clgrl clgfrl clhrl clghrl pfdrl exrl");
  return relative ? AddressUse::data : AddressUse::none;
}

void aim_systemz(Statement& statement, std::int64_t distance) {
  statement.operands.back() = ".+" + std::to_string(distance);
}

/// The relative-long instructions, with a distance of 0.
bool systemz_awaits_relocation(std::string_view bytes) {
  if (bytes.size() != 6 || bytes.substr(2).find_first_not_of('\0') != std::string_view::npos) return false;
  const unsigned operation = bytes[1] & 0xf;
  return bytes[0] == '\xc4' || bytes[0] == '\xc6' ||
         (bytes[0] == '\xc0' && (operation == 0 || operation == 4 || operation == 5));
}

}  // namespace

const AssemblySyntax systemz_syntax{
    .apple_triple = "",
    .windows_triple = "",
    .lookalike_triple = "",
    .lookalike_cpu = "",
    .instruction_alignment = 2,
    .marks_data = false,
    .pools_in_code = false,
    .branches_relax = false,
    .filler = ".short 0",
    .respell = respell_systemz,
    .mend_listed = mend_listed_systemz,
    .address_use = systemz_address_use,
    .stand_in = [](Statement& statement, bool) { aim_systemz(statement, 0); },
    .aim = aim_systemz,
    .widen = nullptr,
    .awaits_relocation = systemz_awaits_relocation,
    .literal = nullptr,
    .missing_opener = nullptr,
};

}  // namespace portent
