#pragma once

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "isa/support/cleanup.h"

namespace portent {

inline constexpr std::size_t max_input_bytes = std::size_t{256} << 20;

/// The whole file; "-" is standard input.
std::string read_bytes(const std::filesystem::path& path, std::size_t limit = max_input_bytes);

/// The whole file as UTF-8 with LF line ends and no byte-order mark.
std::string read_text(const std::filesystem::path& path, std::size_t limit = max_input_bytes);

/// An output file that appears whole, at commit(), or not at all. A device or pipe is written directly.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  std::ostream& stream() { return stream_; }
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path draft_;
  std::optional<SignalCleanup> cleanup_;
  std::ofstream stream_;
};

void write_atomically(const std::filesystem::path& path, std::string_view bytes);

/// TMPDIR, or else /tmp.
std::filesystem::path temporary_root();

/// The temporary folder is full. Like std::bad_alloc this is no Error, so that nothing takes it for a fault
/// of the input or the variant at hand, and goes on without that.
class OutOfRoom : public std::runtime_error {
 public:
  OutOfRoom();
};

/// A private folder, removed by its destructor or when a signal ends the program.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const std::filesystem::path& path() const { return path_; }

  /// Creates a file inside and returns its path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view bytes) const;

  /// Throws OutOfRoom if it is full: for after a writer that does not report its failures.
  void require_room() const;

 private:
  std::filesystem::path path_;
  SignalCleanup cleanup_;
};

/// A file that ships with Portent, in share/portent of the build tree or the installation.
std::filesystem::path data_path(const std::filesystem::path& relative);

/// The remedy for such a file that is missing or damaged.
inline constexpr std::string_view how_to_restore_portent =
    "run scripts/setup again, or reinstall Portent's package";

}  // namespace portent
