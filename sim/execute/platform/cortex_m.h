// Where a workload lies in the memories of the MPS3 AN547 board, and how it is linked there.
#pragma once

#include "sim/execute/platform/platform.h"

namespace portent {

/// How one memory is shared out.
struct Rooms {
  MemorySpan code;
  MemorySpan data;
  MemorySpan buffers;
};

Rooms cortex_m_rooms(const Workload& workload, MemoryKind memory);

/// Whether the buffers are timed at other addresses than they run at; see qemu/relocated_data.h.
bool has_scattered_buffers(const Workload& workload);

MemoryMap cortex_m_memory_map(const Workload& workload);
/// The linker's arguments for picolibc and libgcc; none if they are not installed.
Arguments cortex_m_libraries();
Arguments cortex_m_link_command(const LinkJob& job);

}  // namespace portent
