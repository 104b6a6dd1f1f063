// What the platforms that run Linux programs under QEMU's user mode share.
#pragma once

#include "sim/execute/platform/platform.h"

namespace portent {

MemoryMap linux_memory_map(const Workload& workload);
Arguments linux_link_command(const LinkJob& job);
std::optional<std::filesystem::path> find_linux_libraries(const Target& target);
/// `debian` is Debian's name for the architecture.
std::string linux_library_packages(const Target& target, std::string_view debian);
/// `cpu` is for QEMU's -cpu.
Arguments user_mode_options(const std::string& cpu);

QemuMachine aarch64_machine(const Target& target);

}  // namespace portent
