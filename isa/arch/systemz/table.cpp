#include <fmt/format.h>
#include <llvm-c/Target.h>
#include <llvm/BinaryFormat/ELF.h>

#include "isa/arch/draft.h"
#include "isa/arch/effects.h"
#include "isa/arch/names.h"
#include "isa/arch/systemz/systemz.h"

namespace portent {
namespace {

void initialise_llvm() {
  LLVMInitializeSystemZTargetInfo();
  LLVMInitializeSystemZTargetMC();
  LLVMInitializeSystemZAsmParser();
  LLVMInitializeSystemZDisassembler();
}

std::string name_of(RegisterId id) {
  if (id == flags_register) return "cc";
  if (id >= first_access_register) return fmt::format("a{}", id % 32);
  return fmt::format("{}{}", id < first_vector_register ? 'r' : 'v', id % 32);
}

std::string name_as_used(const RegisterUse& use) {
  const bool scalar = use.file == RegisterFile::vector && use.bits >= 8 && use.bits <= 64 && use.id % 32 < 16;
  return scalar ? fmt::format("f{}", use.id % 32) : name_of(use.id);
}

unsigned length_of(std::string_view bytes) {
  constexpr unsigned lengths[] = {2, 4, 4, 6};
  return bytes.size() < 2 ? 2 : lengths[static_cast<std::uint8_t>(bytes[0]) >> 6];
}

std::uint64_t resolve(std::string_view /*opcode*/, std::uint64_t immediate, std::uint64_t address) {
  return address + immediate;
}

unsigned lane_bytes(const Instruction& instruction, RegisterId /*id*/) {
  const std::string_view opcode = instruction.view.opcode;
  if (is_any(opcode, "?F*SB ?F*SBS")) return 4;
  if (is_any(opcode, "?F* VC*GB VCGDB VCLGDB")) return 8;
  const std::size_t size =
      std::string_view("BHFG").find(opcode[opcode.size() - (opcode.ends_with('S') ? 2 : 1)]);
  return size == std::string_view::npos ? 0 : 1U << size;
}

}  // namespace

const ArchitectureInfo& systemz_info() {
  static const ArchitectureInfo info{
      .name = "systemz",
      .family = "z",
      .triple = "s390x-unknown-linux-gnu",
      .elf_machine = llvm::ELF::EM_S390,
      .pointer_bytes = 8,
      .big_endian = true,
      .bare_metal = false,
      .cpu_flag = "-march",
      .plainest_cpu = "arch11",
      .fullest = {Architecture::systemz, "systemz", "z17", {}},
      .pipeliner_option = "",
      .initialise_llvm = initialise_llvm,
      .registers = {.stack_pointer = 15,
                    .result = 2,
                    .arguments = {{2, 6},
                                  {first_vector_register, first_vector_register + 6, 2},
                                  {first_vector_register + 24, first_vector_register + 31}},
                    .integers = 15,
                    .vectors = 32,
                    .units_per_vector = 1,
                    .predicates = 0,
                    .predicate_feature = "",
                    .scalable = false,
                    .lists_wrap = true,
                    .pairs_descend = true,
                    .name = name_of,
                    .name_as_used = name_as_used,
                    .other_name = name_of,
                    .aliases = {},
                    .from_llvm = systemz_register},
      .decoding = {.length = length_of,
                   .resolve = resolve,
                   .refine = refine_systemz,
                   .effects = systemz_effects,
                   .lane_bytes = lane_bytes,
                   .block_openers = "",
                   .addend_in_instruction = false,
                   .capstone = systemz_capstone},
      .sampling = {.opcodes = "*",
                   .excluded = "",
                   .needing_two = "",
                   .list_class = nullptr,
                   .needs_wide_search = false},
      .assembly = {.ignored_directives = ".machine .machinemode .ltorg",
                   .syntax = systemz_syntax,
                   .begin_marker = "",
                   .end_marker = ""},
      .benchmarks = {.reserved = {13, 14, 15},
                     .to_integer = {"", "vlgvg %r{0}, %v{1}, 0", "", "ipm %r{0}"},
                     .to_vector = "vlvgp %v{0}, %r{1}, %r{1}",
                     .into_address = {"agr %r{0}, %r{1}", "sgr %r{0}, %r{1}"}},
  };
  return info;
}

}  // namespace portent
