#include "isa/registers.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>

#include "isa/arch/draft.h"

namespace portent {

RegisterFile file_of(RegisterId id) {
  if (id < first_vector_register || id >= first_access_register) return RegisterFile::integer;
  if (id < first_predicate_register) return RegisterFile::vector;
  return id < flags_register ? RegisterFile::predicate : RegisterFile::flags;
}

RegisterId stack_pointer(Architecture architecture) {
  constexpr RegisterId ids[] = {31, 13, 15};
  return ids[static_cast<std::size_t>(architecture)];
}

namespace {

std::string aarch64_name(RegisterId id) {
  if (id == flags_register) return "nzcv";
  if (id == first_fault_register) return "ffr";
  if (id == stack_pointer(Architecture::aarch64)) return "sp";
  return fmt::format("{}{}", "xvp"[static_cast<std::size_t>(file_of(id))], id % 32);
}

std::string thumb_name(RegisterId id) {
  switch (id) {
    case 13:
      return "sp";
    case 14:
      return "lr";
    case 15:
      return "pc";
    case first_predicate_register:
      return "vpr";
    case flags_register:
      return "apsr";
    case fp_flags_register:
      return "fpscr";
    case thumb_ge_flags:
      return "apsr.ge";
    default:
      return fmt::format("{}{}", id < first_vector_register ? 'r' : 's', id % 32);
  }
}

std::string systemz_name(RegisterId id) {
  if (id == flags_register) return "cc";
  if (id >= first_access_register) return fmt::format("a{}", id % 32);
  return fmt::format("{}{}", id < first_vector_register ? 'r' : 'v', id % 32);
}

}  // namespace

std::string register_name(Architecture architecture, RegisterId id) {
  if (architecture == Architecture::aarch64) return aarch64_name(id);
  return architecture == Architecture::thumb ? thumb_name(id) : systemz_name(id);
}

std::string register_name(Architecture architecture, const RegisterUse& use) {
  const unsigned number = use.id % 32;
  if (use.file == RegisterFile::vector && use.bits >= 8) {
    const char letter = "bhsdqz"[std::min(std::countr_zero(use.bits / 8U), 5)];
    if (architecture == Architecture::aarch64) return fmt::format("{}{}", letter, number);
    if (architecture == Architecture::thumb) return fmt::format("{}{}", letter, number * 32 / use.bits);
    if (use.bits <= 64 && number < 16) return fmt::format("f{}", number);
  }
  if (architecture == Architecture::aarch64 && use.id < 31 && use.bits == 32)
    return fmt::format("w{}", number);
  return register_name(architecture, use.id);
}

std::optional<RegisterId> find_integer_register(Architecture architecture, std::string_view name) {
  if (name.starts_with('%')) name.remove_prefix(1);
  std::string lower(name);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  const bool aarch64 = architecture == Architecture::aarch64;
  if (aarch64 && lower == "fp") return 29;
  if (aarch64 && lower == "lr") return 30;
  const RegisterId count = aarch64 ? 32 : 16;
  for (RegisterId id = 0; id < count; ++id) {
    const std::string other_name = fmt::format("{}{}", aarch64 ? 'w' : 'r', id);
    if (lower == register_name(architecture, id) || lower == other_name) return id;
  }
  return std::nullopt;
}

}  // namespace portent
