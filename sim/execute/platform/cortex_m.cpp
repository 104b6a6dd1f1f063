#include "sim/execute/platform/cortex_m.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include "isa/assemble/clang.h"
#include "isa/support/files.h"
#include "isa/support/process.h"

namespace portent {
namespace {

/// Lowest in the data TCM, so that an overflow faults.
constexpr MemorySpan cortex_m_stack{0x2000'0000, 64 * kib};

}  // namespace

Arguments cortex_m_libraries() {
  const std::optional<std::filesystem::path> picolibc = find_picolibc();
  if (!picolibc) return {};
  const std::string gcc = require_program("arm-none-eabi-gcc", "gcc-arm-none-eabi");
  const auto ask = [&](const char* question) {
    const std::string answer =
        run_or_throw({{gcc, "-march=armv8-m.main+fp.dp", "-mfloat-abi=hard", question}});
    return llvm::StringRef(answer).trim().str();
  };
  return {"-L" + (*picolibc / "lib" / ask("-print-multi-directory")).string(), "-lc", "-lm", "-lsemihost",
          ask("-print-libgcc-file-name")};
}

Rooms cortex_m_rooms(const Workload& workload, MemoryKind memory) {
  const auto unless_unused = [&](std::uint64_t bytes) { return workload.buffers.empty() ? 0 : bytes; };
  const std::uint64_t code = workload.memory.code.memory == memory ? 256 * kib : 0;
  switch (memory) {
    case MemoryKind::sram: {
      const MemorySpan buffers{0x2100'0000, unless_unused(3 * mib)};
      return {{0x2140'0000 - code, code}, {buffers.end(), 4 * mib - buffers.size - code}, buffers};
    }
    case MemoryKind::external:
      return {{0x7000'0000 - 16 * code, 16 * code},
              {0x6000'0000, 256 * mib - 16 * code},
              {0x7000'0000, 768 * mib}};
    case MemoryKind::flash:
      return {{0x2800'0000, mib}, {0x2810'0000, 4 * mib}, {0x2850'0000, 3 * mib}};
    case MemoryKind::tcm:
      break;
  }
  const MemorySpan buffers{cortex_m_stack.end(), unless_unused(320 * kib)};
  return {{kib, 511 * kib}, {buffers.end(), 448 * kib - buffers.size}, buffers};
}

/// QEMU's flash cannot be loaded by the harness, so buffers that are meant for it lie in external memory.
MemoryMap cortex_m_memory_map(const Workload& workload) {
  const Placements& placed = workload.memory;
  const MemorySpan external = cortex_m_rooms(workload, MemoryKind::external).buffers;
  return {.code = cortex_m_rooms(workload, placed.code.memory).code.start,
          .stack = cortex_m_stack,
          .data = cortex_m_rooms(workload, placed.globals.memory).data,
          .buffers = has_scattered_buffers(workload)
                         ? external
                         : cortex_m_rooms(workload, placed.buffers.memory).buffers,
          .large_buffers = external};
}

bool has_scattered_buffers(const Workload& workload) {
  const Placements& placed = workload.memory;
  return placed.buffers.memory == MemoryKind::flash ||
         std::ranges::any_of(placed.named_buffers,
                             [&](const auto& named) { return named.second.memory != placed.buffers.memory; });
}

Arguments cortex_m_link_command(const LinkJob& job) {
  const Placements& placed = job.workload.memory;
  // lld would want thread-local data and the constructors in one block, to protect after loading.
  Arguments command = {require_program("ld.lld-22", "lld-22"), "--entry=portent_reset", "-znorelro"};
  const auto define = [&](const char* region, MemorySpan span) {
    llvm::append_values(command, fmt::format("--defsym=portent_{}_start={}", region, span.start),
                        fmt::format("--defsym=portent_{}_size={}", region, span.size));
  };
  define("code", cortex_m_rooms(job.workload, placed.code.memory).code);
  define("data", cortex_m_rooms(job.workload, placed.globals.memory).data);
  if (placed.constants.memory != placed.globals.memory) {
    define("constants", cortex_m_rooms(job.workload, placed.constants.memory).data);
    llvm::append_values(command, "--script", data_path("harness/cortex_m_constants.ld"));
  }
  llvm::append_values(command, "--script", data_path("harness/cortex_m.ld"));
  llvm::append_range(command, job.arguments);
  if (job.needs_libraries) llvm::append_range(command, job.user_libraries);
  if (job.needs_libraries) llvm::append_range(command, cortex_m_libraries());
  return command;
}

}  // namespace portent
