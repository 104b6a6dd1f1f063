#include "isa/support/files.h"

#include <fmt/format.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <system_error>
#include <utility>

#include "isa/support/error.h"
#include "isa/support/file_guard.h"

namespace portent {
namespace fs = std::filesystem;

/// find_package(Portent) defines this in the programs of the library's users.
[[gnu::weak]] const char* installed_data_folder = nullptr;

namespace {

SourceLocation whole_file(const fs::path& path) { return {path == "-" ? "<stdin>" : path.string()}; }

constexpr std::string_view temporary_prefix = "portent-";

bool means_full(int error) { return error == ENOSPC || error == EDQUOT; }

[[noreturn]] void fail_on(const fs::path& path, std::string_view action) {
  const int error = errno;
  if (means_full(error) && path.native().starts_with((temporary_root() / temporary_prefix).native()))
    throw OutOfRoom();
  const std::string reason = std::strerror(error);
  throw Error(whole_file(path), fmt::format("cannot {}: {}", action, reason));
}

fs::path unused_temporary_path() {
  llvm::SmallString<128> path;
  llvm::sys::fs::createUniquePath(std::string(temporary_prefix) + "%%%%%%%%%%%%", path, false);
  return temporary_root() / path.c_str();
}

}  // namespace

std::string read_bytes(const fs::path& path, std::size_t limit) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> opened(
      path == "-" ? nullptr : std::fopen(path.c_str(), "rbe"), std::fclose);
  std::FILE* file = path == "-" ? stdin : opened.get();
  if (file == nullptr) fail_on(path, "read");
  note_input(path);
  const auto refuse_above_limit = [&](std::uintmax_t size) {
    if (size <= limit) return;
    throw Error(whole_file(path), fmt::format("larger than the limit of {} MiB", limit >> 20));
  };
  if (opened && fs::is_regular_file(path)) refuse_above_limit(fs::file_size(path));

  std::string bytes;
  std::array<char, 1 << 16> chunk;
  while (std::feof(file) == 0) {
    const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file);
    if (std::ferror(file) != 0) fail_on(path, "read");
    refuse_above_limit(bytes.size() + count);
    bytes.append(chunk.data(), count);
  }
  return bytes;
}

std::string read_text(const fs::path& path, std::size_t limit) {
  std::string text = read_bytes(path, limit);
  if (text.find('\0') != std::string::npos) {
    throw Error(whole_file(path), "not UTF-8 text: it is binary or UTF-16; save it as UTF-8");
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  std::size_t kept = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\r' && text[at + 1] == '\n') continue;
    text[kept++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(kept);
  return text;
}

AtomicFile::AtomicFile(fs::path path) : path_(std::move(path)) {
  if (!fs::exists(path_) || fs::is_regular_file(path_)) {
    check_may_write(path_);
    if (fs::is_symlink(path_)) path_ = destination_of(path_);
    llvm::SmallString<32> name;
    llvm::sys::fs::createUniquePath(".portent-%%%%%%%%%%%%", name, false);
    draft_ = path_.parent_path() / name.c_str();
    cleanup_.emplace(draft_);
  }
  stream_.open(draft_.empty() ? path_ : draft_, std::ios::binary);
  if (!stream_) fail_on(path_, "write");
  if (!draft_.empty() && fs::exists(path_)) fs::permissions(draft_, fs::status(path_).permissions());
}

AtomicFile::~AtomicFile() {
  std::error_code ignored;
  fs::remove(draft_, ignored);
}

void AtomicFile::commit() {
  check_no_output_was_read();
  stream_.close();
  if (!stream_) fail_on(path_, "write");
  if (!draft_.empty() && std::rename(draft_.c_str(), path_.c_str()) != 0) fail_on(path_, "write");
}

void write_atomically(const fs::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.stream() << bytes;
  file.commit();
}

fs::path temporary_root() {
  llvm::SmallString<128> path;
  llvm::sys::path::system_temp_directory(true, path);
  return path.empty() ? "/tmp" : fs::absolute(path.c_str());
}

OutOfRoom::OutOfRoom()
    : std::runtime_error(
          fmt::format("the temporary folder {} is full; make room there, or name another in TMPDIR",
                      temporary_root().string())) {}

// Made after it is registered, so that no signal can come between the two.
TemporaryDirectory::TemporaryDirectory() : path_(unused_temporary_path()), cleanup_(path_) {
  if (const auto error = llvm::sys::fs::create_directory(path_.native(), false, llvm::sys::fs::owner_all)) {
    if (means_full(error.value())) throw OutOfRoom();
    throw Error(fmt::format("cannot create a temporary folder in {}: {}; name another in TMPDIR",
                            temporary_root().string(), error.message()));
  }
  claim_folder(path_);
}

TemporaryDirectory::~TemporaryDirectory() {
  release_folder(path_);
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path TemporaryDirectory::write(const fs::path& name, std::string_view bytes) const {
  fs::path path = path_ / name;
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  if (means_full(error.value())) throw OutOfRoom();
  write_atomically(path, bytes);
  return path;
}

void TemporaryDirectory::require_room() const { fs::remove(write("portent.room", " ")); }

fs::path data_path(const fs::path& relative) {
  static const fs::path root = [] {
    if (const char* chosen = std::getenv("PORTENT_DATA")) return fs::path(chosen);
    if (installed_data_folder != nullptr) return fs::path(installed_data_folder);
    const fs::path folder = fs::canonical("/proc/self/exe").parent_path();
    for (const fs::path& prefix : {folder, folder.parent_path()}) {
      if (fs::exists(prefix / "share/portent")) return prefix / "share/portent";
    }
    throw Error("cannot find share/portent beside this program; set PORTENT_DATA to that folder");
  }();
  return root / relative;
}

}  // namespace portent
