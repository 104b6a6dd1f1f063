#include "isa/arch/syntax.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>

#include "isa/arch/names.h"
#include "isa/arch/thumb/thumb.h"

namespace portent {
namespace {

constexpr std::string_view thumb_branches = "b bl blx cbz cbnz le letp wls wlstp";
constexpr std::string_view thumb_conditions = "eq ne cs hs cc lo mi pl vs vc hi ls ge lt gt le al";

AddressUse thumb_address_use(const Statement& statement) {
  const auto& [mnemonic, operands] = statement;
  if (operands.empty() || operands.back().empty()) return AddressUse::none;
  const std::string last = llvm::StringRef(operands.back()).lower();
  if (numbered(last, "r") || is_any(last, "[* =* sp lr pc ip fp sl sb")) return AddressUse::none;
  if (is_thumb_mnemonic(mnemonic, thumb_branches)) return AddressUse::branch;
  const bool indexed = operands.size() > 1 && operands[operands.size() - 2].starts_with('[');
  const bool loads = is_thumb_mnemonic(mnemonic, "adr ldr ldrb ldrh ldrsb ldrsh ldrd vldr pld pli");
  return loads && !indexed && !last.starts_with('#') ? AddressUse::data : AddressUse::none;
}

void widen_thumb(Statement& statement) {
  if (!contains(statement.mnemonic, ".")) statement.mnemonic += ".w";
}

/// LLVM gives a branch to an expression its long form, or refuses it.
void aim_thumb(Statement& statement, std::int64_t distance) {
  const bool branches = is_thumb_mnemonic(statement.mnemonic, thumb_branches);
  statement.operands.back() = branches ? "#" + std::to_string(distance - 4) : ".+" + std::to_string(distance);
}

void stand_in_thumb(Statement& statement, bool far) {
  const auto is = [&](std::string_view names) { return is_thumb_mnemonic(statement.mnemonic, names); };
  const bool branches = thumb_address_use(statement) == AddressUse::branch;
  statement.operands.back() = is("cbz cbnz wls wlstp adr") ? "#0" : branches ? "." : "[pc, #0]";
  if (far && is("b")) widen_thumb(statement);
  if (is("blx")) statement.mnemonic.erase(2, 1);
}

bool thumb_awaits_relocation(std::string_view bytes) {
  if (bytes.size() != 4) return false;
  const std::uint16_t first = llvm::support::endian::read16le(bytes.data());
  const std::uint16_t second = llvm::support::endian::read16le(bytes.data() + 2);
  const bool to_itself = first == 0xf7ff && (second == 0xfffe || second == 0xbffe);
  const bool conditional = (first & 0xfc3f) == 0xf43f && second == 0xaffe;
  const bool empty_top_half = first == 0xf2c0 && (second & 0xf0ff) == 0;
  return to_itself || conditional || empty_top_half;
}

std::optional<DataInCode> thumb_literal(const Statement& statement, std::uint64_t address) {
  const auto& [mnemonic, operands] = statement;
  llvm::StringRef place = operands.empty() ? "" : llvm::StringRef(operands.back());
  if (!place.consume_front("[pc")) return std::nullopt;
  if (is_thumb_mnemonic(mnemonic, "tbb tbh"))
    return DataInCode{address + 4, mnemonic[2] == 'b' ? 1U : 2U, true};
  if (!is_thumb_mnemonic(mnemonic, "ldr ldrd vldr")) return std::nullopt;
  const std::optional<std::int64_t> offset = place == "]" ? 0 : literal_value(place.trim(", ]"));
  if (!offset) return std::nullopt;
  const bool pair = mnemonic.starts_with("ldrd") || operands[0].starts_with('d');
  return DataInCode{((address + 4) & ~std::uint64_t{3}) + *offset, pair ? 8U : 4U};
}

std::string missing_thumb_opener(std::string_view mnemonic, std::string_view error) {
  const llvm::StringRef stem = llvm::StringRef(mnemonic).split('.').first;
  if (contains(error, "must be in IT block")) return "it " + stem.take_back(2).str();
  if (contains(error, "must be in VPT block") && stem.ends_with_insensitive("t")) return "vpst";
  return "";
}

}  // namespace

bool is_thumb_mnemonic(std::string_view mnemonic, std::string_view names) {
  const llvm::StringRef stem = llvm::StringRef(mnemonic).split('.').first;
  for (const llvm::StringRef name : llvm::split(names, ' ')) {
    if (!stem.starts_with(name)) continue;
    const llvm::StringRef suffix = stem.substr(name.size());
    if (suffix.empty() || is_any(suffix, thumb_conditions) || (stem[0] == 'v' && is_any(suffix, "t e")))
      return true;
  }
  return false;
}

const AssemblySyntax thumb_syntax{
    .apple_triple = "",
    .windows_triple = "",
    .lookalike_triple = "thumbv7a-none-eabi",
    .lookalike_cpu = "cortex-a15",
    .instruction_alignment = 2,
    .marks_data = true,
    .pools_in_code = true,
    .branches_relax = true,
    .filler = ".inst.n 0xde00",
    .respell = respell_gnu_thumb,
    .mend_listed = mend_gnu_listing,
    .address_use = thumb_address_use,
    .stand_in = stand_in_thumb,
    .aim = aim_thumb,
    .widen = widen_thumb,
    .awaits_relocation = thumb_awaits_relocation,
    .literal = thumb_literal,
    .missing_opener = missing_thumb_opener,
};

}  // namespace portent
