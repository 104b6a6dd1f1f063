#include "isa/support/memory_file.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "isa/support/error.h"

namespace portent {
namespace {

void require_success(bool succeeded) {
  if (!succeeded) throw Error(std::string("cannot pass data to another process: ") + std::strerror(errno));
}

}  // namespace

MemoryFile::MemoryFile() : descriptor_(memfd_create("portent", MFD_CLOEXEC)) {
  require_success(descriptor_ >= 0);
}

MemoryFile::~MemoryFile() { close(descriptor_); }

void MemoryFile::fill(std::string_view bytes) const {
  require_success(pwrite(descriptor_, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
}

std::string MemoryFile::contents() const {
  struct stat status{};
  require_success(fstat(descriptor_, &status) == 0);
  std::string bytes(status.st_size, '\0');
  require_success(pread(descriptor_, bytes.data(), bytes.size(), 0) == status.st_size);
  return bytes;
}

}  // namespace portent
