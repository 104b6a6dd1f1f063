// All that building, calling and running a program depend on: the ABI, the linker's arguments and QEMU's.
// Each architecture has one table, in NAME_table.cpp, which does not compile with a field left out.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "isa/arch/architecture.h"
#include "sim/execute/platform/frame.h"
#include "sim/execute/platform/kept_registers.h"
#include "sim/execute/platform/memory_map.h"
#include "sim/execute/workload/interface.h"

namespace portent {

using Arguments = std::vector<std::string>;

struct QemuProgram {
  const char* name;
  const char* variable;  ///< of the environment, which names one to use instead of Portent's own
  const char* versions;  ///< that can stand in
};

/// QEMU runs every program on its most capable processor. These make that look like the target to a program
/// that asks, as the C library does to choose its memcpy.
struct QemuMachine {
  Arguments options;             ///< the program's file follows them
  std::string plugin_arguments;  ///< what no option can set, each after a comma
};

struct LinkJob {
  const Workload& workload;
  const Target& target;
  Arguments arguments;       ///< the objects, and the options that every platform gives the linker
  Arguments user_libraries;  ///< -l and -L
  bool needs_libraries = false;
};

struct Platform {
  // The calling convention.
  CallFrame (*make_frame)(std::span<const PassedValue> arguments, char filler);
  KeptRegisters kept;
  /// Where a part of a return value lies among the observer's vector results, given the end of the last.
  std::uint64_t (*vector_result_offset)(const ReturnedPart& part, std::uint64_t previous_end);
  std::uint64_t function_pointer_bit;  ///< set in every pointer to a function

  // Linking.
  MemoryMap (*memory_map)(const Workload& workload);
  Arguments (*link_command)(const LinkJob& job);
  std::string_view drivers_main;  ///< the symbol by which the linker knows a driver's `main`
  std::string (*library_packages)(const Target& target);  ///< Debian's, with spaces between
  std::optional<std::filesystem::path> (*find_libraries)(const Target& target);

  // Running.
  QemuProgram qemu;
  QemuMachine (*qemu_machine)(const Target& target);
};

const Platform& platform_of(Architecture architecture);
inline const Platform& platform_of(const Target& target) { return platform_of(target.architecture); }

const Platform& aarch64_platform();
const Platform& thumb_platform();
const Platform& systemz_platform();

/// Whether the core has vectors whose length the program does not know: SVE.
bool has_scalable_vectors(const Target& target);

}  // namespace portent
