// Turns a workload's buffers and arguments into the bytes of one call, for one architecture.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "isa/target.h"
#include "sim/execute/platform/frame.h"
#include "sim/execute/workload/workload.h"

namespace portent {

/// At least this many bytes of a known pattern lie either side of each buffer: the longest SVE vector.
inline constexpr std::uint64_t guard_bytes = 256;

struct PlacedBuffer {
  ElementType type = ElementType::u8;  ///< resolved
  std::uint64_t offset = 0;            ///< in CallInputs::memory
  std::uint64_t count = 0;
  Padding padding;
  std::uint64_t struct_bytes = 0;  ///< of each, if it holds structs; `count` is then in bytes

  std::uint64_t element_bytes() const { return struct_bytes != 0 ? struct_bytes : size_of(type); }
  std::uint64_t end() const { return offset + count * size_of(type); }
  std::uint64_t padded_offset() const { return offset - padding.before * size_of(type); }
  std::uint64_t padded_end() const { return end() + padding.after * size_of(type); }
};

/// Where the buffers of one call lie, with guard bytes around each.
struct BufferLayout {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::vector<PlacedBuffer> buffers;  ///< in the workload's order
};

BufferLayout lay_out_buffers(const Workload& workload, Architecture architecture, const Params& params);

/// The memory and the arguments of one call.
struct CallInputs : BufferLayout {
  std::string memory;
  std::vector<std::uint64_t> pointers;  ///< to each buffer's first element
  std::vector<PassedValue> arguments;
  CallFrame frame;
  std::vector<CallFrame> setup_frames;  ///< for each of Workload::setup
};

/// A buffer's contents depend on its own name and description and on the seed, not on the target or other
/// buffers. Seed 0 gives the measured call's data. `pointers` are for a program that lays the buffers out
/// itself.
CallInputs make_inputs(const Workload& workload, Architecture architecture, const Params& params,
                       std::uint64_t seed = 0, std::span<const std::uint64_t> pointers = {});

}  // namespace portent
