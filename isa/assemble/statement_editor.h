#pragma once

#include <llvm/MC/MCParser/MCAsmParser.h>

#include <map>
#include <optional>
#include <span>
#include <string_view>

#include "isa/arch/syntax.h"

namespace portent {

/// Shows the statement that the parser is at, past its first word, and can have it parse another instead.
/// Working on the parser's tokens, it sees the statements of macros and included files too.
class StatementEditor {
 public:
  explicit StatementEditor(llvm::MCAsmParser& parser);

  /// Nothing if a comment or a character constant lies among the operands.
  std::optional<Statement> read(std::string_view name) const;

  /// Goes on to the next statement. `rest` is the text from this one to the end of its buffer.
  void skip(std::string_view rest);

  /// Has `parse` read another instruction, and returns its verdict: true for an error. `place` is the
  /// statement's.
  bool parse_instead(const Statement& statement, llvm::SMLoc place, std::string_view rest,
                     llvm::function_ref<bool(llvm::StringRef mnemonic)> parse);

  /// Leaves other operands for the parser to find. It cannot look ahead in them, as it does in an
  /// instruction.
  void replace_operands(const Statement& directive, llvm::SMLoc place);

  /// The user's statement for a place in one that replaced it; any other place as it is.
  llvm::SMLoc original(llvm::SMLoc place) const;

 private:
  std::optional<std::string_view> operand_text() const;
  llvm::StringRef store(std::string_view text, llvm::SMLoc place);

  llvm::MCAsmParser& parser_;
  llvm::StringRef comment_;
  llvm::StringRef separator_;
  std::span<char> room_;
  std::map<const char*, std::pair<const char*, llvm::SMLoc>> originals_;  ///< by end, with the start
};

}  // namespace portent
