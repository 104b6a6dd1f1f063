#include "sim/validate/microbench/build_script.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <string_view>

#include "isa/arch/architecture.h"
#include "isa/assemble/clang.h"
#include "isa/support/files.h"
#include "models/description/sections/in_order.h"
#include "sim/execute/platform/cortex_m.h"

namespace portent {
namespace {

std::string shell_words(std::span<const std::string> words) {
  std::string text;
  for (const llvm::StringRef word : words) {
    const bool plain = !word.empty() && std::ranges::all_of(word, [](char letter) {
      return llvm::isAlnum(letter) || llvm::StringRef("-_=+.,/:").contains(letter);
    });
    text +=
        plain
            ? " " + word.str()
            : " '" + llvm::join(llvm::SmallVector<llvm::StringRef>(llvm::split(word, '\'')), R"('\'')") + "'";
  }
  return text;
}

/// The symbols by which the runner finds a part of the program.
std::vector<std::string> bounds_of(std::string_view part, std::string_view section) {
  return {fmt::format("portent_{}_begin=ADDR({})", part, section),
          fmt::format("portent_{0}_end=ADDR({1})+SIZEOF({1})", part, section)};
}

/// The bits of the configuration register that turn on the caches that the description has.
std::uint32_t cache_bits(const CoreDescription& core) {
  const auto& memory = core.in_order->memory;
  return (memory.l1_data.capacity_bytes != 0 ? 1U << 16 : 0) |
         (memory.l1_code.capacity_bytes != 0 ? 1U << 17 : 0);
}

std::string linker_script(const CoreDescription& core, const Workload& workload, const BenchBuild& build) {
  const Placements& placed = workload.memory;
  const bool constants_apart = placed.constants.memory != placed.globals.memory;
  std::string script =
      "/* The addresses are those of the MPS3 AN547: change them, and that of `vectors` below, for another\n"
      "   board. A debugger loads each section in place. */\n";
  const auto define = [&](const char* region, MemorySpan span) {
    script += fmt::format("portent_{0}_start = {1:#x};\nportent_{0}_size = {2:#x};\n", region, span.start,
                          span.size);
  };
  define("code", cortex_m_rooms(workload, placed.code.memory).code);
  define("data", cortex_m_rooms(workload, placed.globals.memory).data);
  if (constants_apart) define("constants", cortex_m_rooms(workload, placed.constants.memory).data);
  script += fmt::format("portent_stack_top = {:#x};\n", cortex_m_memory_map(workload).stack.end());
  for (const auto& [region, section, room] : build.sections) {
    script += fmt::format(
        "\nMEMORY {{ {0} : ORIGIN = {2:#x}, LENGTH = {3:#x} }}\nSECTIONS {{ .{0} : {{ *({1}) }} > {0} }}\n",
        region, section, room.start, room.size);
  }
  if (constants_apart) script += "\n" + read_bytes(data_path("harness/cortex_m_constants.ld"));
  script += "\n" + read_bytes(data_path("harness/cortex_m.ld")) + "\nENTRY(portent_reset)\n";

  std::vector<std::string> symbols = {
      fmt::format("portent_caches={:#x}", core.in_order ? cache_bits(core) : 0),
      "portent_data_begin=ORIGIN(data)", "portent_data_end=__heap_start"};
  llvm::append_range(symbols, bounds_of("text", ".text"));
  if (constants_apart) llvm::append_range(symbols, bounds_of("rodata", ".rodata"));
  llvm::append_range(symbols, bounds_of("bss", ".bss"));
  if (build.keeps_state) {
    script += fmt::format(
        "SECTIONS {{ .snapshot (NOLOAD) : ALIGN(8) {{ . += __heap_start - ORIGIN(data); }} > {} }}\n",
        copies_region);
    llvm::append_range(symbols, bounds_of("snapshot", ".snapshot"));
  } else {
    llvm::append_values(symbols, "portent_snapshot_begin=__heap_start", "portent_snapshot_end=__heap_start");
  }
  for (const llvm::StringRef symbol : symbols)
    script += fmt::format("{} = {};\n", symbol.split('=').first.str(), symbol.split('=').second.str());
  return script;
}

void add_cortex_m(Bundle& bundle, const CoreDescription& core, const Workload& workload, BenchBuild& build) {
  add_shipped(bundle, "cortex_m.c");
  for (const char* name : {"cortex_m_start.c", "cortex_m_start.h"})
    bundle[name] = read_bytes(data_path("harness") / name);
  bundle["memory.o"] = read_bytes(data_path("harness/thumb-memory.o"));
  bundle["cortex_m.ld"] = linker_script(core, workload, build);
  llvm::append_values(build.inputs, "cortex_m.c", "cortex_m_start.c", "memory.o");
  llvm::append_values(build.options, "-ffreestanding", "-nostdlib", "-Wl,-znorelro", "-T", "cortex_m.ld");
}

void add_linux(Bundle& bundle, const CoreDescription& core, const Workload& workload, BenchBuild& build) {
  add_shipped(bundle, "linux.c");
  build.inputs.emplace_back("linux.c");
  const MemoryMap map = memory_map(workload, core.target.architecture);
  build.options.push_back(fmt::format("-Wl,-Ttext={:#x},-Tdata={:#x}", map.code, map.data.start));
  if (workload.function.empty()) return;
  // The workload's globals end where its buffers begin, at a label in data.S.
  std::vector<std::string> symbols = {"portent_data_begin=ADDR(.data)", "portent_data_end=portent_buffers"};
  for (const char* part : {"text", "rodata", "bss"})
    llvm::append_range(symbols, bounds_of(part, fmt::format(".{}", part)));
  build.options.push_back(fmt::format("-Wl,--defsym={}", fmt::join(symbols, ",--defsym=")));
}

}  // namespace

void add_build_script(Bundle& bundle, const CoreDescription& core, const Workload& workload,
                      BenchBuild build) {
  add_shipped(bundle, "machine.h");
  (info_of(core.target).bare_metal ? add_cortex_m : add_linux)(bundle, core, workload, build);
  bundle["build.sh"] = fmt::format(R"sh(#!/bin/sh
# Builds ./bench. CLANG names another clang; any arguments are passed on to it.
cd "$(dirname "$0")" || exit
exec "${{CLANG:-clang-22}}"{} \
  -O2 -fno-pie -fuse-ld=lld -static -Wl,--gc-sections -o bench \
 {} \
 {} "$@"
)sh",
                                   shell_words(clang_target_flags(core.target)), shell_words(build.inputs),
                                   shell_words(build.options));
}

}  // namespace portent
