#include "isa/program/archive.h"

#include <fmt/format.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/MachOUniversal.h>

#include "isa/support/error.h"
#include "isa/support/file_guard.h"
#include "isa/support/files.h"

namespace portent {

std::vector<ObjectFile> archive_members(std::string_view bytes, const std::filesystem::path& path) {
  const auto require = [&](llvm::Error error) {
    if (error)
      throw Error({path}, fmt::format("truncated or damaged archive ({}); build it again",
                                      llvm::toString(std::move(error))));
  };
  auto archive = llvm::object::Archive::create(llvm::MemoryBufferRef(bytes, path.native()));
  require(archive.takeError());
  std::vector<ObjectFile> objects;
  llvm::Error problem = llvm::Error::success();
  for (const llvm::object::Archive::Child& child : (*archive)->children(problem)) {
    auto member = child.getMemoryBufferRef();
    require(member.takeError());
    if ((*archive)->isThin()) note_input(llvm::cantFail(child.getFullName()));
    const llvm::file_magic magic = llvm::identify_magic(member->getBuffer());
    if (magic != llvm::file_magic::elf_relocatable && magic != llvm::file_magic::macho_object &&
        magic != llvm::file_magic::coff_object)
      continue;
    objects.push_back({fmt::format("{}({})", path.string(), member->getBufferIdentifier().str()),
                       member->getBuffer().str()});
  }
  require(std::move(problem));
  if (objects.empty())
    throw Error({path}, "this archive holds no object; if it was built with -flto, leave that out");
  return objects;
}

std::string_view aarch64_part(std::string_view bytes, const std::filesystem::path& path) {
  if (llvm::identify_magic(bytes) != llvm::file_magic::macho_universal_binary) return bytes;
  auto universal = llvm::object::MachOUniversalBinary::create(llvm::MemoryBufferRef(bytes, path.native()));
  if (!universal) {
    throw Error({path}, fmt::format("truncated or damaged universal file ({}); build it again",
                                    llvm::toString(universal.takeError())));
  }
  for (const auto& part : (*universal)->objects()) {
    if (part.getCPUType() == llvm::MachO::CPU_TYPE_ARM64)
      return bytes.substr(part.getOffset(), part.getSize());
  }
  throw Error({path}, "this universal file holds no arm64 code");
}

std::vector<ObjectFile> read_archive(const std::filesystem::path& path) {
  std::vector<ObjectFile> objects = archive_members(read_bytes(path), path);
  std::erase_if(objects, [](const ObjectFile& object) {
    return llvm::identify_magic(object.bytes) != llvm::file_magic::elf_relocatable;
  });
  if (objects.empty())
    throw Error({path}, "this archive is for Apple or Windows, and only ELF can be linked");
  return objects;
}

}  // namespace portent
