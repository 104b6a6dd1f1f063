#include "sim/execute/platform/linux.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include "isa/support/process.h"

namespace portent {
namespace {

std::optional<std::filesystem::path> find_for_linker(const Target& target, const std::string& file) {
  const std::optional<std::filesystem::path> clang = find_program("clang-22");
  if (!clang) return std::nullopt;
  const std::string answer =
      run_process({{*clang, "--target=" + triple(target), "-print-file-name=" + file}}).output;
  const std::filesystem::path path = llvm::StringRef(answer).trim().str();
  if (!path.is_absolute()) return std::nullopt;
  return path.lexically_normal();
}

}  // namespace

MemoryMap linux_memory_map(const Workload& /*workload*/) {
  // Above 4 GiB, so that a truncated pointer faults.
  constexpr MemorySpan buffers{0x4'0000'0000, 1024 * mib};
  return {.code = 0x200'0000,
          .stack = {0x3'0000'0000, 64 * mib},
          .data = {0x800'0000, 1024 * mib},
          .buffers = buffers,
          .large_buffers = buffers};
}

Arguments linux_link_command(const LinkJob& job) {
  const MemoryMap map = linux_memory_map(job.workload);
  const std::string linker = require_program("ld.lld-22", "lld-22");
  Arguments arguments = job.arguments;
  llvm::append_values(arguments, fmt::format("-Ttext={:#x}", map.code),
                      fmt::format("-Tdata={:#x}", map.data.start));
  if (!job.needs_libraries) {
    arguments.insert(arguments.begin(), {linker, "--entry=portent_entry"});
    return arguments;
  }
  Arguments command = {require_program("clang-22", "clang-22"), "--target=" + triple(job.target), "-static",
                       "--ld-path=" + linker, "-Wl,--wrap=main,--wrap=_dl_get_origin"};
  for (const std::string& argument : arguments) llvm::append_values(command, "-Xlinker", argument);
  llvm::append_range(command, job.user_libraries);
  llvm::append_values(command, "-lstdc++", "-lm");
  return command;
}

/// The package of the C++ library needs those of the C library and libgcc.
std::optional<std::filesystem::path> find_linux_libraries(const Target& target) {
  return find_for_linker(target, "libstdc++.a");
}

/// clang takes its libraries from the newest cross GCC of which any part is installed.
std::string linux_library_packages(const Target& target, std::string_view debian) {
  const std::optional<std::filesystem::path> part = find_for_linker(target, "crtbegin.o");
  return fmt::format("libc6-dev-{0}-cross libgcc-{1}-dev-{0}-cross libstdc++-{1}-dev-{0}-cross", debian,
                     part ? part->parent_path().filename().string() : std::to_string(_GLIBCXX_RELEASE));
}

Arguments user_mode_options(const std::string& cpu) {
  return {"-cpu", cpu, "-U", "LD_LIBRARY_PATH", "-seed", "1"};
}

}  // namespace portent
