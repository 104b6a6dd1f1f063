#pragma once

#include <string>
#include <string_view>

namespace portent {

/// A file with no name, shared with a child. Unlike a pipe it never fills, so nobody has to drain it.
class MemoryFile {
 public:
  MemoryFile();
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile();

  int descriptor() const { return descriptor_; }
  void fill(std::string_view bytes) const;
  std::string contents() const;

 private:
  int descriptor_;
};

}  // namespace portent
