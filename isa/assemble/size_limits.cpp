#include "isa/assemble/size_limits.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCExpr.h>
#include <llvm/MC/MCParser/AsmLexer.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/Support/SourceMgr.h>

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <vector>

#include "isa/arch/names.h"

namespace portent {
namespace {

constexpr std::string_view aligning_directives = ".align* .balign* .p2align*";
constexpr std::string_view filling_directives = ".space .skip .zero .org .fill .ds .ds.? .dcb .dcb.?";

std::string too_much_text() {
  return fmt::format(
      "macros, repetitions and includes expand past the limit of {} MiB or {} expansions; "
      "use --iterations to repeat a body",
      max_expanded_bytes >> 20, max_expansions);
}

}  // namespace

std::string_view expansion_body(std::string_view text) {
  int depth = 0;
  for (std::size_t at = 0; at != std::string_view::npos; at = text.find('.', at + 1)) {
    const std::string word = llvm::StringRef(text).substr(at + 1, 9).take_while(llvm::isAlnum).lower();
    if (is_any(word, "macro rep rept irp irpc")) ++depth;
    if (is_any(word, "endm endmacro endr") && --depth == 0) return text.substr(0, at);
  }
  return text;
}

bool SizeLimits::watches(std::string_view directive) {
  return is_any(directive, ".rep .rept .include .incbin") || is_any(directive, aligning_directives) ||
         is_any(directive, filling_directives);
}

std::optional<std::string> SizeLimits::count_new_text() {
  const llvm::SourceMgr& sources = parser_.getSourceManager();
  while (buffers_ < sources.getNumBuffers())
    expanded_ += sources.getMemoryBuffer(++buffers_)->getBufferSize();
  if (expanded_ > max_expanded_bytes || buffers_ > max_expansions) return too_much_text();
  return std::nullopt;
}

/// The value of the directive's first argument, which stays to be parsed; 0 if it is not yet known.
std::uint64_t SizeLimits::peek_count() {
  llvm::AsmLexer& lexer = parser_.getLexer();
  const auto take_argument = [&] {
    std::vector<llvm::AsmToken> tokens;
    for (; lexer.isNot(llvm::AsmToken::Comma) && lexer.isNot(llvm::AsmToken::EndOfStatement) &&
           lexer.isNot(llvm::AsmToken::Eof);
         lexer.Lex()) {
      tokens.push_back(lexer.getTok());
    }
    return tokens;
  };
  constexpr std::size_t longest_argument = 256;
  const std::vector<llvm::AsmToken> argument = take_argument();
  const auto put_back = [&] {
    for (const llvm::AsmToken& token : std::views::reverse(argument)) lexer.UnLex(token);
  };
  if (argument.size() > longest_argument) return ~std::uint32_t{0};
  if (argument.empty()) return 0;
  put_back();
  const llvm::MCExpr* expression = nullptr;
  std::int64_t count = 0;
  if (!parser_.parseExpression(expression))
    expression->evaluateAsAbsolute(count, parser_.getStreamer().getAssemblerPtr());
  parser_.clearPendingErrors();
  take_argument();
  put_back();
  return std::clamp<std::int64_t>(count, 0, ~std::uint32_t{0});
}

std::optional<std::string> SizeLimits::count_directive(std::string_view directive, std::string_view text) {
  if (is_any(directive, ".rep .rept")) {
    const std::uint64_t count = peek_count();
    expanded_ += count;  // Even an empty body takes time to repeat.
    if (expanded_ + (count * expansion_body(text).size()) > max_expanded_bytes) return too_much_text();
    return std::nullopt;
  }
  std::error_code unreadable;
  if (is_any(directive, ".include .incbin") && parser_.getTok().is(llvm::AsmToken::String) &&
      std::filesystem::is_other(
          std::filesystem::status(parser_.getTok().getStringContents().str(), unreadable))) {
    return "only a regular file can be included";
  }

  const bool aligns = is_any(directive, aligning_directives);
  if (!aligns && !is_any(directive, filling_directives)) return std::nullopt;
  const llvm::MCSection* section = parser_.getStreamer().getCurrentSectionOnly();
  if (section != nullptr && section->isBssSection()) return std::nullopt;
  const bool power_of_two =
      aligns && (directive[1] == 'p' ||
                 (directive[1] == 'a' && !parser_.getContext().getAsmInfo()->getAlignmentIsInBytes()));
  const std::uint64_t count = peek_count();
  constexpr std::uint64_t widest_item = 8;
  filled_ += power_of_two                     ? std::uint64_t{1} << std::min<std::uint64_t>(count, 32)
             : is_any(directive, ".fill .d*") ? count * widest_item
                                              : count;
  if (filled_ <= max_filled_bytes) return std::nullopt;
  return fmt::format("padding and fills pass the limit of {} MiB; put large buffers in .bss",
                     max_filled_bytes >> 20);
}

}  // namespace portent
