// Tells preprocessor directives from `#` comments in a .s file, and has clang obey the directives.

#include "isa/assemble/preprocessor.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "isa/arch/names.h"
#include "isa/assemble/clang.h"

namespace portent {
namespace {

using llvm::StringRef;

bool is_name_letter(char letter) { return llvm::isAlnum(letter) || letter == '_'; }
bool is_name(StringRef word) { return !word.empty() && llvm::all_of(word, is_name_letter); }

/// A line that starts with `#`.
struct HashLine {
  StringRef text;  ///< from the `#` to the end of the line, and of those that continue a directive
  StringRef keyword;
  StringRef operands;   ///< without a trailing comment
  bool spaced = false;  ///< a blank follows the `#`, as in most comments and in some nested directives
  bool is_directive = false;
};

HashLine split_hash_line(StringRef text) {
  const StringRef words = text.drop_front().ltrim(" \t");
  HashLine line{text, words.take_while(is_name_letter), {}, words.size() + 1 < text.size()};
  const StringRef rest = words.drop_front(line.keyword.size());
  line.operands = rest.take_front(std::min({rest.find("//"), rest.find("/*"), rest.find('@')})).trim();
  return line;
}

/// Prose has two words in a row, or ends in a mark, and an expression does neither.
bool is_expression(StringRef text) {
  bool after_operand = false;
  while (!(text = text.ltrim(" \t\\\n")).empty()) {
    const char first = text.front();
    const bool quoted = first == '"' || first == '\'';
    const StringRef word =
        quoted ? text.take_front(text.find(first, 1) + 1) : text.take_while(is_name_letter);
    if (!word.empty() && after_operand) return false;
    after_operand = word.empty() ? first == ')' : word != "defined";
    text = text.drop_front(std::max<std::size_t>(word.size(), 1));
  }
  return after_operand;
}

/// Tells `# define STEP 4` and `# define count x2` from `# define the constants`, as far as their form can.
bool reads_as_macro(StringRef operands) {
  const StringRef name = operands.take_while(is_name_letter);
  const StringRef body = operands.drop_front(name.size());
  if (body.starts_with("(") || (name.size() > 1 && llvm::none_of(name, llvm::isLower))) return true;
  return is_expression(body) && !llvm::all_of(body.trim(), llvm::isLower);
}

bool has_directive_form(const HashLine& line, bool in_conditional) {
  const StringRef operands = line.operands;
  if (is_any(line.keyword, "if elif")) return is_expression(operands);
  if (is_any(line.keyword, "ifdef ifndef elifdef elifndef undef")) return is_name(operands);
  if (is_any(line.keyword, "else endif"))
    return operands.empty() || (!line.spaced && in_conditional && is_name(operands));
  if (is_any(line.keyword, "include include_next")) {
    return (operands.starts_with("\"") && operands.ends_with("\"")) ||
           (operands.starts_with("<") && operands.ends_with(">")) || (!line.spaced && is_name(operands));
  }
  if (line.keyword == "define")
    return !operands.empty() && is_name_letter(operands.front()) &&
           (!line.spaced || reads_as_macro(operands));
  if (is_any(line.keyword, "error warning"))
    return operands.starts_with("\"") || (!line.spaced && in_conditional);
  return line.keyword == "pragma" && !line.spaced;
}

/// Whether a block comment is open at the end of a line.
bool ends_in_comment(StringRef line, bool open) {
  for (bool quoted = false; !line.empty();) {
    if (!quoted && line.consume_front(open ? "*/" : "/*")) {
      open = !open;
      continue;
    }
    if (!open && !quoted && (line.starts_with("//") || line.starts_with("@ "))) break;
    quoted ^= !open && line.front() == '"';
    line = line.substr(quoted && line.front() == '\\' ? 2 : 1);
  }
  return open;
}

std::vector<HashLine> hash_lines(StringRef text) {
  std::vector<HashLine> lines;
  for (bool in_comment = false; !text.empty();) {
    text = text.ltrim(" \t");
    std::size_t end = text.find('\n');
    if (!in_comment && text.starts_with("#")) {
      const bool continues = is_any(split_hash_line(text.take_front(end)).keyword, "define if elif");
      while (continues && end != StringRef::npos && text[end - 1] == '\\') end = text.find('\n', end + 1);
      lines.push_back(split_hash_line(text.take_front(end)));
    } else {
      in_comment = ends_in_comment(text.take_front(end), in_comment);
    }
    text = text.substr(std::min(end, text.size()) + 1);
  }
  return lines;
}

/// `# if x0 == 0` has a directive's form, but is one only if an `# endif` closes it. Without the blank it
/// always is, so that the preprocessor reports a conditional that is left open.
void mark_directives(std::vector<HashLine>& lines) {
  std::vector<std::vector<HashLine*>> open;
  std::size_t open_unspaced = 0;
  for (HashLine& line : lines) {
    if (!has_directive_form(line, !open.empty())) continue;
    const bool opens = line.keyword.starts_with("if");
    const bool conditional = opens || is_any(line.keyword, "el* endif");
    line.is_directive = !conditional || !line.spaced;
    if (opens) {
      open.emplace_back();
      open_unspaced += line.spaced ? 0 : 1;
    }
    if (!conditional || open.empty()) continue;
    while (!opens && !line.spaced && open_unspaced > 0 && open.back().front()->spaced) open.pop_back();
    open.back().push_back(&line);
    if (line.keyword != "endif") continue;
    for (HashLine* part : open.back()) part->is_directive = true;
    open_unspaced -= open.back().front()->spaced ? 0 : 1;
    open.pop_back();
  }
}

/// The text with its `#` comments in the form that the preprocessor passes on; nothing if it has no
/// directive.
std::optional<std::string> for_preprocessor(StringRef text) {
  std::vector<HashLine> lines = hash_lines(text);
  mark_directives(lines);
  if (llvm::none_of(lines, [](const HashLine& line) { return line.is_directive; })) return std::nullopt;
  std::string result;
  const char* copied = text.begin();
  for (const HashLine& line : lines) {
    if (line.is_directive) continue;
    const StringRef comment = line.text.split('\n').first;
    result.append(copied, comment.begin()).append("// ").append(comment.drop_front().rtrim(" \t\\"));
    copied = comment.end();
  }
  return result.append(copied, text.end());
}

}  // namespace

std::string preprocessed_assembly(std::string text, const std::filesystem::path& path, const Target& target,
                                  std::span<const std::string> flags) {
  if (path.extension() != ".S" && llvm::none_of(flags, names_assembler_with_cpp)) {
    std::optional<std::string> prepared = for_preprocessor(text);
    if (!prepared) return text;
    text = std::move(*prepared);
  }
  // clang reads our text and not the file, so it is told the file's name and folder. Given "-", it would look
  // for headers in the current folder first. -C keeps the comments, and with them the markers.
  Command command = clang_command(target, "/proc/self/fd/0",
                                  {{"-iquote", path.has_parent_path() ? path.parent_path() : "."},
                                   {flags.begin(), flags.end()},
                                   {"-E", "-C", "-Qunused-arguments", "-xassembler-with-cpp"}});
  llvm::raw_string_ostream input(command.input);
  (input << "#line 1 \"").write_escaped(path == "-" ? "<stdin>" : path.native()) << "\"\n" << text;
  return run_or_throw(command);
}

}  // namespace portent
