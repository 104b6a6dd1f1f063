#include "sim/search/sweep/fingerprint.h"

#include <fmt/format.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>

#include "isa/clang.h"
#include "isa/support/files.h"
#include "isa/support/process.h"
#include "isa/support/yaml.h"
#include "sim/execute/qemu.h"

namespace portent {
namespace {

namespace fs = std::filesystem;

/// A program is too large to read on every run, and is never edited in place.
std::string stamp(const std::optional<fs::path>& program) {
  if (!program) return "";
  return fmt::format("{} {} ", fs::file_size(*program),
                     fs::last_write_time(*program).time_since_epoch().count());
}

/// A file that does not preprocess gives what it can: its job will say what is wrong.
std::string with_headers(const fs::path& path, const Target& target, std::span<const std::string> flags) {
  constexpr std::string_view preprocessed[] = {".c", ".cpp", ".cc", ".cxx", ".S"};
  if (std::ranges::count(preprocessed, path.extension().string()) == 0)
    return read_bytes(path, max_buffer_bytes);
  std::vector<std::string> arguments = clang_target_flags(target);
  arguments.insert(arguments.begin(), require_program("clang-22", "clang-22"));
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  arguments.insert(arguments.end(), {"-E", "-P", path});
  return read_bytes(path) + run_process({arguments}).output;
}

}  // namespace

std::string short_hash(std::string_view bytes) { return fmt::format("{:016x}", llvm::xxh3_64bits(bytes)); }

Fingerprints::Fingerprints()
    : tools_(stamp("/proc/self/exe") + stamp(find_program("clang-22")) +
             stamp(find_qemu(Architecture::aarch64).path)) {}

const std::string& Fingerprints::of_file(const fs::path& path, const Target& target,
                                         std::span<const std::string> flags) {
  std::string& known = files_[fmt::format("{} {} {}", path.string(), triple(target), fmt::join(flags, " "))];
  if (known.empty()) known = short_hash(with_headers(path, target, flags));
  return known;
}

std::string Fingerprints::of(const SweepJob& job, const std::optional<Workload>& workload,
                             const CoreDescription& core) {
  std::string& description = cores_[&core];
  if (description.empty()) description = short_hash(to_yaml(*core.document));
  std::string all =
      fmt::format("{} {} {} {}", tools_, description, fmt::join(job.params, " "), fmt::join(job.flags, " "));

  std::vector<fs::path> files = {job.input};
  if (workload) {
    files.insert(files.end(), workload->sources.begin(), workload->sources.end());
    files.push_back(workload->driver);
    for (const Buffer& buffer : workload->buffers) files.push_back(buffer.file);
  }
  for (const fs::path& path : files) {
    if (!path.empty()) all += of_file(path, core.target, workload ? workload->flags : job.flags);
  }
  return short_hash(all);
}

}  // namespace portent
