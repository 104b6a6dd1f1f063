#include "sim/execute/qemu/buffer_bounds.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <bit>

namespace portent {
namespace {

/// After this many equal strides of one loop in one buffer, a further one that lands in the next buffer is an
/// overrun.
constexpr unsigned steps_of_a_walk = 2;

/// These stop, or are made to stop, before a page that they may not read.
bool reads_ahead_safely(const Instruction& instruction) {
  const llvm::StringRef opcode = instruction.view.opcode;
  if (opcode.contains("LDFF1") || opcode.starts_with("LDNF1") || opcode == "VLBB") return true;
  const llvm::StringRef function = llvm::StringRef(instruction.function).ltrim('_');
  const auto is_named = [&](const char* start) { return function.starts_with(start); };
  return instruction.location.line == 0 &&
         std::ranges::any_of(
             std::array{"strlen", "strnlen", "strchr", "strrchr", "strcmp", "strncmp", "strcpy", "stpcpy",
                        "strstr", "strspn", "strcspn", "memchr", "memrchr"},
             is_named);
}

std::string describe(const Instruction& instruction, const MemoryAccess& access, const Extent& extent,
                     bool past_end) {
  const std::uint64_t address = past_end ? std::max(access.address, extent.allowed.end()) : access.address;
  const auto offset = static_cast<std::int64_t>(address - extent.elements.start);
  const char* verb = access.store ? "written" : "read";
  std::string text = fmt::format("byte {} of {} was {}, outside its {} bytes", offset, extent.name, verb,
                                 extent.elements.size);
  if (const auto size = static_cast<std::int64_t>(extent.element_bytes); size != 0) {
    text = fmt::format("{}[{}] was {}, {}, at byte offset {}", extent.name,
                       llvm::divideFloorSigned(offset, size), verb,
                       past_end ? fmt::format("past the buffer's {} elements", extent.elements.size / size)
                                : "before the buffer",
                       offset);
  }
  text += fmt::format(", by '{}'", instruction.text);
  if (!instruction.function.empty()) text += " in " + instruction.function;
  if (instruction.location.line != 0) text += fmt::format(" ({})", to_string(instruction.location));
  return text;
}

}  // namespace

std::vector<Extent> buffer_extents(const Workload& workload, const BufferLayout& layout,
                                   Architecture architecture) {
  const MemoryMap map = memory_map(workload, architecture);
  const MemorySpan room = layout.address == map.buffers.start ? map.buffers : map.large_buffers;
  const auto span = [&](std::uint64_t begin, std::uint64_t end) {
    return MemorySpan{layout.address + begin, end - begin};
  };
  std::vector<Extent> extents;
  std::uint64_t zone_begin = 0;
  for (std::size_t i = 0; i < layout.buffers.size(); ++i) {
    const PlacedBuffer& buffer = layout.buffers[i];
    const std::uint64_t zone_end = i + 1 == layout.buffers.size()
                                       ? room.size
                                       : (buffer.padded_end() + layout.buffers[i + 1].padded_offset()) / 2;
    extents.push_back({workload.buffers[i].name, buffer.struct_bytes != 0 ? 0 : size_of(buffer.type),
                       span(buffer.offset, buffer.end()), span(buffer.padded_offset(), buffer.padded_end()),
                       span(zone_begin, zone_end)});
    zone_begin = zone_end;
  }
  return extents;
}

BoundsChecker::BoundsChecker(std::vector<Extent> extents, const Target& target)
    : extents_(std::move(extents)), vector_bytes_(target.vector_bits / 8) {}

const Extent* BoundsChecker::extent_near(std::uint64_t address) const {
  const auto next =
      std::ranges::upper_bound(extents_, address, {}, [](const Extent& extent) { return extent.zone.start; });
  return next != extents_.begin() && next[-1].zone.holds(address) ? &next[-1] : nullptr;
}

void BoundsChecker::check(std::span<const Executed> ops) {
  if (extents_.empty()) return;
  for (const Executed& op : ops) {
    ++time_;
    if (op.access_count == 0) continue;
    const Instruction& instruction = *op.instruction;
    if (instruction.index >= sites_.size()) sites_.resize(instruction.index + 1);
    // The lanes of a gather follow no stride.
    Site lane;
    for (const MemoryAccess& access : op.accesses())
      check(instruction, access, op.access_count == 1 ? sites_[instruction.index] : lane = {});
  }
}

void BoundsChecker::check(const Instruction& instruction, const MemoryAccess& access, Site& site) {
  const std::uint64_t stride = access.address - std::exchange(site.address, access.address);
  const std::uint64_t period = time_ - std::exchange(site.time, time_);
  const bool same_stride = stride == site.stride && period == site.period;
  site.stride = stride;
  site.period = period;
  if (site.extent != nullptr && site.extent->zone.holds(access.address)) {
    site.steady_steps = same_stride ? site.steady_steps + 1 : 0;
  } else if (const Extent* found = extent_near(access.address);
             found == nullptr || !same_stride || site.steady_steps < steps_of_a_walk) {
    site.extent = found;
    site.steady_steps = 0;
    if (found == nullptr) return;
  }
  const MemorySpan& allowed = site.extent->allowed;
  if (access.address < allowed.start || access.address + access.bytes > allowed.end())
    record(instruction, access, *site.extent);
}

void BoundsChecker::record(const Instruction& instruction, const MemoryAccess& access, const Extent& extent) {
  const MemorySpan& allowed = extent.allowed;
  const std::uint64_t end = access.address + access.bytes;
  std::uint64_t granule = 1;
  if (!access.store && allowed.size != 0) {
    // A pair of vectors, loaded from an address aligned for both, cannot fault either.
    const std::uint64_t whole = std::min<std::uint64_t>(access.bytes, 4 * vector_bytes_);
    granule = std::has_single_bit(whole) && access.address % whole == 0 ? whole : 1;
    granule = std::max(granule, instruction.view.memory_bytes > 16 ? vector_bytes_ : 16);
  }
  const bool past_end = end > llvm::alignTo(allowed.end(), granule);
  if (!past_end && access.address >= llvm::alignDown(allowed.start, granule)) return;
  if (!access.store && reads_ahead_safely(instruction)) return;

  const std::uint64_t reach = past_end ? end - allowed.end() : allowed.start - access.address;
  const auto known = std::ranges::find_if(overruns_, [&](const Overrun& overrun) {
    return overrun.extent == extent.name && overrun.store == access.store && overrun.past_end == past_end;
  });
  if (known != overruns_.end()) {
    known->reach = std::max(known->reach, reach);
  } else {
    overruns_.push_back(
        {extent.name, access.store, past_end, reach, describe(instruction, access, extent, past_end)});
  }
}

}  // namespace portent
