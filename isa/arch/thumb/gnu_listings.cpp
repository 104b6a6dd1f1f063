// What GNU objdump and gdb print for Thumb that no assembler takes. Those of 2023 do not know MVE unless they
// are told of it, and show its instructions as the older ones that have the same bits.

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "isa/arch/names.h"
#include "isa/arch/thumb/thumb.h"

namespace portent {
namespace {

/// The position of a word among blank-separated ones.
std::optional<unsigned> position_among(llvm::StringRef word, llvm::StringRef words) {
  unsigned position = 0;
  for (const llvm::StringRef each : llvm::split(words, ' ')) {
    if (each == word) return position;
    ++position;
  }
  return std::nullopt;
}

Statement wide_instruction(std::uint32_t bits) { return {".inst.w", fmt::format("{:#x}", bits)}; }

/// "mcr 15, 0, r1, cr2, cr3, {4}" is "mcr p15, #0, r1, c2, c3, #4".
void mend_coprocessor_operands(Statement& statement) {
  const bool moves_memory = is_any(statement.mnemonic, "ldc* stc*");
  for (std::string& operand : statement.operands) {
    if (numbered(operand, "cr")) operand.erase(1, 1);
    if (!moves_memory && operand.starts_with('{')) operand = llvm::StringRef(operand).trim("{}").str();
    if (numbered(operand, "")) operand.insert(0, &operand == statement.operands.data() ? "p" : "#");
  }
}

/// vctp is shown as "bfcsel 0, TARGET, 2, COND". Its size and register are the condition, whether the third
/// operand is 4, and whether the target lies behind.
void mend_vctp(Statement& statement, std::uint64_t address) {
  const std::vector<std::string>& operands = statement.operands;
  const auto condition =
      position_among(operands.back(), "eq ne cs cc mi pl vs vc hi ls ge lt gt le al <und>");
  llvm::StringRef written = operands[1];
  written.consume_front("0x");
  std::uint64_t target = 0;
  if (!condition || written.consumeInteger(16, target)) return;
  const unsigned third = operands[operands.size() - 2] == "4" ? 1 : 0;
  statement =
      wide_instruction(0xf000'e801 | *condition << 18 | third << 17 | (target == address + 6 ? 0 : 1) << 16);
}

/// The long shifts are shown as "orrs.w" of sp or pc.
void mend_long_shift(Statement& statement) {
  const auto number = [&](std::size_t n) {
    return position_among(statement.operands[n], "r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 sl fp ip sp lr pc");
  };
  if (!number(0) || !number(1) || (number(2) != 13U && number(2) != 15U)) return;
  const auto [name, amount] =
      llvm::StringRef(statement.operands.size() > 3 ? statement.operands[3].c_str() : "lsl").split(' ');
  const unsigned kind = position_among(name, "lsl lsr asr").value_or(3);
  const auto count = static_cast<unsigned>(literal_value(amount).value_or(0) % 32);
  statement = wide_instruction(0xea50'0000 | *number(1) << 16 | count >> 2 << 12 | *number(0) << 8 |
                               (count & 3) << 6 | kind << 4 | *number(2));
}

}  // namespace

void mend_gnu_listing(Statement& statement, std::string_view comment, std::optional<std::uint64_t> address) {
  auto& [mnemonic, operands] = statement;
  const auto [bits, value] = llvm::getToken(comment);
  if (is_any(mnemonic, "ldc* stc* cdp* mcr* mrc* mrrc*")) {
    mend_coprocessor_operands(statement);
  } else if (mnemonic == "bfcsel" && operands.size() >= 4 && operands[0] == "0" && address) {
    mend_vctp(statement, *address);
  } else if (operands.size() >= 3 && is_thumb_mnemonic(mnemonic, "orrs")) {
    mend_long_shift(statement);
  } else if (operands.size() == 3 && operands[1] == "pc" && is_thumb_mnemonic(mnemonic, "add") &&
             !contains(mnemonic, ".")) {
    mnemonic.replace(0, 3, "adr");
    operands.erase(operands.begin() + 1);
  } else if (is_thumb_mnemonic(mnemonic, "vmrs vmsr")) {
    for (std::string& operand : operands) {
      if (operand == "<impl def 0xc>") operand = "vpr";
      if (operand == "<impl def 0xd>") operand = "p0";
    }
  } else if (is_any(mnemonic, "vmov*.f*") && operands.size() == 2 && bits.starts_with("0x") &&
             !value.trim().empty()) {
    // A scalar's immediate is shown as its 8-bit code, and its value only in the comment.
    operands[1] = "#" + value.trim().str();
  }
}

}  // namespace portent
