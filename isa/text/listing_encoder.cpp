// Has LLVM assemble a listing's lines, for the architecture with all its extensions: what the core lacks is
// then found as it is in an object.

#include <algorithm>

#include "isa/arch/architecture.h"
#include "isa/assemble/assembler.h"
#include "isa/program/code_image.h"
#include "isa/text/explanation.h"
#include "isa/text/listed_code.h"

namespace portent {
namespace {

/// Each line is one statement, or "" for none.
std::vector<std::string> encode_lines(std::vector<std::string> lines, const Target& target,
                                      std::string_view triple = "") {
  const std::string_view filler = info_of(target).assembly.syntax.filler;
  std::vector<std::string> encodings(lines.size());
  Assembly assembly;
  // A line that is taken out of a predicated block can make the next ones fail.
  constexpr unsigned most_rounds = 16;
  for (std::size_t round = 0, openers = 0;; ++round) {
    std::string text;
    for (const std::string& line : lines) text.append(line.empty() ? filler : line).push_back('\n');
    std::vector<AssemblyFailure> failures;
    const AssemblyJob job{.text = text, .target = target, .triple = triple, .every_failure = &failures};
    const std::optional<AssemblyFailure> first = try_assemble(job, assembly);
    if (!first) break;
    if (first->is_limit || round == most_rounds) return encodings;
    if (const std::string opener = missing_block_opener(job, *first, openers); !opener.empty()) {
      lines[first->location.line - 1].insert(0, opener + "; ");
      ++openers;
      continue;
    }
    for (const AssemblyFailure& failure : failures) {
      if (failure.location.line - 1 < lines.size()) lines[failure.location.line - 1].clear();
    }
  }
  const CodeImage image = read_code_image(assembly.object, "", target, false);
  const std::string_view bytes = image.code.empty() ? "" : image.code[0].bytes;
  for (std::size_t n = 0; n < assembly.statements.size(); ++n) {
    const Placement& statement = assembly.statements[n];
    const std::uint64_t end =
        n + 1 < assembly.statements.size() ? assembly.statements[n + 1].offset : bytes.size();
    const std::size_t line = statement.location.line - 1;
    if (line < lines.size() && !lines[line].empty() &&
        statement.offset <= std::min<std::size_t>(end, bytes.size()))
      encodings[line] = bytes.substr(statement.offset, end - statement.offset);
  }
  return encodings;
}

std::vector<std::string> encode_lines_or_lookalikes(const std::vector<std::string>& lines,
                                                    const Target& target) {
  std::vector<std::string> encodings = encode_lines(lines, info_of(target).fullest);
  const AssemblySyntax& syntax = info_of(target).assembly.syntax;
  std::vector<std::size_t> failed;
  std::vector<std::string> again;
  for (std::size_t n = 0; n < lines.size() && !syntax.lookalike_cpu.empty(); ++n) {
    // An IT would take in the lines that failed after it.
    if (!encodings[n].empty() || lines[n].empty() || lines[n].starts_with("it")) continue;
    failed.push_back(n);
    again.push_back(lines[n]);
  }
  if (failed.empty()) return encodings;
  again = encode_lines(again, {target.architecture, target.name, std::string(syntax.lookalike_cpu)},
                       syntax.lookalike_triple);
  for (std::size_t n = 0; n < failed.size(); ++n) encodings[failed[n]] = std::move(again[n]);
  return encodings;
}

/// Nothing in a listing may act as a directive, or as a second statement.
std::string assembly_of(const ListedItem& item) {
  const std::string& mnemonic = item.statement.mnemonic;
  std::string text =
      mnemonic.empty() || (mnemonic[0] == '.' && !mnemonic.starts_with(".ins")) ? "" : item.statement.text();
  return text.find_first_of(";\"'=*") == std::string::npos && mnemonic.find(':') == std::string::npos ? text
                                                                                                      : "";
}

}  // namespace

void check_listed_architecture(const ListedCode& code) {
  std::vector<const ListedItem*> telling;
  for (const ListedBlock& block : code.blocks) {
    for (const ListedItem& item : block.items) {
      if (item.statement.operands.size() > 1 && !item.is_data && item.target.use == AddressUse::none)
        telling.push_back(&item);
    }
  }
  constexpr std::size_t sample_size = 32;
  std::vector<const ListedItem*> sample;
  std::vector<std::string> lines;
  for (std::size_t n = 0; n < telling.size(); n += 1 + (telling.size() / sample_size)) {
    sample.push_back(telling[n]);
    lines.push_back(assembly_of(*telling[n]));
  }
  const ArchitectureInfo& architecture = info_of(code.target);
  const std::vector<std::string> encodings = encode_lines_or_lookalikes(lines, code.target);
  std::vector<const ListedItem*> misfits;
  for (std::size_t n = 0; n < sample.size(); ++n) {
    if (encodings[n].empty()) misfits.push_back(sample[n]);
  }
  const auto refuse = [&](const ListedItem& item) {
    throw Error({code.file, item.line}, explain_unread(std::string(item.text), code.target));
  };
  const auto has_wrong_length = [&](const ListedItem* item) {
    return item->has_raw_bytes && item->size != architecture.decoding.length(item->bytes);
  };
  const bool mostly_misfits = misfits.size() * 2 > sample.size();
  for (const ListedItem* item : misfits) {
    if (mostly_misfits && other_architecture_of(std::string(item->text), code.target.architecture))
      refuse(*item);
  }
  if (mostly_misfits && (!misfits[0]->has_raw_bytes || std::ranges::any_of(sample, has_wrong_length)))
    refuse(*misfits[0]);
  if (std::ranges::count_if(sample, has_wrong_length) * 2 > std::ssize(sample)) {
    throw Error({code.file, (*std::ranges::find_if(sample, has_wrong_length))->line},
                "these bytes are not one " + std::string(architecture.name) +
                    " instruction; the code is for another instruction set, such as 32-bit Arm (A32)");
  }
}

std::vector<std::string> encode_listed(const ListedCode& code) {
  std::vector<std::string> lines;
  for (const ListedBlock& block : code.blocks) {
    for (const ListedItem& item : block.items) lines.push_back(assembly_of(item));
  }
  return encode_lines_or_lookalikes(lines, code.target);
}

}  // namespace portent
