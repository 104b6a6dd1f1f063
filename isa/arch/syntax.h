// What reading an architecture's text needs beyond LLVM's parser: GNU's spellings, and which operands are
// addresses. Each architecture has its table in isa/arch/NAME/syntax.cpp.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace llvm {
class MCStreamer;
}

namespace portent {

/// An instruction or a directive, split at its outermost commas and no further.
struct Statement {
  Statement() = default;
  Statement(std::string_view name, std::string_view operand_text);

  std::string operand_text() const;
  std::string text() const { return operands.empty() ? mnemonic : mnemonic + " " + operand_text(); }

  bool operator==(const Statement&) const = default;

  std::string mnemonic;  ///< in lower case
  std::vector<std::string> operands;
};

struct Respelling {
  llvm::MCStreamer& streamer;
  bool divided = false;     ///< under Arm's `.syntax divided`
  bool timed_only = false;  ///< the code will not be linked, so any relocation may stand for another
};

/// What a statement's last operand is the address of.
enum class AddressUse : std::uint8_t { none, branch, data, page };

/// A literal, or the table of a branch.
struct DataInCode {
  std::uint64_t address = 0;
  unsigned size = 0;      ///< of the literal, or of one entry
  bool is_table = false;  ///< of distances in halfwords from its start; it ends at the nearest target
};

struct AssemblySyntax {
  std::string_view apple_triple;  ///< empty where there is no such platform
  std::string_view windows_triple;
  /// A disassembler that does not know the core's vectors shows their bytes as this one's instructions.
  std::string_view lookalike_triple;
  std::string_view lookalike_cpu;
  unsigned instruction_alignment;
  bool marks_data;          ///< an object tells the data in its code from instructions
  bool pools_in_code;       ///< a literal must lie beside the instruction that loads it
  bool branches_relax;      ///< a branch to an undefined symbol gets its long form
  std::string_view filler;  ///< takes an instruction's place, in a predicated block too

  /// Turns what only GNU as takes into LLVM's form.
  void (*respell)(Statement& statement, const Respelling& context);
  /// Turns what only a disassembler prints into assembly. `comment` is what followed it.
  void (*mend_listed)(Statement& statement, std::string_view comment, std::optional<std::uint64_t> address);
  AddressUse (*address_use)(const Statement& statement);
  /// Replaces the address with one that assembles anywhere. `far` asks for the form that reaches any symbol.
  void (*stand_in)(Statement& statement, bool far);
  /// Replaces it with the one that lies `distance` bytes from the instruction, or from its page.
  void (*aim)(Statement& statement, std::int64_t distance);
  /// Asks for the longer of two encodings. Null if each statement has one.
  void (*widen)(Statement& statement);
  /// Whether the instruction holds what an assembler leaves for the linker to fill in.
  bool (*awaits_relocation)(std::string_view bytes);
  /// The data in the code that a statement at `address` loads. Null without `pools_in_code`.
  std::optional<DataInCode> (*literal)(const Statement& statement, std::uint64_t address);
  /// The statement that opens the block which LLVM's `error` misses, or "". Null if there are no blocks.
  std::string (*missing_opener)(std::string_view mnemonic, std::string_view error);
};

/// The value of an operand that is a plain number, with or without `#`.
std::optional<std::int64_t> literal_value(std::string_view operand);

/// A floating-point immediate that is written as a whole number or as its bits, in the form that LLVM takes.
void respell_float(std::string& operand);

}  // namespace portent
