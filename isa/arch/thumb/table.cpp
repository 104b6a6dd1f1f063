#include <fmt/format.h>
#include <llvm-c/Target.h>
#include <llvm/BinaryFormat/ELF.h>

#include "isa/arch/draft.h"
#include "isa/arch/effects.h"
#include "isa/arch/names.h"
#include "isa/arch/thumb/thumb.h"

namespace portent {
namespace {

void initialise_llvm() {
  LLVMInitializeARMTargetInfo();
  LLVMInitializeARMTargetMC();
  LLVMInitializeARMAsmParser();
  LLVMInitializeARMDisassembler();
}

std::string numbered_name(RegisterId id) {
  return fmt::format("{}{}", id < first_vector_register ? 'r' : 's', id % 32);
}

std::string name_of(RegisterId id) {
  constexpr std::pair<RegisterId, const char*> names[] = {{13, "sp"},
                                                          {14, "lr"},
                                                          {thumb_pc, "pc"},
                                                          {first_predicate_register, "vpr"},
                                                          {flags_register, "apsr"},
                                                          {fp_flags_register, "fpscr"},
                                                          {ge_flags_register, "apsr.ge"}};
  for (const auto& [special, name] : names) {
    if (id == special) return name;
  }
  return numbered_name(id);
}

std::string name_as_used(const RegisterUse& use) {
  if (use.file != RegisterFile::vector || use.bits < 8) return name_of(use.id);
  return fmt::format("{}{}", arm_size_letter(use.bits), use.id % 32 * 32 / use.bits);
}

unsigned length_of(std::string_view bytes) {
  return bytes.size() >= 2 && static_cast<std::uint8_t>(bytes[1]) >= 0xe8 ? 4 : 2;
}

std::uint64_t resolve(std::string_view opcode, std::uint64_t immediate, std::uint64_t address) {
  return opcode == "tADR" ? ((address + 4) & ~std::uint64_t{3}) + (immediate * 4) : address + 4 + immediate;
}

std::string_view list_class(std::string_view opcode, bool variadic) {
  if (!variadic && !is_any(opcode, "F*MX* VL?DM* VLSTM*")) return "";
  return is_any(opcode, "V*MS*") ? "SPR" : is_any(opcode, "V* F*") ? "DPR" : "tGPR";
}

}  // namespace

const ArchitectureInfo& thumb_info() {
  static const ArchitectureInfo info{
      .name = "thumb",
      .family = "Cortex-M",
      .triple = "thumbv8.1m.main-unknown-none-eabihf",
      .elf_machine = llvm::ELF::EM_ARM,
      .pointer_bytes = 4,
      .big_endian = false,
      .bare_metal = true,
      .cpu_flag = "-mcpu",
      .plainest_cpu = "generic",
      .fullest = {Architecture::thumb, "thumb", "cortex-m85", {}},
      .pipeliner_option = "",
      .initialise_llvm = initialise_llvm,
      .registers = {.stack_pointer = 13,
                    .result = 0,
                    .arguments = {{0, 3}, {first_vector_register, first_vector_register + 15}},
                    .integers = 14,
                    .vectors = 8,
                    .units_per_vector = 4,
                    .predicates = 1,
                    .predicate_feature = "mve",
                    .scalable = false,
                    .lists_wrap = false,
                    .pairs_descend = false,
                    .name = name_of,
                    .name_as_used = name_as_used,
                    .other_name = numbered_name,
                    .aliases = {},
                    .from_llvm = thumb_register},
      .decoding = {.length = length_of,
                   .resolve = resolve,
                   .refine = refine_thumb,
                   .effects = thumb_effects,
                   // MVE's loads and stores name their own lanes.
                   .lane_bytes = [](const Instruction&, RegisterId) { return 0U; },
                   .block_openers = "t2IT MVE_VP*T*",
                   .addend_in_instruction = true,
                   .capstone = thumb_capstone},
      .sampling = {.opcodes = "t* V* MVE_* F*",
                   .excluded = "*Int_*",
                   .needing_two = "t2*rs t2MVNs t2IT MVE_VP* MVE_V?*DUPu* MVE_*L?",
                   .list_class = list_class,
                   .needs_wide_search = true},
      .assembly = {.ignored_directives = ".arch .arch_extension .object_arch .cpu .fpu",
                   .syntax = thumb_syntax,
                   .begin_marker = "",
                   .end_marker = ""},
      .benchmarks = {.reserved = {12, 13, 14, 15},
                     .to_integer = {"", "vmov r{0}, s{1}", "vmrs r{0}, p0", "adc r{0}, r{0}, #0"},
                     .to_vector = "vmov s{0}, r{1}",
                     .into_address = {"add.w r{0}, r{0}, r{1}", "sub.w r{0}, r{0}, r{1}"}},
  };
  return info;
}

}  // namespace portent
