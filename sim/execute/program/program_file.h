#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "isa/program/code_image.h"

namespace portent {

/// A linked program or shared library. Addresses are those in the file.
class ProgramFile {
 public:
  struct Segment {
    std::uint64_t address = 0;
    std::uint64_t load_address = 0;  ///< where firmware holds it before start-up copies it
    std::uint64_t offset = 0;
    std::uint64_t file_size = 0;
    std::uint64_t size = 0;
  };

  ProgramFile(const std::filesystem::path& path, const Target& target);
  ProgramFile(const ProgramFile&) = delete;
  ProgramFile& operator=(const ProgramFile&) = delete;

  const std::filesystem::path& path() const { return path_; }
  const std::vector<Segment>& segments() const { return segments_; }
  std::string_view contents(const Segment& segment) const {
    return std::string_view(bytes_).substr(segment.offset, segment.file_size);
  }
  const std::string& interpreter() const { return interpreter_; }  ///< empty if it is static

  std::optional<std::uint64_t> address_at(std::uint64_t offset) const;
  std::uint64_t offset_of(std::uint64_t address) const;

  /// Throws unless there is just one.
  std::uint64_t function_named(const std::string& name) const;
  /// Null where no symbol covers the address, as in a stripped library.
  const Symbol* function_at(std::uint64_t address) const;
  SourceLocation line_at(std::uint64_t address) const;

 private:
  std::filesystem::path path_;
  std::string bytes_;
  std::vector<Segment> segments_;
  std::string interpreter_;
  CodeImage image_;
};

}  // namespace portent
