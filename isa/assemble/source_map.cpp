#include "isa/assemble/source_map.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCContext.h>
#include <llvm/Support/LineIterator.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>
#include <iterator>

#include "isa/assemble/size_limits.h"

namespace portent {
namespace {

/// LLVM searches all its buffers for each nested invocation. Past this many steps of that, further expansions
/// get no line inside their macro.
constexpr std::uint64_t most_search_steps = 20'000'000;

/// The preprocessor writes a file's name as a C string, with octal for each byte beyond ASCII.
std::string unescaped(llvm::StringRef text) {
  std::string name;
  while (!text.empty()) {
    unsigned byte = 0;
    const bool octal = text.consume_front("\\") && !text.take_front(3).getAsInteger(8, byte);
    name += octal ? std::string(1, static_cast<char>(byte)) : text.take_front().str();
    text = text.substr(octal ? 3 : 1);
  }
  return name;
}

}  // namespace

SourceMap::SourceMap(llvm::SourceMgr& sources) : sources_(sources), origins_(2) {
  for (llvm::line_iterator line(*sources.getMemoryBuffer(1)); !line.is_at_eof(); ++line) {
    llvm::StringRef text = *line;
    unsigned number = 0;
    if (!text.consume_front("# ") || text.consumeInteger(10, number) || !text.consume_front(" \"")) continue;
    // gcc brackets inline assembly with such lines too, but only the preprocessor opens the file with one.
    if (line_markers_.empty() && line.line_number() != 1) break;
    line_markers_[static_cast<unsigned>(line.line_number()) + 1] = {unescaped(text.rsplit('"').first),
                                                                    number};
  }
}

unsigned SourceMap::buffer_of(llvm::SMLoc place) const {
  const auto holds = [&](unsigned buffer) {
    const llvm::MemoryBuffer& text = *sources_.getMemoryBuffer(buffer);
    return place.getPointer() >= text.getBufferStart() && place.getPointer() <= text.getBufferEnd();
  };
  if (holds(1)) return 1;
  unsigned buffer = sources_.getNumBuffers();
  while (buffer != 0 && !holds(buffer)) --buffer;
  return buffer;
}

bool SourceMap::is_expansion(unsigned buffer) const {
  return sources_.getMemoryBuffer(buffer)->getBufferIdentifier() == "<instantiation>";
}

SourceLocation SourceMap::enter(llvm::MCAsmParser& parser, llvm::SMLoc place) {
  if (buffer_of(place) == 1) outermost_expansion_ = 0;
  while (origins_.size() <= sources_.getNumBuffers()) {
    const auto buffer = static_cast<unsigned>(origins_.size());
    if (outermost_expansion_ == 0 && is_expansion(buffer)) {
      list_invocations(parser);
      origins_.push_back(locate(invocations_.empty() ? llvm::SMLoc() : invocations_.back()));
      outermost_expansion_ = buffer;
    } else {
      origins_.push_back(SourceLocation(origins_[outermost_expansion_]));
    }
  }
  return locate(place);
}

// The parser reveals where an expansion began only by printing it.
void SourceMap::list_invocations(llvm::MCAsmParser& parser) {
  invocations_.clear();
  parser.Note({}, "");
}

SourceLocation SourceMap::line_in_macro(llvm::MCAsmParser& parser, llvm::SMLoc place) {
  const unsigned buffer = buffer_of(place);
  if (buffer == 0 || !is_expansion(buffer)) return {};
  if (!bodies_.contains(buffer) && search_steps_ < most_search_steps) {
    list_invocations(parser);
    if (invocations_.size() > 1) search_steps_ += (invocations_.size() - 1) * buffer;
    // Each invocation lies in the expansion of the next, and a repetition's body lies with it.
    for (std::size_t level = invocations_.size(); level-- != 0;) {
      const unsigned expansion = level == 0 ? buffer : buffer_of(invocations_[level - 1]);
      if (!bodies_.contains(expansion)) bodies_[expansion] = body_invoked_at(parser, invocations_[level]);
    }
  }
  return defining_line(place);
}

SourceMap::MacroBody SourceMap::body_invoked_at(llvm::MCAsmParser& parser, llvm::SMLoc invocation) const {
  const llvm::StringRef text = text_from(invocation);
  const llvm::StringRef name = text.take_while(
      [](char letter) { return llvm::isAlnum(letter) || llvm::is_contained("_.$@", letter); });
  if (const llvm::MCAsmMacro* macro = parser.getContext().lookupMacro(name))
    return {defining_line(llvm::SMLoc::getFromPointer(macro->Body.begin()))};
  // A repetition's body starts on the line after its directive.
  const auto lines = static_cast<unsigned>(std::ranges::count(expansion_body(text), '\n'));
  SourceLocation first = defining_line(invocation);
  if (!name.starts_with(".") || lines < 2 || first.line == 0) return {};
  ++first.line;
  return {first, lines - 1};
}

SourceLocation SourceMap::defining_line(llvm::SMLoc place) const {
  const unsigned buffer = buffer_of(place);
  if (buffer == 0 || !is_expansion(buffer)) return locate(place);
  const auto body = bodies_.find(buffer);
  if (body == bodies_.end() || body->second.first_line.line == 0) return {};
  const auto& [first, period] = body->second;
  const unsigned offset = sources_.FindLineNumber(place, buffer) - 1;
  return {first.file, first.line + (period == 0 ? offset : offset % period)};
}

void SourceMap::leave_expansion(llvm::SMLoc place) {
  if (buffer_of(place) == outermost_expansion_) outermost_expansion_ = 0;
}

SourceLocation SourceMap::locate(llvm::SMLoc place) const {
  const unsigned buffer = buffer_of(place);
  if (buffer != 0 && is_expansion(buffer) && buffer < origins_.size()) return origins_[buffer];
  if (buffer == 0 || is_expansion(buffer)) return {sources_.getMemoryBuffer(1)->getBufferIdentifier().str()};
  const unsigned line = sources_.FindLineNumber(place, buffer);
  const auto after = line_markers_.upper_bound(line);
  if (buffer != 1 || after == line_markers_.begin())
    return {sources_.getMemoryBuffer(buffer)->getBufferIdentifier().str(), line};
  const auto& [first_line, origin] = *std::prev(after);
  return {origin.file, origin.line + line - first_line};
}

std::string_view SourceMap::text_from(llvm::SMLoc place) const {
  const unsigned buffer = buffer_of(place);
  if (buffer == 0) return {};
  return {place.getPointer(), sources_.getMemoryBuffer(buffer)->getBufferEnd()};
}

std::string_view SourceMap::line_around(llvm::SMLoc place) const {
  const unsigned buffer = buffer_of(place);
  if (buffer == 0) return {};
  const llvm::StringRef text = sources_.getMemoryBuffer(buffer)->getBuffer();
  const std::size_t at = place.getPointer() - text.begin();
  return text.slice(text.rfind('\n', at) + 1, text.find('\n', at));
}

std::optional<std::size_t> SourceMap::offset_in_text(llvm::SMLoc place) const {
  if (buffer_of(place) != 1) return std::nullopt;
  return place.getPointer() - sources_.getMemoryBuffer(1)->getBufferStart();
}

bool SourceMap::precedes(llvm::SMLoc first, llvm::SMLoc second) const {
  return first.getPointer() < second.getPointer() && buffer_of(first) == buffer_of(second);
}

}  // namespace portent
