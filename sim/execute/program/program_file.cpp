#include "sim/execute/program/program_file.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Object/ELFObjectFile.h>

#include <algorithm>

#include "isa/program/function_names.h"
#include "isa/support/files.h"

namespace portent {
namespace {

/// False unless the file has this byte order and width.
template <typename Layout>
bool read_segments(const llvm::object::ObjectFile& object, std::vector<ProgramFile::Segment>& segments,
                   std::string& interpreter) {
  const auto* typed = llvm::dyn_cast<llvm::object::ELFObjectFile<Layout>>(&object);
  const auto headers =
      typed == nullptr ? std::nullopt : llvm::expectedToOptional(typed->getELFFile().program_headers());
  if (!headers) return false;
  for (const auto& header : *headers) {
    if (header.p_offset > object.getData().size()) continue;
    if (header.p_type == llvm::ELF::PT_INTERP)
      interpreter = object.getData().substr(header.p_offset, header.p_filesz).split('\0').first;
    if (header.p_type == llvm::ELF::PT_LOAD && header.p_memsz != 0)
      segments.push_back({header.p_vaddr, header.p_paddr, header.p_offset, header.p_filesz, header.p_memsz});
  }
  return true;
}

}  // namespace

ProgramFile::ProgramFile(const std::filesystem::path& path, const Target& target)
    : path_(path), bytes_(read_bytes(path)) {
  const llvm::file_magic magic = llvm::identify_magic(bytes_);
  if (magic != llvm::file_magic::elf_executable && magic != llvm::file_magic::elf_shared_object)
    throw Error({path}, "this is not a linked ELF program; link it, or give it to 'portent run'");
  image_ = read_code_image(bytes_, path, target, true);
  const auto object = llvm::cantFail(
      llvm::object::ObjectFile::createELFObjectFile(llvm::MemoryBufferRef(bytes_, path.native())));
  const bool read = read_segments<llvm::object::ELF64LE>(*object, segments_, interpreter_) ||
                    read_segments<llvm::object::ELF32LE>(*object, segments_, interpreter_) ||
                    read_segments<llvm::object::ELF64BE>(*object, segments_, interpreter_);
  if (!read || segments_.empty())
    throw Error({path}, "truncated or damaged ELF file (it has nothing to load); build it again");

  // Of several names for one function, the last is used: memcpy, not __memcpy.
  std::erase_if(image_.symbols, [](const Symbol& symbol) { return !symbol.function; });
  std::ranges::stable_sort(image_.symbols, {}, [](const Symbol& symbol) {
    return std::tuple(symbol.address, symbol.size != 0, !symbol.name.starts_with('_'),
                      -std::ssize(symbol.name));
  });
}

std::optional<std::uint64_t> ProgramFile::address_at(std::uint64_t offset) const {
  for (const Segment& segment : segments_) {
    if (offset - segment.offset < segment.file_size) return segment.address + offset - segment.offset;
  }
  return std::nullopt;
}

std::uint64_t ProgramFile::offset_of(std::uint64_t address) const {
  for (const Segment& segment : segments_) {
    if (address - segment.address < segment.file_size) return segment.offset + address - segment.address;
  }
  throw Error({path_},
              "truncated or damaged ELF file (a function lies outside its segments); build it again");
}

std::uint64_t ProgramFile::function_named(const std::string& name) const {
  std::vector<std::string> names(image_.symbols.size());
  std::ranges::transform(image_.symbols, names.begin(), &Symbol::name);
  const std::string symbol = resolve_function(name, names, {path_});
  if (std::ranges::count(names, symbol) > 1)
    throw Error({path_},
                "several functions are named '" + name + "'; profile the whole program, or rename one");
  return std::ranges::find(image_.symbols, symbol, &Symbol::name)->address;
}

const Symbol* ProgramFile::function_at(std::uint64_t address) const {
  const auto after = std::ranges::upper_bound(image_.symbols, address, {}, &Symbol::address);
  if (after == image_.symbols.begin()) return nullptr;
  const Symbol& symbol = after[-1];
  const auto holds_both = [&](const CodeSection& section) {
    return symbol.address >= section.address && address - section.address < section.bytes.size();
  };
  return (symbol.size == 0 ? std::ranges::any_of(image_.code, holds_both)
                           : address - symbol.address < symbol.size)
             ? &symbol
             : nullptr;
}

SourceLocation ProgramFile::line_at(std::uint64_t address) const {
  const auto after = std::ranges::upper_bound(image_.lines, address, {}, &LineEntry::address);
  return after != image_.lines.begin() && after[-1].location.line != 0 ? after[-1].location
                                                                       : SourceLocation{path_};
}

}  // namespace portent
