#include "sim/execute/program/launch.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "sim/execute/platform/platform.h"
#include "sim/execute/qemu/qemu.h"

namespace portent {
namespace {

/// The AN547's. Below 0x40000000 each has a secure alias, with bit 28 set.
constexpr MemorySpan board_memories[] = {{0, 512 * kib},           {0x0100'0000, 2 * mib},
                                         {0x2000'0000, 512 * kib}, {0x2100'0000, 4 * mib},
                                         {0x2800'0000, 8 * mib},   {0x6000'0000, 2048 * mib}};

std::uint64_t without_alias(std::uint64_t address) {
  return address < 0x4000'0000 ? address & ~std::uint64_t{0x1000'0000} : address;
}

void require_on_board(const ProgramFile& program, MemorySpan span) {
  const std::uint64_t start = without_alias(span.start);
  const auto holds = [&](MemorySpan memory) {
    return memory.holds(start) && start + span.size <= memory.end();
  };
  if (span.size == 0 || std::ranges::any_of(board_memories, holds)) return;
  throw Error(
      {program.path()},
      fmt::format("it needs memory from {:#x} to {:#x}, which QEMU's MPS3 AN547 board lacks; link it for 0 "
                  "(512 KiB), 0x1000000 (2 MiB), "
                  "0x20000000 (512 KiB), 0x21000000 (4 MiB), 0x28000000 (8 MiB, read-only) or 0x60000000",
                  span.start, span.end()));
}

Arguments firmware_options(const ProgramFile& program, const ProgramOptions& options, const Target& target,
                           const TemporaryDirectory& folder, PortentShared& shared) {
  const ProgramFile::Segment* lowest = nullptr;
  for (const ProgramFile::Segment& segment : program.segments()) {
    require_on_board(program, {segment.address, segment.size});
    require_on_board(program, {segment.load_address, segment.file_size});
    const bool holds_table = segment.file_size >= 8 && (program.contents(segment)[4] & 1) != 0 &&
                             !program.contents(segment).starts_with("\177ELF");
    if (holds_table &&
        (lowest == nullptr || without_alias(segment.load_address) < without_alias(lowest->load_address)))
      lowest = &segment;
  }
  if (lowest == nullptr)
    throw Error({program.path()},
                "it has no vector table to start from; put one first in its lowest segment");
  const std::string_view table = program.contents(*lowest).substr(0, kib);
  constexpr std::size_t hard_fault = 3;
  for (std::size_t n = 0; n < portent_fault_handlers && 4 * (hard_fault + n + 1) <= table.size(); ++n) {
    // A short table is followed by code.
    const std::uint64_t handler = load_bits(target.architecture, &table[4 * (hard_fault + n)], 4);
    if ((handler & 1) == 0 ||
        program.function_at(lowest->address + 4 * (hard_fault + n)) != program.function_at(lowest->address))
      continue;
    if (handler != load_bits(target.architecture, &table[4], 4)) shared.fault_handlers[n] = handler - 1;
  }
  Arguments more = {"-no-reboot",   "-chardev", "file,id=uart,path=/dev/stdout,append=on",        "-serial",
                    "chardev:uart", "-append",  fmt::to_string(fmt::join(options.arguments, " "))};
  // The board resets through address 0.
  if (without_alias(lowest->load_address) != 0)
    llvm::append_values(
        more, "-device",
        fmt::format("loader,force-raw=on,addr=0,file={}", escape_commas(folder.write("vectors", table))));
  return more;
}

Arguments linux_options(const ProgramFile& program, const ProgramOptions& options, const Target& target) {
  namespace fs = std::filesystem;
  if (access(program.path().c_str(), X_OK) != 0)
    throw Error({program.path()}, "this file may not be executed; chmod +x it");
  // In a space of its own, the program has the same addresses in every run.
  Arguments more = {"-R", "64G"};
  if (const char* libraries = std::getenv("LD_LIBRARY_PATH"))
    llvm::append_values(more, "-E", fmt::format("LD_LIBRARY_PATH={}", libraries));
  if (program.interpreter().empty()) return more;
  const std::string machine = triple(target).substr(0, triple(target).find('-'));
  const char* chosen = std::getenv("QEMU_LD_PREFIX");
  const fs::path root = !options.sysroot.empty()
                            ? options.sysroot
                            : fs::path(chosen != nullptr ? chosen : "/usr/" + machine + "-linux-gnu");
  if (!fs::exists(root / fs::path(program.interpreter()).relative_path()) &&
      (!options.sysroot.empty() || !fs::exists(program.interpreter()))) {
    throw Error({program.path()}, fmt::format("its loader {} is not under {}; give --sysroot, or install {}",
                                              program.interpreter(), root.string(),
                                              platform_of(target).library_packages(target)));
  }
  llvm::append_values(more, "-L", fs::absolute(root));
  return more;
}

}  // namespace

std::vector<std::string> launch_command(const ProgramFile& program, const ProgramOptions& options,
                                        const Target& target, const std::string& plugin_arguments,
                                        const TemporaryDirectory& folder, PortentShared& shared) {
  const bool firmware = info_of(target).bare_metal;
  if (!options.function.empty()) shared.function = program.function_named(options.function);
  if (!options.function.empty() && !firmware) shared.function = program.offset_of(shared.function);
  std::filesystem::canonical(program.path()).native().copy(shared.program, sizeof shared.program - 1);

  Arguments command = qemu_arguments(
      target, program.path().has_parent_path() ? program.path() : "." / program.path(), plugin_arguments);
  if (firmware) {
    // QEMU would leave a terminal in raw mode.
    if (isatty(STDIN_FILENO) != 0)
      std::ranges::replace(command, std::string("stdio,id=console"),
                           std::string("file,id=console,path=/dev/stdout,append=on"));
    llvm::append_range(command, firmware_options(program, options, target, folder, shared));
  } else {
    const Arguments more = linux_options(program, options, target);
    command.insert(command.end() - 1, more.begin(), more.end());
    llvm::append_range(command, options.arguments);
  }
  return command;
}

}  // namespace portent
