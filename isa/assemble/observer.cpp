#include "isa/assemble/observer.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/COFF.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCSectionCOFF.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/Support/MemoryBuffer.h>

#include "isa/arch/architecture.h"
#include "isa/arch/names.h"
#include "isa/program/code_image.h"
#include "isa/support/llvm_guard.h"

namespace portent {
namespace {

/// From here on, the text is surveyed first, so that one past a limit is refused without being encoded.
constexpr std::size_t statements_before_survey = 10'000;

/// The index in the object of each section. COFF's writer puts those that go with another one last.
std::map<const llvm::MCSection*, unsigned> section_indices(const llvm::MCAssembler& layout) {
  std::map<const llvm::MCSection*, unsigned> indices;
  const bool coff = layout.getContext().getTargetTriple().isOSBinFormatCOFF();
  for (const llvm::MCSection& section : layout) {
    if (coff && static_cast<const llvm::MCSectionCOFF&>(section).getSelection() ==
                    llvm::COFF::IMAGE_COMDAT_SELECT_ASSOCIATIVE)
      continue;
    indices.emplace(&section, coff ? indices.size() : section.getOrdinal());
  }
  return indices;
}

}  // namespace

AssemblyObserver::AssemblyObserver(const Machine& machine, llvm::MCAsmParser& parser, const AssemblyJob& job,
                                   DefinedLabels* surveyed)
    : ForwardingParser(machine, parser),
      job_(job),
      syntax_(info_of(job.target).assembly.syntax),
      surveyed_(surveyed),
      map_(parser.getSourceManager()),
      limits_(parser),
      editor_(parser),
      statement_time_(std::chrono::seconds(1 + (job.text.size() >> 24))) {
  parser.setTargetParser(*this);
  if (surveyed == nullptr) parser.getLexer().setCommentConsumer(this);
  add_gnu_directives(parser);
  if (job.labels != nullptr)
    mender_.emplace(*job.labels, syntax_, machine.triple.isOSBinFormatMachO() ? "L" : "");
}

bool AssemblyObserver::parseInstruction(llvm::ParseInstructionInfo& info, llvm::StringRef name,
                                        llvm::SMLoc place, llvm::OperandVector& operands) {
  const bool is_alias = getTok().is(llvm::AsmToken::Identifier) && getTok().getString() == ".req";
  if (!begin_statement(place, true, !is_alias)) return stop();
  if (surveyed_ != nullptr) {
    if (is_alias) surveyed_->names.emplace(map_.text_from(place).substr(0, name.size()));
    editor_.skip(map_.text_from(place));
    return false;
  }
  note_line_in_macro(place);
  const auto parse = [&](llvm::StringRef mnemonic) {
    return ForwardingParser::parseInstruction(info, mnemonic, place, operands);
  };
  const std::optional<Statement> edited = edited_instruction(name);
  return edited ? editor_.parse_instead(*edited, place, map_.text_from(place), parse) : parse(name);
}

bool AssemblyObserver::matchAndEmitInstruction(llvm::SMLoc place, unsigned& opcode,
                                               llvm::OperandVector& operands, llvm::MCStreamer& out,
                                               std::uint64_t& error, bool inline_assembly) {
  return surveyed_ == nullptr &&
         ForwardingParser::matchAndEmitInstruction(place, opcode, operands, out, error, inline_assembly);
}

/// Nothing if it stays as it is written.
std::optional<Statement> AssemblyObserver::edited_instruction(llvm::StringRef name) {
  const std::optional<Statement> written = editor_.read(name);
  if (!written) return std::nullopt;
  Statement statement = *written;
  syntax_.respell(statement, {getStreamer(), divided_, !job_.to_link});
  if (auto outside = mender_ ? mender_->mend_instruction(statement, statement_count_ - 1) : std::nullopt)
    found_.outside_symbols.emplace_back(statements_.size() - 1, std::move(*outside));
  return statement == *written ? std::nullopt : std::optional(std::move(statement));
}

llvm::ParseStatus AssemblyObserver::parseDirective(llvm::AsmToken token) {
  const std::string name = token.getIdentifier().lower();
  const auto [known, is_new] = kinds_.try_emplace(name);
  if (is_new) known->second = kind_of_directive(name, job_);
  const DirectiveKind kind = known->second;
  if (!begin_statement(token.getLoc(), kind.may_be_code, kind.is_instruction)) return stop();
  if (kind.opens_expansion) definition_ = expansion_body(map_.text_from(token.getLoc()));
  if (kind.closes_expansion) map_.leave_expansion(token.getLoc());
  const bool chooses_syntax = name == ".syntax" && is_any(getTok().getString().lower(), "divided unified");
  if (chooses_syntax) divided_ = getTok().getString().equals_insensitive("divided");
  // GCC's -mpure-code adds a flag, which LLVM lets no section gain.
  const bool flags_text = name == ".section" && map_.text_from(getTok().getLoc()).starts_with(".text,\"0x");
  if (flags_text) getStreamer().switchSection(getContext().getObjectFileInfo()->getTextSection());
  if (kind.ignored || chooses_syntax || flags_text || (kind.is_data && is_needless_data()) ||
      (kind.is_instruction && surveyed_ != nullptr) || (kind.paired && closes_nothing(name))) {
    editor_.skip(map_.text_from(token.getLoc()));
    return llvm::ParseStatus::Success;
  }
  if (kind.respelled || (kind.is_data && mender_)) edit_directive(name, kind, token.getLoc());
  if (kind.limited && !within(limits_.count_directive(name, map_.text_from(token.getLoc())))) return stop();

  const llvm::ParseStatus status = ForwardingParser::parseDirective(token);
  if (!kind.optional || !getParser().hasPendingError()) return status;
  getParser().clearPendingErrors();
  if (!getLexer().justConsumedEOL()) getParser().eatToEndOfStatement();
  return llvm::ParseStatus::Success;
}

/// Debug information refers to what the ignored line directives would have defined.
bool AssemblyObserver::is_needless_data() {
  if (surveyed_ != nullptr) return true;
  const llvm::StringRef section = getStreamer().getCurrentSectionOnly()->getName();
  return !job_.keeps_debug_info && (section.starts_with(".debug") || section.starts_with("__debug"));
}

bool AssemblyObserver::closes_nothing(llvm::StringRef directive) {
  if (directive == ".previous") return getStreamer().getPreviousSection().first == nullptr;
  if (directive == ".pushsection") ++pushed_sections_;
  if (directive == ".popsection")
    return std::exchange(pushed_sections_, std::max(pushed_sections_, 1U) - 1) == 0;
  if (!getContext().getTargetTriple().isOSBinFormatCOFF()) return false;
  in_coff_symbol_ |= directive == ".def";
  return !std::exchange(in_coff_symbol_, in_coff_symbol_ && directive != ".endef");
}

void AssemblyObserver::edit_directive(llvm::StringRef name, const DirectiveKind& kind, llvm::SMLoc place) {
  const std::optional<Statement> written = editor_.read(name);
  if (!written || getTok().is(llvm::AsmToken::String)) return;
  Statement statement = *written;
  if (kind.respelled) respell_directive(statement);
  for (std::string& operand : statement.operands) {
    if (kind.is_data && mender_->uses_outside_symbol(operand, statement_count_ - 1)) operand = "0";
  }
  if (statement != *written) editor_.replace_operands(statement, place);
}

void AssemblyObserver::doBeforeLabelEmit(llvm::MCSymbol* symbol, llvm::SMLoc place) {
  const llvm::StringRef digits = llvm::StringRef(map_.text_from(place)).take_while(llvm::isDigit);
  if (surveyed_ != nullptr) {
    if (!digits.empty())
      surveyed_->numeric.try_emplace(digits.str(), statement_count_, 0).first->second.second =
          statement_count_;
    return;
  }
  if (!digits.empty()) found_.numeric_labels.emplace(symbol->getName(), digits);
  if (symbol->isTemporary()) {
    labels_.emplace_back(getStreamer().getCurrentFragment(),
                         std::pair(symbol->getName().str(), Placement{0, getStreamer().getCurFragSize()}));
  }
  ForwardingParser::doBeforeLabelEmit(symbol, place);
}

void AssemblyObserver::onEndOfFile() {
  limit_llvm_step(statement_time_ + std::chrono::milliseconds(statement_count_ / 50), "the layout");
  place_markers({}, true);
  for (const auto& entry : getContext().getSymbols()) {
    const llvm::MCSymbol* symbol = entry.second.Symbol;
    if (symbol == nullptr) continue;
    const bool defined = symbol->isVariable() || symbol->isDefined();
    if (defined && surveyed_ != nullptr) surveyed_->names.emplace(entry.first());
    found_.has_outside_labels |= !defined && entry.first().starts_with(".L");
  }
  ForwardingParser::onEndOfFile();
}

void AssemblyObserver::HandleComment(llvm::SMLoc place, llvm::StringRef text) {
  // The lexer drops the last character of a comment that ends its file with no line end.
  const char* const end = text.data() + static_cast<std::ptrdiff_t>(text.size());
  if (end[1] == '\0') text = {text.data(), text.size() + 1};
  std::optional<Marker> marker = parse_marker(text);
  const char* const at = place.getPointer();
  const bool defined_only = at >= definition_.data() && at < definition_.data() + definition_.size();
  // The lexer reports a comment again whenever the parser looks ahead.
  if (marker && !defined_only && comments_seen_.insert(at).second)
    waiting_.emplace_back(place, std::move(*marker));
}

void AssemblyObserver::diagnose(const llvm::SMDiagnostic& diagnostic) {
  if (diagnostic.getKind() == llvm::SourceMgr::DK_Note) {
    map_.note(diagnostic);
    // Thumb gives the reason for an invalid instruction in notes.
    const bool reason = diagnostic.getMessage().starts_with("instruction requires");
    if (reason && explaining_) failure_->message = diagnostic.getMessage();
    explaining_ &= !reason;
  }
  if (diagnostic.getKind() != llvm::SourceMgr::DK_Error || surveyed_ != nullptr) return;
  explaining_ = !failure_;
  if (failure_ && job_.every_failure == nullptr) return;
  const llvm::SMLoc place = editor_.original(diagnostic.getLoc());
  AssemblyFailure failure{map_.locate(place),
                          diagnostic.getMessage().str(),
                          std::string(map_.line_around(place)),
                          statement_count_,
                          instruction_count_,
                          map_.offset_in_text(place_)};
  if (failure.location.line == 0) failure.location.line = location_.line;
  if (job_.every_failure != nullptr) job_.every_failure->push_back(failure);
  if (!failure_) failure_ = std::move(failure);
}

void AssemblyObserver::fill(Assembly& assembly, const llvm::MCAssembler& layout) {
  std::map<const llvm::MCSection*, unsigned> indices = section_indices(layout);
  const auto settle = [&](const llvm::MCFragment& fragment, Placement& placement) {
    placement.section = indices.try_emplace(fragment.getParent(), ~0U).first->second;
    placement.offset += layout.getFragmentOffset(fragment);
  };
  assembly = std::move(found_);
  for (auto& [fragment, placement] : statements_)
    settle(*fragment, assembly.statements.emplace_back(std::move(placement)));
  for (auto& [fragment, marker] : markers_)
    settle(*fragment, assembly.markers.emplace_back(std::move(marker)).placement);
  for (auto& [fragment, label] : labels_)
    settle(*fragment, assembly.labels.emplace_back(std::move(label)).second);
}

/// False if assembly must stop.
bool AssemblyObserver::begin_statement(llvm::SMLoc place, bool may_be_code, bool is_instruction) {
  if (failure_ && (failure_->is_limit || job_.every_failure == nullptr)) return false;
  place_ = place;
  ++statement_count_;
  instruction_count_ += is_instruction ? 1 : 0;
  if (surveyed_ == nullptr) {
    if (statement_count_ == statements_before_survey && job_.labels == nullptr &&
        job_.every_failure == nullptr) {
      end_llvm_step();
      DefinedLabels unused;
      failure_ = survey_assembly(job_, unused);
      if (failure_) return false;
    }
    location_ = map_.enter(getParser(), place);
    place_markers(place, may_be_code);
    statements_.emplace_back(getStreamer().getCurrentFragment(),
                             Placement{0, getStreamer().getCurFragSize(), location_});
  }
  limit_llvm_step(statement_time_, "a statement");
  if (instruction_count_ > max_program_instructions) return within(too_many_instructions());
  if (statement_count_ > 2 * max_program_instructions)
    return within(fmt::format("more than the limit of {} statements", 2 * max_program_instructions));
  return within(limits_.count_new_text());
}

bool AssemblyObserver::within(const std::optional<std::string>& broken_limit) {
  if (broken_limit) {
    end_llvm_step();
    failure_ = {.location = map_.enter(getParser(), place_), .message = *broken_limit, .is_limit = true};
  }
  return !broken_limit;
}

void AssemblyObserver::note_line_in_macro(llvm::SMLoc place) {
  SourceLocation inside = map_.line_in_macro(getParser(), place);
  if (inside.line == 0 || (inside.line == location_.line && inside.file == location_.file)) return;
  if (getContext().getGenDwarfForAssembly()) {
    const unsigned file = inside.file == location_.file
                              ? getContext().getGenDwarfFileNumber()
                              : getStreamer().emitDwarfFileDirective(0, "", inside.file);
    getStreamer().emitDwarfLocDirective(file, inside.line, macro_row_column, 0, 0, 0, "");
  }
  statements_.back().second.macro_location = std::move(inside);
}

/// A region opens at its first instruction, past any alignment. A comment that trails `statement` waits.
void AssemblyObserver::place_markers(llvm::SMLoc statement, bool is_code) {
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
bool AssemblyObserver::stop() {
  getLexer().setBuffer(getSourceManager().getMemoryBuffer(1)->getBuffer().take_back(0));
  return getParser().Error({}, "stopped");
}

}  // namespace portent
