#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace portent {

struct ObjectFile {
  std::string name;  ///< "libz.a(crc32.o)"
  std::string bytes;
};

/// The ELF, Mach-O and COFF objects in the bytes of a static library, in order. Throws if it holds none.
std::vector<ObjectFile> archive_members(std::string_view bytes, const std::filesystem::path& path);

/// Of one of Apple's universal files, the part for AArch64; any other bytes as they are.
std::string_view aarch64_part(std::string_view bytes, const std::filesystem::path& path);

/// The ELF objects of a static library, in order. Throws if it holds none.
std::vector<ObjectFile> read_archive(const std::filesystem::path& path);

}  // namespace portent
