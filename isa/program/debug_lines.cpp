#include <llvm/DebugInfo/DWARF/DWARFContext.h>

#include <algorithm>
#include <utility>

#include "isa/program/code_image.h"
#include "isa/support/llvm_guard.h"

namespace portent {
namespace {

std::vector<LineEntry> read_tables(const llvm::object::ObjectFile& object,
                                   const std::map<std::uint64_t, std::uint64_t>& bases) {
  const auto ignore = [](llvm::Error error) { llvm::consumeError(std::move(error)); };
  const auto dwarf = llvm::DWARFContext::create(object, llvm::DWARFContext::ProcessDebugRelocations::Process,
                                                nullptr, "", ignore, ignore);
  std::vector<LineEntry> lines;
  for (const auto& unit : dwarf->compile_units()) {
    const llvm::DWARFDebugLine::LineTable* table = dwarf->getLineTableForUnit(unit.get());
    if (table == nullptr) continue;
    std::map<unsigned, std::string> files;
    SourceLocation in_macro;
    for (const llvm::DWARFDebugLine::Row& row : table->Rows) {
      const auto base = bases.find(row.Address.SectionIndex);
      if (!bases.empty() && base == bases.end()) continue;
      const auto [file, added] = files.try_emplace(row.File);
      if (added) {
        table->getFileNameByIndex(row.File, "", llvm::DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath,
                                  file->second);
      }
      if (row.Column == macro_row_column && !row.EndSequence) {
        in_macro = {file->second, row.Line};
        continue;
      }
      lines.push_back({row.Address.Address + (base == bases.end() ? 0 : base->second),
                       {file->second, row.EndSequence ? 0 : row.Line},
                       std::exchange(in_macro, {})});
    }
  }
  std::ranges::stable_sort(
      lines, {}, [](const LineEntry& entry) { return std::pair(entry.address, entry.location.line != 0); });
  return lines;
}

}  // namespace

std::vector<LineEntry> read_debug_lines(const llvm::object::ObjectFile& object,
                                        const std::map<std::uint64_t, std::uint64_t>& bases) {
  // Damaged debug information costs only the source lines, even where it crashes LLVM's reader.
  std::vector<LineEntry> lines;
  guard_llvm([&] { lines = read_tables(object, bases); });
  return lines;
}

}  // namespace portent
