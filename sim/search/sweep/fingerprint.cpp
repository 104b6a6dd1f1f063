#include "sim/search/sweep/fingerprint.h"

#include <fmt/format.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <set>

#include "isa/arch/architecture.h"
#include "isa/assemble/clang.h"
#include "isa/program.h"
#include "isa/support/files.h"
#include "isa/support/process.h"
#include "isa/support/yaml.h"
#include "sim/execute/qemu/qemu.h"

namespace portent {
namespace {

namespace fs = std::filesystem;

/// For a file that may be too large to read on every run.
std::string stamp(const std::optional<fs::path>& file) {
  if (!file) return "";
  return fmt::format("{} {} ", fs::file_size(*file), fs::last_write_time(*file).time_since_epoch().count());
}

/// With all that it includes. A file that is at fault gives what it can: its job will say what is wrong.
std::string contents(const fs::path& path, const Target& target, std::span<const std::string> flags) {
  std::string bytes = read_bytes(path, max_buffer_bytes);
  try {
    if (is_c_or_cxx(path))
      bytes += run_or_throw(clang_command(target, path, {{flags.begin(), flags.end()}, {"-E", "-P"}}));
    if (path.extension() == ".s" || path.extension() == ".S") bytes += assemble_file(path, target, flags);
  } catch (const Error& error) {
    bytes += error.what();
  }
  return bytes;
}

/// Any of them may be a driver's input.
std::string files_beside(const Workload& workload) {
  std::set<std::string> stamps;
  for (const fs::directory_entry& entry : fs::directory_iterator(workload.folder())) {
    if (entry.is_regular_file()) stamps.insert(entry.path().string() + stamp(entry.path()));
  }
  return fmt::format("{}", fmt::join(stamps, ""));
}

}  // namespace

std::string short_hash(std::string_view bytes) { return fmt::format("{:016x}", llvm::xxh3_64bits(bytes)); }

Fingerprints::Fingerprints() : tools_(stamp("/proc/self/exe") + stamp(find_program("clang-22"))) {
  for (const Architecture each : all_architectures()) tools_ += stamp(find_program(qemu_path(each).native()));
}

const std::string& Fingerprints::of_file(const fs::path& path, const Target& target,
                                         std::span<const std::string> flags) {
  std::string& known = files_[fmt::format("{} {} {}", path.string(),
                                          fmt::join(clang_target_flags(target), " "), fmt::join(flags, " "))];
  if (known.empty()) known = short_hash(contents(path, target, flags));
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
    if (!workload->compiler.empty()) all += stamp(find_program(workload->compiler[0]));
    for (const std::string& flag : workload->flags) {
      if (is_pass_plugin(flag) && fs::exists(flag.substr(flag.find('=') + 1)))
        all += stamp(flag.substr(flag.find('=') + 1));
    }
    if (!workload->driver.empty()) all += files_beside(*workload);
    for (const Buffer& buffer : workload->buffers) files.push_back(buffer.file);
  }
  for (const fs::path& path : files) {
    std::vector<std::string> flags = workload ? workload->flags : job.flags;
    if (workload && workload->source_flags.contains(path))
      std::ranges::copy(workload->source_flags.at(path), std::back_inserter(flags));
    if (!path.empty()) all += of_file(path, core.target, flags);
  }
  return short_hash(all);
}

}  // namespace portent
