// The Thumb statements that GNU as takes and LLVM does not. Each becomes one with the encoding that GNU as
// gives.

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCExpr.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/MC/MCSymbol.h>
#include <llvm/Support/Casting.h>

#include <algorithm>
#include <bit>

#include "isa/arch/names.h"
#include "isa/arch/syntax.h"
#include "isa/arch/thumb/thumb.h"

namespace portent {
namespace {

using llvm::StringRef;

bool is_shift(StringRef operand) {
  const StringRef name = operand.take_while(llvm::isAlpha);
  return name.size() >= 3 && is_any(name.lower(), "lsl asl lsr asr ror rrx uxtw");
}

bool names_thumb_register(StringRef operand, std::string_view file) {
  return numbered(operand.lower(), file).has_value();
}

/// "lsl 2" gains its `#`, and "uxtw #0" goes.
void respell_shift(std::string& operand) {
  const std::size_t comma = operand.ends_with(']') ? operand.rfind(',') : std::string::npos;
  const StringRef shift = StringRef(operand).substr(comma + 1).ltrim();
  if (!is_shift(shift)) return;
  const StringRef amount = shift.drop_while(llvm::isAlpha).ltrim();
  if (shift.starts_with_insensitive("uxtw") && literal_value(amount.rtrim("] ")) == 0) {
    operand = operand.substr(0, comma) + "]";
  } else if (!amount.empty() && llvm::isDigit(amount[0]) && amount.data()[-1] == ' ') {
    operand.insert(amount.data() - operand.data(), "#");
  }
}

/// Whether it is an 8-bit value shifted left, as Thumb-2's data-processing instructions hold.
bool is_shifted_byte(std::int64_t value) {
  const auto bits = static_cast<std::uint32_t>(value < 0 ? -value : value);
  return bits == 0 || bits >> std::countr_zero(bits) < 256;
}

/// GNU as takes ".w" on anything; LLVM only where it chooses between two encodings.
bool has_narrow_twin(const Statement& statement, const std::string& stem) {
  const auto is = [&](std::string_view names) { return is_thumb_mnemonic(stem, names); };
  const std::vector<std::string>& operands = statement.operands;
  const std::optional<std::int64_t> immediate =
      operands.empty() ? std::nullopt : literal_value(operands.back());
  if (is("adc adcs sbc sbcs")) return !immediate && !operands.empty() && !operands.back().starts_with('#');
  if (is("add sub mov"))
    return !immediate || *immediate < 0 || *immediate > 0xffff || is_shifted_byte(*immediate);
  if (is("ldr ldrb ldrh ldrsb ldrsh str strb strh"))
    return operands.size() == 2 && !operands[1].ends_with('!') && !contains(operands[1], "#-");
  return is(
      "adds subs movs adr and ands asr asrs b bl bic bics cmn cmp eor eors ldm ldmia ldmfd lsl lsls lsr lsrs "
      "mvn mvns nop orr orrs orn orns pop push rev rev16 revsh ror rors rsb rsbs stm stmia stmea stmdb "
      "stmfd hint sxtb sxth tst udf uxtb uxth sev wfe wfi yield");
}

void drop_needless_width(Statement& statement) {
  const std::size_t at = statement.mnemonic.find(".w");
  if (at != std::string::npos && !has_narrow_twin(statement, statement.mnemonic.substr(0, at)))
    statement.mnemonic.erase(at, 2);
}

/// "add.w r0, r1" is "add.w r0, r0, r1".
void repeat_omitted_destination(Statement& statement) {
  auto& [mnemonic, operands] = statement;
  if (operands.size() < 2 || operands.size() - (is_shift(operands.back()) ? 1 : 0) != 2) return;
  bool omitted = mnemonic.ends_with(".w") && is_any(mnemonic, "add* sub* orn* rsb*");
  if (mnemonic[0] == 'v') {
    const auto is = [&](std::string_view names) { return is_thumb_mnemonic(mnemonic, names); };
    const bool immediate = operands[1].starts_with('#') || literal_value(operands[1]);
    omitted =
        immediate
            ? is("vshl vqshl vqshlu vshr vrshr vsli vsri")
            : is("vabd vadd vand vbic veor vfma vfms vhadd vhsub vmax vmaxnm vmin vminnm vmla vmls vmul "
                 "vmulh vorn vorr vqadd vqdmulh vqrdmulh vqsub vrhadd vsub");
  }
  if (omitted) operands.insert(operands.begin(), std::string(operands[0]));
}

/// GNU as finds a narrower lane, or the inverse, that gives the same bits.
void respell_vector_constant(Statement& statement, std::int64_t value) {
  auto& [mnemonic, operands] = statement;
  unsigned bits = first_number(mnemonic);
  if (bits != 8 && bits != 16 && bits != 32) return;
  const auto mask = [&] { return (std::uint64_t{1} << bits) - 1; };
  const auto is_one_byte = [&](std::uint64_t lane) {
    return lane == 0 || lane >> (std::countr_zero(lane) & ~7) < 256 ||
           (bits == 32 && ((lane & ~0xff00ULL) == 0xff || (lane & ~0xff0000ULL) == 0xffff));
  };
  std::uint64_t lane = static_cast<std::uint64_t>(value) & mask();
  while (!is_one_byte(lane) && lane >> bits / 2 == (lane & mask() >> bits / 2)) {
    bits /= 2;
    lane &= mask();
  }
  std::string stem = mnemonic.substr(0, mnemonic.find('.'));
  if (!is_one_byte(lane) && is_one_byte(~lane & mask())) {
    stem.replace(0, 4, "vmvn");
    lane = ~lane & mask();
  } else if (!is_one_byte(lane) && bits == 32) {
    lane |= lane << 32;
    bits = 64;
  }
  mnemonic = fmt::format("{}.i{}", stem, bits);
  operands[1] = fmt::format("#{:#x}", lane);
}

void respell_vmov(Statement& statement) {
  auto& [mnemonic, operands] = statement;
  if (operands.size() < 2) return;
  const std::string stem = mnemonic.substr(0, mnemonic.find('.'));
  const std::string type = mnemonic.substr(stem.size());
  const auto both = [&](std::string_view file) {
    return operands.size() == 2 && names_thumb_register(operands[0], file) &&
           names_thumb_register(operands[1], file);
  };
  const StringRef number = StringRef(operands[1]).ltrim("#-");
  if (both("q") || (operands.size() == 4 && type == ".f32")) {
    mnemonic = stem;
  } else if (both("d") || type == ".64") {
    mnemonic = stem + ".f64";
  } else if (both("s") && type == ".32") {
    mnemonic = stem + ".f32";
  } else if (type.empty() && operands.size() == 2 &&
             (operands[0].ends_with(']') || operands[1].ends_with(']'))) {
    mnemonic += ".32";
  } else if (number.empty() || !llvm::isDigit(number[0])) {
    return;
  } else if (type.empty() || type.starts_with(".f")) {
    if (type.empty()) mnemonic += names_thumb_register(operands[0], "d") ? ".f64" : ".f32";
    respell_float(operands[1]);
    if (!operands[1].starts_with('#')) operands[1].insert(0, "#");
    if (double value = 1;
        llvm::to_float(operands[1].substr(1), value) && std::bit_cast<std::uint64_t>(value) == 0)
      statement = {stem + (type == ".f16" ? ".i16" : ".i32"), operands[0] + ", #0"};
  } else if (const auto value = literal_value(operands[1]); value && names_thumb_register(operands[0], "q")) {
    respell_vector_constant(statement, *value);
  }
}

/// LLVM has a pool for `ldr r0, =N` alone.
void load_from_pool(Statement& statement, llvm::MCStreamer& streamer) {
  const std::optional<std::int64_t> value = literal_value(statement.operands[1].substr(1));
  if (!value || !names_thumb_register(statement.operands[0], "s")) return;
  const llvm::MCExpr* entry =
      static_cast<llvm::ARMTargetStreamer*>(streamer.getTargetStreamer())
          ->addConstantPoolEntry(llvm::MCConstantExpr::create(*value, streamer.getContext()), {});
  // Text cannot name the pool's own symbol.
  statement.operands[1] = llvm::cast<llvm::MCSymbolRefExpr>(entry)->getSymbol().getName().str() + ".literal";
  llvm::MCSymbol* alias = streamer.getContext().getOrCreateSymbol(statement.operands[1]);
  if (!alias->isVariable()) streamer.emitAssignment(alias, entry);
}

void respell_vector(Statement& statement, const Respelling& context) {
  auto& [mnemonic, operands] = statement;
  const auto is = [&](std::string_view names) { return is_thumb_mnemonic(mnemonic, names); };
  const std::size_t dot = std::min(mnemonic.find('.'), mnemonic.size());
  if (operands.size() < 2 || is_any(mnemonic, "vmovlt.?8 vmovlt.s16 vmovlt.u16")) return;
  if (is("vmov")) {
    respell_vmov(statement);
  } else if (is("vand vbic veor vorr vorn vmvn")) {
    if (names_thumb_register(operands.back(), "q")) mnemonic.resize(dot);
    if (operands.size() == 3 && operands[0] == operands[1] && operands[2].starts_with('#'))
      operands.erase(operands.begin());
  } else if (is("vldr vstr")) {
    if (mnemonic.ends_with(".f16")) mnemonic.erase(dot + 1, 1);
    if (operands[1].starts_with('=')) load_from_pool(statement, context.streamer);
  } else if (is_any(mnemonic, "vldr?*.i*")) {
    mnemonic[dot + 1] = 'u';
  } else if (is_any(mnemonic, "vrint*.f32.f32")) {
    mnemonic.resize(mnemonic.size() - 4);
  }
}

/// The names from before the unified syntax that LLVM has no alias for.
void respell_old_float(std::string& mnemonic) {
  constexpr std::pair<std::string_view, std::string_view> names[] = {
      {"fabss", "vabs.f32"},   {"fabsd", "vabs.f64"},      {"fcmpes", "vcmpe.f32"},
      {"fcmped", "vcmpe.f64"}, {"fcvtds", "vcvt.f64.f32"}, {"fcvtsd", "vcvt.f32.f64"},
      {"fldmias", "vldmia"},   {"fldmiad", "vldmia"},      {"fldmfds", "vldmia"},
      {"fldmfdd", "vldmia"},   {"fldmdbs", "vldmdb"},      {"fldmdbd", "vldmdb"},
      {"fstmias", "vstmia"},   {"fstmiad", "vstmia"},      {"fstmfds", "vstmdb"},
      {"fstmfdd", "vstmdb"},   {"fstmdbs", "vstmdb"},      {"fstmdbd", "vstmdb"}};
  for (const auto& [old, unified] : names) {
    if (mnemonic == old) mnemonic = unified;
  }
}

/// In the divided syntax, arithmetic on low registers sets the flags without saying so.
void unify(Statement& statement) {
  const auto is_low = [](const std::string& operand) {
    return numbered(StringRef(operand).lower(), "r").value_or(8) < 8 || operand.starts_with('#');
  };
  if (!is_any(statement.mnemonic, "adc add and asr bic eor lsl lsr mov mul mvn neg orr ror sbc sub") ||
      !std::ranges::all_of(statement.operands, is_low))
    return;
  statement.mnemonic += 's';
}

void respell_integer(Statement& statement) {
  auto& [mnemonic, operands] = statement;
  const auto is = [&](std::string_view names) { return is_thumb_mnemonic(mnemonic, names); };
  if (mnemonic == "udf" && operands.empty()) operands.emplace_back("#0");
  if (mnemonic == "nop" && operands.size() == 1 && operands[0] == "{0}") operands.clear();
  if (operands.size() < 2) return;
  if (is("cpy")) {
    mnemonic.replace(0, 3, "mov");
  } else if (mnemonic.ends_with(".w") && is("neg negs")) {
    mnemonic.replace(0, 3, "rsb");
    operands.emplace_back("#0");
  } else if (literal_value(operands.back()) == 0 && is("lsr asr ror lsrs asrs rors")) {
    mnemonic.replace(0, 3, "mov");
    operands = {operands[0], operands[operands.size() - 2]};
  } else if (is("bfi bfc")) {
    for (std::string& operand : operands) {
      if (llvm::isDigit(operand[0])) operand.insert(0, "#");
    }
  } else if (operands.size() == 2 && is("ldrd") && !operands[1].starts_with('[')) {
    if (const auto first = numbered(operands[0], "r"))
      operands.insert(operands.begin() + 1, fmt::format("r{}", *first + 1));
  }
}

}  // namespace

void respell_gnu_thumb(Statement& statement, const Respelling& context) {
  auto& [mnemonic, operands] = statement;
  if (operands.size() == 1 && is_any(operands[0], ".qn?* .dn?*")) operands[0].replace(0, 3, ".req");
  for (std::string& operand : operands) {
    if (operand.starts_with("=#")) operand.erase(1, 1);
    respell_shift(operand);
  }
  if (context.divided) unify(statement);
  if (mnemonic[0] == 'f') respell_old_float(mnemonic);
  if (mnemonic[0] != 'v') respell_integer(statement);
  drop_needless_width(statement);
  repeat_omitted_destination(statement);
  if (mnemonic[0] == 'v') respell_vector(statement, context);
}

}  // namespace portent
