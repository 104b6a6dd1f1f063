#include "isa/arch/syntax.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>

#include "isa/arch/aarch64/aarch64.h"
#include "isa/arch/names.h"

namespace portent {
namespace {

/// GNU as takes a whole arrangement before a lane: "v2.4s[1]". In a dot product, ".4b" and ".2h" are a lane.
void drop_lane_count(std::string& operand) {
  const std::size_t dot = operand.find('.');
  const std::size_t lane = operand.find('[');
  if (lane == std::string::npos || dot > lane || llvm::toLower(operand[0]) != 'v') return;
  if (is_any(llvm::StringRef(operand).slice(dot + 1, lane).lower(), "8b 16b 4h 8h 2s 4s 1d 2d"))
    operand.erase(dot + 1, lane - dot - 2);
}

void respell_operand(std::string& operand) {
  const llvm::StringRef text = operand;
  if (text.ends_with("]")) {
    drop_lane_count(operand);
  } else if (text.starts_with("=#")) {
    operand.erase(1, 1);
  } else if (text.equals_insensitive("ip0") || text.equals_insensitive("ip1")) {
    operand = text.ends_with("0") ? "x16" : "x17";
  } else if (text.starts_with_insensitive("mul ") && !text.contains('#')) {
    operand.insert(4, "#");
  } else if (text.starts_with("{") && text.contains('-')) {
    const auto [first, last] = text.trim("{}").split('-');
    if (first.trim() == last.trim()) operand = fmt::format("{{{}}}", first.str());
  }
}

/// GCC writes a byte as the 64 bits of its sign extension.
void respell_movi(std::vector<std::string>& operands) {
  const llvm::StringRef vector = operands[0];
  const std::optional<std::int64_t> value = literal_value(operands[1]);
  const bool wide = !vector.contains('.') || vector.ends_with_insensitive("d");
  if (value && *value < 0 && *value >= -128 && !wide) operands[1] = fmt::format("#{}", *value & 0xff);
  if (vector.ends_with_insensitive("b")) {
    if (operands.size() == 3 && literal_value(llvm::StringRef(operands[2]).substr(3)) == 0)
      operands.pop_back();
  }
}

void respell_aarch64(Statement& statement, const Respelling& context) {
  auto& [mnemonic, operands] = statement;
  for (std::string& operand : operands) respell_operand(operand);
  if (operands.size() < 2) return;
  llvm::StringRef last = operands.back();
  if (context.timed_only && last.starts_with(":tlsgd")) {
    // LLVM has only the descriptors' way to reach a thread's variables.
    operands.back().replace(1, 5, "tlsdesc");
  } else if (mnemonic == "movi") {
    respell_movi(operands);
  } else if (mnemonic == "fcmp" || mnemonic == "fcmpe") {
    if (literal_value(last) == 0) operands.back() = "#0.0";
  } else if (mnemonic == "fmov") {
    if (literal_value(last) > 0xff) respell_float(operands.back());
  } else if (mnemonic == "uxtw") {
    if (llvm::toLower(operands[0][0]) == 'w') mnemonic = "mov";
  } else if (last.consume_back("]")) {
    const auto [base, offset] = last.split(',');
    if (literal_value(offset) == 0 && is_any(mnemonic, "ld1* st1*")) operands.back() = base.str() + "]";
  } else if (operands.size() > 2 && last.substr(1).starts_with_insensitive("xt") && last.size() > 3 &&
             is_any(mnemonic, "add adds sub subs cmp cmn")) {
    // GNU as takes either name of a register that is extended.
    std::string& extended = operands[operands.size() - 2];
    const bool wide = llvm::toLower(last[3]) == 'x' && llvm::toLower(operands[0][0]) != 'w';
    if (numbered(extended, wide ? "w" : "x")) extended[0] = wide ? 'x' : 'w';
  }
}

AddressUse aarch64_address_use(const Statement& statement) {
  const auto& [mnemonic, operands] = statement;
  if (operands.empty() || operands.back().empty()) return AddressUse::none;
  if (mnemonic == "adrp") return AddressUse::page;
  if (is_any(mnemonic,
             "b bl b.* bc.* cbz cbnz tbz tbnz beq bne bcs bcc bhs blo bmi bpl bvs bvc bhi bls bge blt "
             "bgt ble"))
    return AddressUse::branch;
  const std::string& last = operands.back();
  const bool loads = operands.size() == 2 && is_any(mnemonic, "adr ldr ldrsw prfm") && last[0] != '[' &&
                     last[0] != '=' && !numbered(last, "x") && !numbered(last, "w") && last != "sp";
  return loads ? AddressUse::data : AddressUse::none;
}

void aim_aarch64(Statement& statement, std::int64_t distance) {
  statement.operands.back() = fmt::format("#{}", distance);
}

bool aarch64_awaits_relocation(std::string_view bytes) {
  const std::uint32_t word = llvm::support::endian::read32le(bytes.data());
  const bool branch = (word & 0x7fff'ffff) == 0x1400'0000;
  const bool page = (word & 0xffff'ffe0) == 0x9000'0000;
  return branch || page;
}

}  // namespace

const AssemblySyntax aarch64_syntax{
    .apple_triple = "arm64-apple-macos13",
    .windows_triple = "aarch64-pc-windows-msvc",
    .lookalike_triple = "",
    .lookalike_cpu = "",
    .instruction_alignment = 4,
    .marks_data = true,
    .pools_in_code = false,
    .branches_relax = false,
    .filler = ".inst 0",
    .respell = respell_aarch64,
    .mend_listed = [](Statement&, std::string_view, std::optional<std::uint64_t>) {},
    .address_use = aarch64_address_use,
    .stand_in = [](Statement& statement, bool) { aim_aarch64(statement, 0); },
    .aim = aim_aarch64,
    .widen = nullptr,
    .awaits_relocation = aarch64_awaits_relocation,
    .literal = nullptr,
    .missing_opener = nullptr,
};

}  // namespace portent
