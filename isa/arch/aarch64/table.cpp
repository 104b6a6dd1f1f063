#include <fmt/format.h>
#include <llvm-c/Target.h>
#include <llvm/BinaryFormat/ELF.h>

#include "isa/arch/aarch64/aarch64.h"
#include "isa/arch/draft.h"
#include "isa/arch/effects.h"
#include "isa/arch/names.h"

namespace portent {
namespace {

void initialise_llvm() {
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64AsmParser();
  LLVMInitializeAArch64Disassembler();
}

std::string name_of(RegisterId id) {
  if (id == flags_register) return "nzcv";
  if (id == first_fault_register) return "ffr";
  if (id == 31) return "sp";
  return fmt::format("{}{}", "xvp"[static_cast<std::size_t>(file_of(id))], id % 32);
}

std::string narrow_name(RegisterId id) { return fmt::format("w{}", id); }

std::string name_as_used(const RegisterUse& use) {
  if (use.file == RegisterFile::vector && use.bits >= 8)
    return fmt::format("{}{}", arm_size_letter(use.bits), use.id % 32);
  return use.id < 31 && use.bits == 32 ? narrow_name(use.id) : name_of(use.id);
}

std::uint64_t resolve(std::string_view opcode, std::uint64_t immediate, std::uint64_t address) {
  if (opcode == "ADRP") return (address & ~std::uint64_t{4095}) + (immediate * 4096);
  return address + (opcode == "ADR" ? immediate : immediate * 4);
}

unsigned lane_bytes(const Instruction& instruction, RegisterId id) {
  if (is_any(instruction.view.opcode,
             "ANDv* ORRv* EORv* BICv* ORNv* BSLv* BITv* BIFv* NOTv* EXTv* TBL* TBX*"))
    return 0;
  const std::string& text = instruction.text;
  for (const char file : {'v', 'z'}) {
    const std::size_t name = text.find(fmt::format(" {}{}.", file, id % 32));
    if (name != std::string::npos)
      return arm_letter_bytes(text[text.find_first_not_of("0123456789", text.find('.', name) + 1)]);
  }
  return 0;
}

}  // namespace

const ArchitectureInfo& aarch64_info() {
  static const ArchitectureInfo info{
      .name = "aarch64",
      .family = "AArch64",
      .triple = "aarch64-unknown-linux-gnu",
      .elf_machine = llvm::ELF::EM_AARCH64,
      .pointer_bytes = 8,
      .big_endian = false,
      .bare_metal = false,
      .cpu_flag = "-mcpu",
      .plainest_cpu = "generic",
      .fullest = {Architecture::aarch64, "aarch64", "generic", {"+all"}},
      .pipeliner_option = "aarch64-enable-pipeliner",
      .initialise_llvm = initialise_llvm,
      .registers = {.stack_pointer = 31,
                    .result = 0,
                    .arguments = {{0, 8},
                                  {first_vector_register, first_vector_register + 7},
                                  {first_predicate_register, first_predicate_register + 3}},
                    .integers = 31,
                    .vectors = 32,
                    .units_per_vector = 1,
                    .predicates = 16,
                    .predicate_feature = "sve",
                    .scalable = true,
                    .lists_wrap = false,
                    .pairs_descend = false,
                    .name = name_of,
                    .name_as_used = name_as_used,
                    .other_name = narrow_name,
                    .aliases = {{"fp", 29}, {"lr", 30}},
                    .from_llvm = aarch64_register},
      .decoding = {.length = [](std::string_view) { return 4U; },
                   .resolve = resolve,
                   .refine = refine_aarch64,
                   .effects = aarch64_effects,
                   .lane_bytes = lane_bytes,
                   .block_openers = "",
                   .addend_in_instruction = false,
                   .capstone = aarch64_capstone},
      .sampling = {.opcodes = "*",
                   .excluded = "",
                   .needing_two = "",
                   .list_class = nullptr,
                   .needs_wide_search = false},
      // The markers are "mov x1, #111" or "#222", then four bytes that would decode as fnmadd.
      .assembly = {.ignored_directives = ".gnu_attribute",
                   .syntax = aarch64_syntax,
                   .begin_marker = "\xe1\x0d\x80\xd2\xd5\x03\x20\x1f",
                   .end_marker = "\xc1\x1b\x80\xd2\xd5\x03\x20\x1f"},
      .benchmarks = {.reserved = {18, 28, 29, 30, 31},
                     .to_integer = {"", "fmov x{0}, d{1}", "cntp x{0}, p{1}, p{1}.b", "cset x{0}, eq"},
                     .to_vector = "fmov d{0}, x{1}",
                     .into_address = {"add x{0}, x{0}, x{1}", "sub x{0}, x{0}, x{1}"}},
  };
  return info;
}

}  // namespace portent
