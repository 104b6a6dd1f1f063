#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/MC/MCAssembler.h>
#include <llvm/MC/MCParser/AsmLexer.h>

#include <chrono>
#include <set>
#include <utility>

#include "isa/assemble/assembler.h"
#include "isa/assemble/directives.h"
#include "isa/assemble/forwarding_parser.h"
#include "isa/assemble/size_limits.h"
#include "isa/assemble/source_map.h"
#include "isa/assemble/statement_editor.h"

namespace portent {

/// Sees each statement before the target's parser does, to respell it, to note where its bytes go and to
/// enforce limits. Given `surveyed`, it fills that and passes on no instruction and no data.
class AssemblyObserver final : public ForwardingParser, public llvm::AsmCommentConsumer {
 public:
  AssemblyObserver(const Machine& machine, llvm::MCAsmParser& parser, const AssemblyJob& job,
                   DefinedLabels* surveyed);

  using ForwardingParser::parseInstruction;
  bool parseInstruction(llvm::ParseInstructionInfo& info, llvm::StringRef name, llvm::SMLoc place,
                        llvm::OperandVector& operands) override;
  bool matchAndEmitInstruction(llvm::SMLoc place, unsigned& opcode, llvm::OperandVector& operands,
                               llvm::MCStreamer& out, std::uint64_t& error, bool inline_assembly) override;
  llvm::ParseStatus parseDirective(llvm::AsmToken token) override;
  void doBeforeLabelEmit(llvm::MCSymbol* symbol, llvm::SMLoc place) override;
  void onEndOfFile() override;
  void HandleComment(llvm::SMLoc place, llvm::StringRef text) override;

  void diagnose(const llvm::SMDiagnostic& diagnostic);

  /// Of processor time, for one statement. The parser may have to skip the whole text to reach the next.
  std::chrono::milliseconds statement_time() const { return statement_time_; }
  SourceLocation current_line() { return map_.enter(getParser(), editor_.original(getTok().getLoc())); }
  const std::optional<AssemblyFailure>& failure() const { return failure_; }

  /// Once the object is written, and so laid out.
  void fill(Assembly& assembly, const llvm::MCAssembler& layout);

 private:
  template <typename Item>
  using InFragments = std::vector<std::pair<const llvm::MCFragment*, Item>>;

  bool begin_statement(llvm::SMLoc place, bool may_be_code, bool is_instruction);
  bool within(const std::optional<std::string>& broken_limit);
  void note_line_in_macro(llvm::SMLoc place);
  void place_markers(llvm::SMLoc statement, bool is_code);
  std::optional<Statement> edited_instruction(llvm::StringRef name);
  void edit_directive(llvm::StringRef name, const DirectiveKind& kind, llvm::SMLoc place);
  bool is_needless_data();
  bool closes_nothing(llvm::StringRef directive);
  bool stop();

  const AssemblyJob& job_;
  const AssemblySyntax& syntax_;
  DefinedLabels* surveyed_;
  SourceMap map_;
  SizeLimits limits_;
  StatementEditor editor_;
  std::optional<FragmentMender> mender_;
  std::chrono::milliseconds statement_time_;
  llvm::StringMap<DirectiveKind> kinds_;

  llvm::SMLoc place_;  ///< of the latest statement
  SourceLocation location_;
  std::size_t statement_count_ = 0;
  std::size_t instruction_count_ = 0;
  bool divided_ = false;
  bool in_coff_symbol_ = false;
  unsigned pushed_sections_ = 0;
  std::string_view definition_;
  std::set<const char*> comments_seen_;
  std::vector<std::pair<llvm::SMLoc, Marker>> waiting_;

  InFragments<Placement> statements_;
  InFragments<Marker> markers_;
  InFragments<std::pair<std::string, Placement>> labels_;
  Assembly found_;  ///< the parts that need no layout
  std::optional<AssemblyFailure> failure_;
  bool explaining_ = false;
};

}  // namespace portent
