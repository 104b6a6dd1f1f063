#include "sim/execute/qemu/relocated_data.h"

#include <fmt/format.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <map>

#include "sim/execute/link/symbols.h"
#include "sim/execute/platform/cortex_m.h"

namespace portent {
namespace {

/// Takes an address clear of every memory map, and leaves its cache set as it is.
constexpr std::uint64_t cold_alias_bit = 0x8000'0000;

}  // namespace

std::vector<std::uint64_t> timed_addresses(const Executable& executable, std::span<const Extent> buffers) {
  const Workload& workload = *executable.workload;
  const bool scattered = info_of(executable.target).bare_metal && has_scattered_buffers(workload);
  std::vector<std::uint64_t> addresses;
  std::map<MemoryKind, std::uint64_t> used;
  for (std::size_t n = 0; n < buffers.size(); ++n) {
    const Extent& buffer = buffers[n];
    addresses.push_back(buffer.elements.start);
    if (!scattered) continue;
    const MemoryKind memory = workload.memory.of_buffer(buffer.name).memory;
    const MemorySpan room = cortex_m_rooms(workload, memory).buffers;
    const std::uint64_t before = buffer.elements.start - buffer.allowed.start;
    const std::uint64_t offset =
        llvm::alignTo(used[memory] + guard_bytes + before, workload.buffers[n].align);
    used[memory] = offset + buffer.allowed.size - before;
    if (used[memory] > room.size) {
      throw Error(
          {workload.path},
          fmt::format("'{}' does not fit in its memory, which has {} KiB for buffers; place it in another",
                      buffer.name, room.size / kib));
    }
    addresses.back() = room.start + offset;
  }
  return addresses;
}

RelocatedData::RelocatedData(const Executable& executable, std::span<const Extent> buffers)
    : workload_{executable.workload->path} {
  add_buffers(executable, buffers);
  const Placements& placed = executable.workload->memory;
  for (const bool writable : {false, true}) {
    if (!(writable ? placed.globals : placed.constants).cold) continue;
    for (const MemorySpan section : data_sections(*executable.elf, writable))
      moves_.push_back({section, 0, true});
  }
}

void RelocatedData::add_buffers(const Executable& executable, std::span<const Extent> buffers) {
  const std::vector<std::uint64_t> addresses = timed_addresses(executable, buffers);
  for (std::size_t n = 0; n < buffers.size(); ++n) {
    const Extent& buffer = buffers[n];
    const MemoryChoice choice = executable.workload->memory.of_buffer(buffer.name);
    Move move{buffer.zone, addresses[n] - buffer.elements.start, choice.cold};
    if (info_of(executable.target).bare_metal && choice.memory == MemoryKind::flash)
      move.in_flash = buffer.name;
    if (move.distance != 0 || choice.cold) moves_.push_back(move);
  }
}

std::span<const Executed> RelocatedData::apply(std::span<const Executed> ops, bool measured) {
  if (moves_.empty()) return ops;
  ops_.assign(ops.begin(), ops.end());
  accesses_.clear();
  for (const Executed& op : ops)
    accesses_.insert(accesses_.end(), op.accesses().begin(), op.accesses().end());
  for (MemoryAccess& access : accesses_) {
    const auto move =
        std::ranges::find_if(moves_, [&](const Move& each) { return each.from.holds(access.address); });
    if (move == moves_.end()) continue;
    if (access.store && !move->in_flash.empty())
      throw Error(workload_, fmt::format("'{}' is written, and so cannot lie in flash", move->in_flash));
    access.address = (access.address + move->distance) ^ (move->cold && !measured ? cold_alias_bit : 0);
  }
  const MemoryAccess* next = accesses_.data();
  for (Executed& op : ops_) op.first_access = std::exchange(next, next + op.access_count);
  return ops_;
}

}  // namespace portent
