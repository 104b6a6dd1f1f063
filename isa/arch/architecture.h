// All that decoding, assembling and loop analysis know of an architecture. Each has one table, in
// isa/arch/NAME/table.cpp, which does not compile with a field left out. sim/execute/platform has the rest.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/instruction.h"
#include "isa/target.h"

namespace portent {

struct AssemblySyntax;
struct CapstoneDialect;
struct Draft;
struct Effects;
struct NamedRegister;

/// Every `step`th register from `first` to `last`.
struct RegisterRun {
  RegisterId first = 0;
  RegisterId last = 0;
  unsigned step = 1;
};

struct RegisterInfo {
  RegisterId stack_pointer;
  RegisterId result;                   ///< the first integer register of a return value
  std::vector<RegisterRun> arguments;  ///< every register in which a caller may pass one
  unsigned integers;                   ///< that a program can allocate
  unsigned vectors;
  unsigned units_per_vector;  ///< RegisterIds: Thumb's q register is four s registers
  unsigned predicates;        ///< on a core with `predicate_feature`; 0 where vector lanes cannot be masked
  std::string_view predicate_feature;
  bool scalable;       ///< with that feature, vectors have Target::vector_bits
  bool lists_wrap;     ///< a load or store of several names the two ends of a range, which may wrap round
  bool pairs_descend;  ///< LLVM lists the odd register of a pair first
  std::string (*name)(RegisterId id);
  std::string (*name_as_used)(const RegisterUse& use);
  std::string (*other_name)(RegisterId id);  ///< of an integer register: "w3" for x3
  std::vector<std::pair<std::string_view, RegisterId>> aliases;
  std::optional<NamedRegister> (*from_llvm)(std::string_view name, unsigned vector_bits);
};

struct DecodingInfo {
  /// Of the instruction that starts with these bytes, valid or not.
  unsigned (*length)(std::string_view bytes);
  /// The address that a PC-relative immediate stands for.
  std::uint64_t (*resolve)(std::string_view opcode, std::uint64_t immediate, std::uint64_t address);
  /// Corrects and completes what LLVM's tables say of an instruction.
  void (*refine)(Draft& draft);
  Effects (*effects)(const Instruction& instruction, unsigned vector_bits);
  /// The size of the lanes in which an instruction treats a vector register; 0 if it does not say.
  unsigned (*lane_bytes)(const Instruction& instruction, RegisterId id);
  std::string_view block_openers;  ///< the opcodes that predicate the instructions after them
  bool addend_in_instruction;      ///< and not in its relocation
  const CapstoneDialect& capstone;
};

/// How sample_every_opcode() makes an instruction that LLVM's encoder accepts. Each string is for is_any().
struct SamplingInfo {
  std::string_view opcodes;  ///< LLVM's back end may serve other instruction sets too
  std::string_view excluded;
  std::string_view needing_two;  ///< those for which an immediate of 0 means nothing
  /// The register class of the list that ends an opcode's operands; empty if it has none.
  std::string_view (*list_class)(std::string_view opcode, bool variadic);
  bool needs_wide_search;  ///< some opcodes lie two bits from what the encoder gives
};

struct AssemblyInfo {
  std::string_view ignored_directives;  ///< they choose instructions, which the core decides
  const AssemblySyntax& syntax;
  std::string_view begin_marker;  ///< OSACA's, as bytes; empty if it has none
  std::string_view end_marker;
};

/// What microbenchmarks link instructions with. In the patterns, {0} is written and {1} is read.
struct BenchmarkInfo {
  std::vector<RegisterId> reserved;  ///< the runner's counter, stack and link registers
  std::array<std::string_view, register_file_count> to_integer;
  std::string_view to_vector;
  std::array<std::string_view, 2> into_address;  ///< makes {0} depend on {1} and leaves its value
};

struct ArchitectureInfo {
  std::string_view name;    ///< in descriptions and workloads
  std::string_view family;  ///< in prose
  std::string_view triple;
  unsigned elf_machine;
  unsigned pointer_bytes;
  bool big_endian;
  bool bare_metal;                    ///< its programs run with no operating system
  std::string_view cpu_flag;          ///< clang's and GCC's
  std::string_view plainest_cpu;      ///< that Portent's harness runs on
  Target fullest;                     ///< with every extension, to name what a real core lacks
  std::string_view pipeliner_option;  ///< that turns LLVM's own software pipeliner on; empty if it needs none
  void (*initialise_llvm)();
  RegisterInfo registers;
  DecodingInfo decoding;
  SamplingInfo sampling;
  AssemblyInfo assembly;
  BenchmarkInfo benchmarks;
};

const ArchitectureInfo& info_of(Architecture architecture);
inline const ArchitectureInfo& info_of(const Target& target) { return info_of(target.architecture); }

std::span<const Architecture> all_architectures();

/// By LLVM's name for it: "sve2", "mve".
bool has_feature(const Target& target, std::string_view llvm_name);

const ArchitectureInfo& aarch64_info();
const ArchitectureInfo& thumb_info();
const ArchitectureInfo& systemz_info();

}  // namespace portent
