#include <fmt/format.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCAsmBackend.h>
#include <llvm/MC/MCAssembler.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCObjectStreamer.h>
#include <llvm/MC/MCObjectWriter.h>
#include <llvm/MC/MCParser/AsmLexer.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>
#include <utility>

#include "isa/arch/names.h"
#include "isa/mc/assembly.h"
#include "isa/mc/expansion_budget.h"
#include "isa/mc/forwarding_parser.h"
#include "isa/mc/source_map.h"

namespace portent {
namespace {

struct Failure {
  SourceLocation location;
  std::string message;
  std::string statement;  ///< empty where no one statement is at fault
};

/// GNU as reads "add.w r0, r1" as "add.w r0, r0, r1"; LLVM refuses several such Thumb forms.
void repeat_omitted_destination(llvm::StringRef mnemonic, llvm::AsmLexer& lexer) {
  if (!is_any(mnemonic, "add*.w sub*.w orn*.w rsb*.w mul*.w")) return;
  std::array<llvm::AsmToken, 32> ahead;
  const std::size_t count = lexer.peekTokens(ahead);
  if (count < 2 || ahead[0].isNot(llvm::AsmToken::Comma)) return;
  for (std::size_t n = 1; n + 1 < count && ahead[n].isNot(llvm::AsmToken::EndOfStatement); ++n) {
    if (ahead[n].is(llvm::AsmToken::Comma) &&
        !is_any(ahead[n + 1].getString().lower(), "lsl lsr asr ror rrx"))
      return;
  }
  const llvm::AsmToken destination = lexer.getTok();
  lexer.UnLex(ahead[0]);
  lexer.UnLex(destination);
}

/// GNU as takes ".w" on Thumb instructions that have no narrow form, and a bare size on a 64-bit move.
llvm::StringRef llvm_spelling(llvm::StringRef mnemonic) {
  if (mnemonic == "vmov.64") return "vmov.f64";
  const bool only_wide = is_any(mnemonic, "ubfx*.w sbfx*.w bfi*.w bfc*.w ldrd*.w strd*.w movw*.w movt*.w") ||
                         is_any(mnemonic, "mla*.w mls*.w um*.w sm*.w udiv*.w sdiv*.w pkh*.w");
  return only_wide ? mnemonic.drop_back(2) : mnemonic;
}

/// Sees each statement before the target's parser does, to note where its bytes go and to enforce limits.
class Observer final : public ForwardingParser, public llvm::AsmCommentConsumer {
 public:
  Observer(const Machine& machine, llvm::MCAsmParser& parser)
      : ForwardingParser(machine, parser), map_(parser.getSourceManager()), budget_(parser) {
    parser.setTargetParser(*this);
    parser.getLexer().setCommentConsumer(this);
  }

  using ForwardingParser::parseInstruction;
  bool parseInstruction(llvm::ParseInstructionInfo& info, llvm::StringRef name, llvm::SMLoc place,
                        llvm::OperandVector& operands) override {
    if (!begin_statement(place, true)) return stop();
    if (getSTI().getTargetTriple().isThumb()) {
      repeat_omitted_destination(name, getLexer());
      name = llvm_spelling(name);
    }
    return ForwardingParser::parseInstruction(info, name, place, operands);
  }

  llvm::ParseStatus parseDirective(llvm::AsmToken token) override {
    const std::string name = token.getIdentifier().lower();
    if (!begin_statement(token.getLoc(), is_any(name, ".inst* .insn .byte .short .word .long")))
      return stop();
    const std::string_view text = map_.text_from(token.getLoc());
    if (is_any(name, ".macro .rep .rept .irp .irpc")) definition_ = expansion_body(text);
    if (is_any(name, ".endm .endmacro .exitm .endr")) map_.leave_expansion(token.getLoc());
    if (is_ignored(name)) {
      getParser().eatToEndOfStatement();
      return llvm::ParseStatus::Success;
    }
    if (!within(budget_.charge_directive(name, text))) return stop();
    return ForwardingParser::parseDirective(token);
  }

  void doBeforeLabelEmit(llvm::MCSymbol* symbol, llvm::SMLoc place) override {
    const llvm::StringRef digits = llvm::StringRef(map_.text_from(place)).take_while(llvm::isDigit);
    if (!digits.empty()) numeric_labels_.emplace(symbol->getName(), digits);
    ForwardingParser::doBeforeLabelEmit(symbol, place);
  }

  void onEndOfFile() override {
    place_markers({}, true);
    ForwardingParser::onEndOfFile();
  }

  void HandleComment(llvm::SMLoc place, llvm::StringRef text) override {
    std::optional<Marker> marker = parse_marker(text);
    const char* const at = place.getPointer();
    const bool defined_only = at >= definition_.data() && at < definition_.data() + definition_.size();
    // The lexer reports a comment again whenever the parser looks ahead.
    if (marker && !defined_only && comments_seen_.insert(at).second)
      waiting_.emplace_back(place, std::move(*marker));
  }

  void diagnose(const llvm::SMDiagnostic& diagnostic) {
    if (diagnostic.getKind() == llvm::SourceMgr::DK_Note) {
      map_.note(diagnostic);
      // Thumb gives the reason for an invalid instruction in notes.
      const bool reason = diagnostic.getMessage().starts_with("instruction requires");
      if (reason && explaining_) failure_->message = diagnostic.getMessage();
      explaining_ &= !reason;
    }
    if (diagnostic.getKind() != llvm::SourceMgr::DK_Error) return;
    explaining_ = !failure_;
    if (failure_) return;
    const std::string statement = diagnostic.getLineContents().trim().take_front(120).str();
    failure_ = {map_.locate(diagnostic.getLoc()), diagnostic.getMessage().str(), statement};
    if (failure_->location.line == 0) failure_->location.line = location_.line;
  }

  const std::optional<Failure>& failure() const { return failure_; }

  /// Once the object is written, and so laid out.
  void fill(Assembly& assembly, const llvm::MCAssembler& layout) {
    const auto settle = [&](const llvm::MCFragment& fragment, Placement& placement) {
      placement.section = fragment.getParent()->getOrdinal();
      placement.offset += layout.getFragmentOffset(fragment);
    };
    for (auto& [fragment, placement] : statements_) {
      settle(*fragment, assembly.statements.emplace_back(std::move(placement)));
    }
    for (auto& [fragment, marker] : markers_)
      settle(*fragment, assembly.markers.emplace_back(std::move(marker)).placement);
    assembly.numeric_labels = std::move(numeric_labels_);
  }

 private:
  /// Standard output is for results. LLVM and GNU as disagree on what Thumb's and z's directives leave
  /// enabled, and the core decides that anyway.
  bool is_ignored(std::string_view directive) const {
    return is_any(directive, ".print .machine .machinemode") ||
           (getSTI().getTargetTriple().isThumb() &&
            is_any(directive, ".arch .arch_extension .object_arch .cpu .fpu"));
  }

  /// False if assembly must stop.
  bool begin_statement(llvm::SMLoc place, bool is_code) {
    if (failure_) return false;
    location_ = map_.enter(getParser(), place);
    place_markers(place, is_code);
    statements_.emplace_back(getStreamer().getCurrentFragment(),
                             Placement{0, getStreamer().getCurFragSize(), location_});
    if (statements_.size() > 2 * max_program_instructions) {
      return within(fmt::format("more than the limit of {} statements", 2 * max_program_instructions));
    }
    return within(budget_.charge_new_text());
  }

  bool within(const std::optional<std::string>& broken_limit) {
    if (broken_limit) failure_ = {location_, *broken_limit, ""};
    return !broken_limit;
  }

  /// A region opens at its first instruction, past any alignment. A comment that trails `statement` waits.
  void place_markers(llvm::SMLoc statement, bool is_code) {
    std::size_t placed = 0;
    for (auto& [place, marker] : waiting_) {
      if ((marker.begins && !is_code) || map_.precedes(statement, place)) break;
      marker.placement = {0, getStreamer().getCurFragSize(), map_.locate(place)};
      markers_.emplace_back(getStreamer().getCurrentFragment(), std::move(marker));
      ++placed;
    }
    waiting_.erase(waiting_.begin(), waiting_.begin() + static_cast<std::ptrdiff_t>(placed));
  }

  /// The parser has no way to be stopped, so it is left nothing to read.
  bool stop() {
    getLexer().setBuffer(getSourceManager().getMemoryBuffer(1)->getBuffer().take_back(0));
    return getParser().Error({}, "stopped");
  }

  SourceMap map_;
  ExpansionBudget budget_;
  SourceLocation location_;
  std::string_view definition_;
  std::set<const char*> comments_seen_;
  std::vector<std::pair<llvm::SMLoc, Marker>> waiting_;
  std::vector<std::pair<const llvm::MCFragment*, Placement>> statements_;
  std::vector<std::pair<const llvm::MCFragment*, Marker>> markers_;
  std::map<std::string, std::string, std::less<>> numeric_labels_;
  std::optional<Failure> failure_;
  bool explaining_ = false;
};

std::optional<Failure> try_assemble(Assembly& assembly, std::string_view text, const std::string& file,
                                    const Target& target, const std::vector<std::string>& include_directories,
                                    bool line_table) {
  const Machine& machine = machine_for(target);
  const llvm::Target& backend = *machine.backend;
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(text, file), {});
  sources.setIncludeDirs(include_directories);
  Observer* listener = nullptr;
  sources.setDiagHandler([](const llvm::SMDiagnostic& diagnostic,
                            void* to) { (*static_cast<Observer**>(to))->diagnose(diagnostic); },
                         static_cast<void*>(&listener));

  // Local labels are kept: they name loops, and a fragment may branch to one that it does not define.
  llvm::MCTargetOptions options = machine.options;
  options.MCSaveTempLabels = true;
  llvm::MCContext context(machine.triple, machine.syntax.get(), machine.registers.get(),
                          machine.subtarget.get(), &sources, &options);
  context.setDiagnosticHandler(
      [&](const llvm::SMDiagnostic& diagnostic, auto&&...) { listener->diagnose(diagnostic); });
  const std::unique_ptr<llvm::MCObjectFileInfo> sections(backend.createMCObjectFileInfo(context, false));
  context.setObjectFileInfo(sections.get());
  context.setGenDwarfForAssembly(line_table);
  if (line_table) context.setGenDwarfRootFile(file, text);

  llvm::SmallString<0> object;
  llvm::raw_svector_ostream out(object);
  std::unique_ptr<llvm::MCAsmBackend> encoding(
      backend.createMCAsmBackend(*machine.subtarget, *machine.registers, options));
  std::unique_ptr<llvm::MCObjectWriter> writer = encoding->createObjectWriter(out);
  const std::unique_ptr<llvm::MCStreamer> streamer(backend.createMCObjectStreamer(
      machine.triple, context, std::move(encoding), std::move(writer),
      std::unique_ptr<llvm::MCCodeEmitter>(backend.createMCCodeEmitter(*machine.instructions, context)),
      *machine.subtarget));
  const std::unique_ptr<llvm::MCAsmParser> parser(
      llvm::createMCAsmParser(sources, context, *streamer, *machine.syntax));
  Observer observer(machine, *parser);
  listener = &observer;

  if (parser->Run(false) || observer.failure())
    return observer.failure().value_or(Failure{{file}, "does not assemble", ""});
  observer.fill(assembly, static_cast<llvm::MCObjectStreamer&>(*streamer).getAssembler());
  assembly.object = object.str();
  return std::nullopt;
}

bool assembles_alone(const std::string& statement, const Target& target) {
  Assembly unused;
  return !try_assemble(unused, statement, "", target, {}, false);
}

std::optional<Architecture> other_architecture_of(const std::string& statement, Architecture ours) {
  if (assembles_alone(statement, most_capable_target(ours))) return std::nullopt;
  for (const Architecture other : {Architecture::aarch64, Architecture::thumb, Architecture::systemz}) {
    if (other != ours && assembles_alone(statement, most_capable_target(other))) return other;
  }
  return std::nullopt;
}

std::string explain(Failure failure, const Target& target) {
  if (failure.statement.empty()) return failure.message;
  std::ranges::replace(failure.statement, '\t', ' ');
  if (llvm::StringRef missing = failure.message; missing.consume_front("instruction requires:")) {
    if (assembles_alone(failure.statement, target)) {
      return fmt::format("'{}' needs {}, which an earlier .arch or .cpu turns off; remove that directive",
                         failure.statement, missing.trim().upper());
    }
    return fmt::format("'{}' needs {}, which {} lacks; choose another core with --core", failure.statement,
                       missing.trim().upper(), target.name);
  }
  if (const auto other = other_architecture_of(failure.statement, target.architecture)) {
    return fmt::format("'{}' is {} code, but {} runs {}; choose another core with --core", failure.statement,
                       to_string(*other), target.name, to_string(target.architecture));
  }
  return fmt::format("'{}' is not valid {} assembly: {}", failure.statement, to_string(target.architecture),
                     failure.message);
}

}  // namespace

Assembly run_assembler(std::string_view text, const std::string& file, const Target& target,
                       std::span<const std::string> include_directories, bool line_table) {
  std::vector<std::string> directories = {std::filesystem::path(file).parent_path().string()};
  directories.insert(directories.end(), include_directories.begin(), include_directories.end());
  Assembly assembly;
  if (const std::optional<Failure> failure =
          try_assemble(assembly, text, file, target, directories, line_table)) {
    throw Error(failure->location, explain(*failure, target));
  }
  return assembly;
}

}  // namespace portent
