#include "isa/assemble/statement_editor.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCParser/AsmLexer.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>

#include <algorithm>
#include <cstring>

namespace portent {
namespace {

bool ends_statement(const llvm::AsmToken& token) {
  return token.is(llvm::AsmToken::EndOfStatement) || token.is(llvm::AsmToken::Eof);
}

}  // namespace

StatementEditor::StatementEditor(llvm::MCAsmParser& parser)
    : parser_(parser),
      comment_(parser.getContext().getAsmInfo()->getCommentString()),
      separator_(parser.getContext().getAsmInfo()->getSeparatorString()) {}

std::optional<std::string_view> StatementEditor::operand_text() const {
  if (ends_statement(parser_.getTok())) return "";
  // Each of the parser's buffers ends in a null.
  const char* const start = parser_.getTok().getLoc().getPointer();
  const char* end = start;
  const auto is_at = [&](llvm::StringRef mark) {
    return *end == mark[0] && std::strncmp(end, mark.data(), mark.size()) == 0;
  };
  for (bool quoted = false; *end != '\0' && *end != '\n'; ++end) {
    if (*end == '\\') return std::nullopt;
    quoted ^= *end == '"';
    if (quoted) continue;
    if (*end == '\'') return std::nullopt;
    if (is_at("/*")) {
      const llvm::StringRef line(end, std::strcspn(end, "\n"));
      if (!line.split("*/").second.trim().empty()) return std::nullopt;
      break;
    }
    if (is_at(comment_) || is_at(separator_) || is_at("//")) break;
  }
  return std::string_view(start, end);
}

std::optional<Statement> StatementEditor::read(std::string_view name) const {
  const std::optional<std::string_view> operands = operand_text();
  return operands ? std::optional(Statement(name, *operands)) : std::nullopt;
}

// Finding the end takes less time than making tokens.
void StatementEditor::skip(std::string_view rest) {
  const std::optional<std::string_view> operands = operand_text();
  if (operands && !operands->empty() && operands->find('"') == std::string_view::npos) {
    parser_.getLexer().setBuffer(rest, &operands->back() + 1);
    parser_.getLexer().Lex();
  }
  parser_.eatToEndOfStatement();
}

/// In a buffer of the parser's own, as it can report an error nowhere else.
llvm::StringRef StatementEditor::store(std::string_view text, llvm::SMLoc place) {
  if (room_.size() <= text.size()) {
    constexpr std::size_t usual_size = 1 << 16;
    auto buffer =
        llvm::WritableMemoryBuffer::getNewMemBuffer(std::max(usual_size, text.size() + 1), "<respelled>");
    room_ = {buffer->getBufferStart(), buffer->getBufferSize()};
    parser_.getSourceManager().AddNewSourceBuffer(std::move(buffer), {});
  }
  const llvm::StringRef stored(room_.data(), text.size());
  std::ranges::copy(text, room_.begin());
  room_ = room_.subspan(text.size() + 1);
  originals_[stored.end()] = {stored.begin(), place};
  return stored;
}

bool StatementEditor::parse_instead(const Statement& statement, llvm::SMLoc place, std::string_view rest,
                                    llvm::function_ref<bool(llvm::StringRef)> parse) {
  llvm::AsmLexer& lexer = parser_.getLexer();
  while (!ends_statement(lexer.getTok())) lexer.Lex();
  const char* const resume = lexer.getTok().getLoc().getPointer();
  // The word after the line keeps the parser from the buffer's end, which it would take for its file's.
  const llvm::StringRef text = store(statement.text() + "\nnext\n", place);
  lexer.setBuffer(text);
  lexer.Lex();
  lexer.Lex();
  const bool failed = parse(text.take_front(statement.mnemonic.size()));
  lexer.setBuffer(rest, resume);
  lexer.Lex();
  if (!failed) parser_.Lex();
  return failed;
}

void StatementEditor::replace_operands(const Statement& directive, llvm::SMLoc place) {
  const llvm::StringRef text = store(directive.text() + "\n", place);
  llvm::AsmLexer& lexer = parser_.getLexer();
  llvm::AsmLexer reader(*parser_.getContext().getAsmInfo());
  reader.setAllowAtInIdentifier(lexer.getAllowAtInIdentifier());
  reader.setBuffer(text);
  llvm::SmallVector<llvm::AsmToken, 16> operands;
  while (!ends_statement(reader.Lex())) {
    if (reader.getTok().getLoc().getPointer() > text.begin() + directive.mnemonic.size())
      operands.push_back(reader.getTok());
  }
  while (!ends_statement(lexer.getTok())) lexer.Lex();
  for (const llvm::AsmToken& token : llvm::reverse(operands)) lexer.UnLex(token);
}

llvm::SMLoc StatementEditor::original(llvm::SMLoc place) const {
  const auto found = originals_.lower_bound(place.getPointer());
  return found != originals_.end() && found->second.first <= place.getPointer() ? found->second.second
                                                                                : place;
}

}  // namespace portent
