// Reads the code, symbols and relocations of an ELF, Mach-O or COFF file, through LLVM.

#include <fmt/format.h>
#include <llvm/Object/COFF.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Object/MachO.h>
#include <llvm/Support/Endian.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "isa/arch/architecture.h"
#include "isa/arch/names.h"
#include "isa/arch/syntax.h"
#include "isa/program/code_image.h"
#include "isa/support/llvm_guard.h"

namespace portent {
namespace {

namespace object = llvm::object;

constexpr std::uint64_t section_alignment = 64;
constexpr std::uint64_t first_data_address = 0x0400'0000;
constexpr std::uint64_t first_undefined_address = 0x8000'0000;
constexpr std::uint64_t undefined_symbol_size = 0x10'0000;

class ObjectReader {
 public:
  ObjectReader(std::string_view bytes, const std::string& file, const Target& target)
      : file_(file), target_(target), kind_(kind_of(bytes)) {
    const llvm::MemoryBufferRef buffer(bytes, file);
    owner_ = value_of(kind_ == "ELF" ? object::ObjectFile::createELFObjectFile(buffer)
                                     : object::ObjectFile::createObjectFile(buffer));
    const ArchitectureInfo& wanted = info_of(target);
    const bool suits =
        owner_->isELF()
            ? elf().getEMachine() == wanted.elf_machine
            : owner_->getArch() == llvm::Triple(std::string(wanted.assembly.syntax.apple_triple)).getArch();
    if (!suits || owner_->isLittleEndian() == wanted.big_endian)
      refuse_code(llvm::Triple::getArchTypeName(owner_->getArch()));
  }

  CodeImage read(bool with_lines) {
    if (owner_->isELF()) {
      read_tables();
    } else if (const auto collapse = guard_llvm([&] { read_tables(); })) {
      // LLVM's other readers end the program at some damage.
      refuse_damage(*collapse);
    }
    if (with_lines)
      image_.lines = read_debug_lines(*owner_, has_addresses() ? decltype(bases_)() : image_.bases);
    return std::move(image_);
  }

 private:
  void read_tables() {
    read_sections();
    if (owner_->isELF()) {
      for (const object::ELFSymbolRef symbol : elf().symbols()) read_symbol(symbol);
      if (elf().symbols().empty()) {
        for (const object::ELFSymbolRef symbol : elf().getDynamicSymbolIterators()) read_symbol(symbol);
      }
    } else {
      for (const object::SymbolRef symbol : owner_->symbols()) read_other_symbol(symbol);
      read_exports();
    }
    std::ranges::stable_sort(image_.symbols, {}, &Symbol::address);
    for (const object::SectionRef section : owner_->sections()) {
      if (!owner_->isRelocatableObject()) break;
      if (owner_->isELF()) {
        read_relocations(section);
      } else if (section.isText()) {
        read_other_relocations(section);
      }
    }
  }

  static std::string_view kind_of(std::string_view bytes) {
    const llvm::file_magic magic = llvm::identify_magic(bytes);
    if (magic == llvm::file_magic::coff_object || magic == llvm::file_magic::pecoff_executable) return "COFF";
    return magic >= llvm::file_magic::macho_object && magic <= llvm::file_magic::macho_kext_bundle ? "Mach-O"
                                                                                                   : "ELF";
  }

  const object::ELFObjectFileBase& elf() const { return llvm::cast<object::ELFObjectFileBase>(*owner_); }

  /// Otherwise each section starts at 0.
  bool has_addresses() const { return !owner_->isRelocatableObject() || owner_->isMachO(); }

  template <typename T>
  T value_of(llvm::Expected<T> result) const {
    if (!result) refuse_damage(llvm::toString(result.takeError()));
    return std::move(*result);
  }

  [[noreturn]] void refuse_damage(const std::string& detail) const {
    throw Error({file_}, fmt::format("truncated or damaged {} file ({}); build it again", kind_, detail));
  }

  [[noreturn]] void refuse_code(std::string_view kind) const {
    throw Error({file_}, fmt::format("holds {} code, but {} runs {}; choose another core with --core", kind,
                                     target_.name, to_string(target_.architecture)));
  }

  void read_sections() {
    std::uint64_t next_code = 0;
    std::uint64_t next_data = first_data_address;
    for (const object::SectionRef section : owner_->sections()) {
      std::uint64_t& next = section.isText() ? next_code : next_data;
      const std::uint64_t base = has_addresses() ? 0 : next;
      next = llvm::alignTo(next + section.getSize() + 1, section_alignment);
      bases_[section.getIndex()] = base;
      if (section.isVirtual()) continue;
      const std::string_view bytes = value_of(section.getContents());
      if (!section.isText()) continue;
      const std::uint64_t address = has_addresses() ? section.getAddress() : base;
      image_.bases[section.getIndex()] = address;
      if (!bytes.empty()) image_.code.push_back({address, bytes, {}});
    }
    std::ranges::sort(image_.code, {}, &CodeSection::address);
    const auto overlap = [](const CodeSection& a, const CodeSection& b) {
      return a.bytes.size() > b.address - a.address;
    };
    if (std::ranges::adjacent_find(image_.code, overlap) != image_.code.end())
      refuse_damage("its code sections overlap");
  }

  void read_symbol(const object::ELFSymbolRef& symbol) {
    const object::section_iterator section = value_of(symbol.getSection());
    if (section == elf().section_end() || !image_.bases.contains(section->getIndex())) return;
    const std::string_view name = value_of(symbol.getName());
    const std::uint64_t address = bases_[section->getIndex()] + value_of(symbol.getValue());
    if (is_any(name, "$a $a.*")) refuse_code("32-bit Arm (A32)");
    if (is_any(name, "$? $?.*")) {
      const auto after = std::ranges::upper_bound(image_.code, address, {}, &CodeSection::address);
      if (after != image_.code.begin()) std::prev(after)->holds_code[address] = name[1] != 'd';
    } else if (!name.empty() && symbol.getELFType() != llvm::ELF::STT_SECTION) {
      const bool function =
          symbol.getELFType() == llvm::ELF::STT_FUNC || symbol.getBinding() != llvm::ELF::STB_LOCAL;
      image_.symbols.push_back({std::string(name), address, symbol.getSize(), function});
    }
  }

  /// Apple puts an underscore before each name of C's.
  std::string name_of(const object::SymbolRef& symbol) const {
    llvm::StringRef name = value_of(symbol.getName());
    if (owner_->isMachO()) name.consume_front("_");
    return name.str();
  }

  std::uint64_t address_of(const object::SymbolRef& symbol, const object::SectionRef& section) {
    return bases_[section.getIndex()] + value_of(owner_->isELF() ? symbol.getValue() : symbol.getAddress());
  }

  /// Mach-O does not tell a static function from a label.
  void read_other_symbol(const object::SymbolRef& symbol) {
    const std::uint32_t flags = value_of(symbol.getFlags());
    if ((flags & object::SymbolRef::SF_FormatSpecific) != 0) return;
    const object::section_iterator section = value_of(symbol.getSection());
    if (section == owner_->section_end() || !image_.bases.contains(section->getIndex())) return;
    const std::string name = name_of(symbol);
    if (name.empty() || is_any(name, "ltmp* _mh_*_header")) return;
    const bool function = (flags & object::SymbolRef::SF_Global) != 0 ||
                          (owner_->isCOFF() && value_of(symbol.getType()) == object::SymbolRef::ST_Function);
    image_.symbols.push_back({name, address_of(symbol, *section), 0, function});
    image_.hides_functions = owner_->isMachO();
  }

  /// A DLL has no other symbols.
  void read_exports() {
    const auto* coff = llvm::dyn_cast<object::COFFObjectFile>(owner_.get());
    if (coff == nullptr || !image_.symbols.empty()) return;
    for (const object::ExportDirectoryEntryRef& entry : coff->export_directories()) {
      llvm::StringRef name;
      std::uint32_t offset = 0;
      if (!llvm::errorToBool(entry.getSymbolName(name)) && !llvm::errorToBool(entry.getExportRVA(offset)) &&
          !name.empty())
        image_.symbols.push_back({name.str(), coff->getImageBase() + offset, 0, true});
    }
  }

  /// Mach-O gives an addend in an entry before its relocation.
  void read_other_relocations(const object::SectionRef& section) {
    const auto* mach_o = llvm::dyn_cast<object::MachOObjectFile>(owner_.get());
    const llvm::StringRef bytes = value_of(section.getContents());
    std::int64_t addend = 0;
    for (const object::RelocationRef entry : section.relocations()) {
      if (mach_o != nullptr && entry.getType() == llvm::MachO::ARM64_RELOC_ADDEND) {
        addend = llvm::SignExtend64<24>(
            mach_o->getPlainRelocationSymbolNum(mach_o->getRelocation(entry.getRawDataRefImpl())));
        continue;
      }
      if (entry.getSymbol() == owner_->symbol_end()) continue;
      llvm::SmallString<32> type;
      entry.getTypeName(type);
      Relocation relocation = relocation_to(*entry.getSymbol());
      relocation.value +=
          std::exchange(addend, 0) + coff_addend(type.str(), bytes.substr(entry.getOffset(), 4));
      image_.relocations[image_.bases[section.getIndex()] + entry.getOffset()] = std::move(relocation);
    }
  }

  /// LLVM ends the program if it meets a bad table while iterating, so each is checked first.
  template <typename Elf>
  void check_relocation_table(const object::ELFSectionRef& section) const {
    const auto& typed = llvm::cast<Elf>(elf());
    const auto& header = *typed.getSection(section.getRawDataRefImpl());
    value_of(typed.getELFFile().getSection(header.sh_link));
    if (header.sh_type == llvm::ELF::SHT_RELA) std::ignore = value_of(typed.getELFFile().relas(header));
    if (header.sh_type == llvm::ELF::SHT_REL) std::ignore = value_of(typed.getELFFile().rels(header));
  }

  void read_relocations(const object::ELFSectionRef& section) {
    const object::section_iterator relocated = value_of(section.getRelocatedSection());
    if (relocated == elf().section_end()) return;
    if (llvm::isa<object::ELF64LEObjectFile>(elf()))
      check_relocation_table<object::ELF64LEObjectFile>(section);
    if (llvm::isa<object::ELF32LEObjectFile>(elf()))
      check_relocation_table<object::ELF32LEObjectFile>(section);
    if (llvm::isa<object::ELF64BEObjectFile>(elf()))
      check_relocation_table<object::ELF64BEObjectFile>(section);
    for (const object::ELFRelocationRef entry : section.relocations()) {
      if (entry.getSymbol() == elf().symbol_end()) continue;
      Relocation relocation = relocation_to(*entry.getSymbol());
      if (section.getType() == llvm::ELF::SHT_RELA) relocation.value += value_of(entry.getAddend());
      if (relocated->isText())
        image_.relocations[bases_[relocated->getIndex()] + entry.getOffset()] = std::move(relocation);
    }
  }

  Relocation relocation_to(const object::SymbolRef& symbol) {
    const object::section_iterator section = value_of(symbol.getSection());
    if (section == owner_->section_end()) return image_.relocation_outside(name_of(symbol));
    return {name_of(symbol), address_of(symbol, *section), true};
  }

  const std::string& file_;
  const Target& target_;
  std::string_view kind_;
  std::unique_ptr<object::ObjectFile> owner_;
  std::map<std::uint64_t, std::uint64_t> bases_;
  CodeImage image_;
};

}  // namespace

Relocation CodeImage::relocation_outside(const std::string& symbol, std::int64_t addend) {
  const std::uint64_t number = undefined.emplace(symbol, undefined.size()).first->second;
  return {symbol, first_undefined_address + (number * undefined_symbol_size) + addend, false};
}

std::int64_t coff_addend(std::string_view type, std::string_view instruction) {
  if (!type.starts_with("IMAGE_REL_ARM64_PAGE") || instruction.size() != 4) return 0;
  const std::uint32_t word = llvm::support::endian::read32le(instruction.data());
  if (type.ends_with("REL21")) return llvm::SignExtend64<21>((word >> 3 & 0x1f'fffc) | (word >> 29 & 3));
  const bool moves_vector = (word & 0x0480'0000) == 0x0480'0000;
  const unsigned scale = type.ends_with("12A") ? 0 : moves_vector ? 4 : word >> 30;
  return static_cast<std::int64_t>(word >> 10 & 0xfff) << scale;
}

CodeImage read_code_image(std::string_view bytes, const std::string& file, const Target& target,
                          bool with_lines) {
  return ObjectReader(bytes, file, target).read(with_lines);
}

}  // namespace portent
