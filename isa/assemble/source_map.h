#pragma once

#include <llvm/MC/MCParser/MCAsmParser.h>
#include <llvm/Support/SourceMgr.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "isa/support/error.h"

namespace portent {

/// Turns places in the assembler's buffers into the user's files and lines. Text that a macro or a
/// repetition produced belongs to the line that invoked it.
class SourceMap {
 public:
  explicit SourceMap(llvm::SourceMgr& sources);

  /// For a statement that the parser is at now.
  SourceLocation enter(llvm::MCAsmParser& parser, llvm::SMLoc place);

  /// After enter(): the statement's own line in the body of the innermost macro or repetition, if any.
  SourceLocation line_in_macro(llvm::MCAsmParser& parser, llvm::SMLoc place);

  /// For a place that the parser has been to.
  SourceLocation locate(llvm::SMLoc place) const;

  /// The parser is at the directive that ends a macro or a repetition.
  void leave_expansion(llvm::SMLoc place);

  /// Takes the notes in which the parser lists the open expansions, innermost first.
  void note(const llvm::SMDiagnostic& diagnostic) {
    if (diagnostic.getLoc().isValid()) invocations_.push_back(diagnostic.getLoc());
  }

  /// The text from a place to the end of its buffer.
  std::string_view text_from(llvm::SMLoc place) const;

  std::string_view line_around(llvm::SMLoc place) const;

  /// Nothing for a place in an expansion or an included file.
  std::optional<std::size_t> offset_in_text(llvm::SMLoc place) const;

  /// Whether both are in one buffer, in this order.
  bool precedes(llvm::SMLoc first, llvm::SMLoc second) const;

 private:
  struct MacroBody {
    SourceLocation first_line;
    unsigned period = 0;  ///< the lines of a repetition's body; 0 for a macro
  };

  void list_invocations(llvm::MCAsmParser& parser);
  MacroBody body_invoked_at(llvm::MCAsmParser& parser, llvm::SMLoc invocation) const;
  SourceLocation defining_line(llvm::SMLoc place) const;
  unsigned buffer_of(llvm::SMLoc place) const;
  bool is_expansion(unsigned buffer) const;

  llvm::SourceMgr& sources_;
  std::map<unsigned, SourceLocation> line_markers_;  ///< the preprocessor's, by the line that follows each
  std::vector<SourceLocation> origins_;              ///< by buffer, for expansions
  unsigned outermost_expansion_ = 0;
  std::vector<llvm::SMLoc> invocations_;
  std::uint64_t search_steps_ = 0;
  std::map<unsigned, MacroBody> bodies_;  ///< by the buffer of their expansion
};

}  // namespace portent
