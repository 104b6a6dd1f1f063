#include "isa/strides.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <string>

#include "isa/address_tracker.h"
#include "isa/arch/effects.h"
#include "isa/arch/names.h"

namespace portent {
namespace {

constexpr std::int64_t most_elements = 4096;
constexpr std::size_t lane_search_distance = 256;

using Samples = std::array<std::uint64_t, 3>;

std::optional<std::int64_t> even_step(const Samples& values, bool narrow) {
  const auto difference = [narrow](std::uint64_t to, std::uint64_t from) {
    return narrow ? std::int64_t{static_cast<std::int32_t>(to - from)} : static_cast<std::int64_t>(to - from);
  };
  const std::int64_t step = difference(values[1], values[0]);
  return step == difference(values[2], values[1]) ? std::optional(step) : std::nullopt;
}

/// The lane size with which an instruction treats a vector register; 0 if it does not say.
unsigned lane_bytes(const Instruction& instruction, RegisterId id, Architecture architecture) {
  const std::string_view opcode = instruction.view.opcode;
  if (architecture == Architecture::systemz) {
    if (is_any(opcode, "?F*SB ?F*SBS")) return 4;
    if (is_any(opcode, "?F* VC*GB VCGDB VCLGDB")) return 8;
    const std::size_t size =
        std::string_view("BHFG").find(opcode[opcode.size() - (opcode.ends_with('S') ? 2 : 1)]);
    return size == std::string_view::npos ? 0 : 1U << size;
  }
  if (is_any(opcode, "ANDv* ORRv* EORv* BICv* ORNv* BSLv* BITv* BIFv* NOTv* EXTv* TBL* TBX*")) return 0;
  const std::string& text = instruction.text;
  for (const char file : {'v', 'z'}) {
    const std::size_t name = text.find(fmt::format(" {}{}.", file, id % 32));
    if (name != std::string::npos)
      return arm_letter_bytes(text[text.find_first_not_of("0123456789", text.find('.', name) + 1)]);
  }
  return 0;
}

/// For an untyped load or store: the lanes of the nearest instruction that uses or makes its value.
unsigned inferred_element_bytes(const Region& region, std::size_t position) {
  const Instruction& access = region.body[position];
  const auto& moved = access.loads ? access.writes : access.reads;
  const auto value = std::ranges::find(moved, RegisterFile::vector, &RegisterUse::file);
  if (value == moved.end()) return 0;
  const std::size_t size = region.body.size();
  for (std::size_t distance = 1; distance < std::min(size, lane_search_distance); ++distance) {
    const Instruction& other = region.body[(position + (access.loads ? distance : size - distance)) % size];
    if (std::ranges::count(access.loads ? other.reads : other.writes, value->id, &RegisterUse::id) == 0)
      continue;
    if (const unsigned lane = lane_bytes(other, value->id, region.target.architecture)) return lane;
    break;
  }
  return value->bits <= 64 ? value->bits / 8U : 0;
}

struct StreamElements {
  std::optional<std::int64_t> fewest;
  bool vectors = false;
  std::int64_t lanes = 1;  ///< of one register of the stream with the fewest
};

/// Only streams that touch every byte they pass count: the stride of a column says nothing of elements.
StreamElements stream_elements(const Region& region, const Strides& strides) {
  std::map<std::int64_t, std::int64_t> bytes_by_stride;
  for (const AccessPattern& access : strides.accesses)
    bytes_by_stride[access.stride.value_or(0)] += access.first.bytes;
  StreamElements found;
  for (const AccessPattern& access : strides.accesses) {
    const std::int64_t stride = access.stride.value_or(0);
    if (stride == 0 || stride > bytes_by_stride[stride] || stride < -bytes_by_stride[stride]) continue;
    const Instruction& instruction = region.body[access.instruction];
    std::int64_t element = effects_of(instruction, region.target).accesses[0].element_bytes;
    if (element == 0) element = inferred_element_bytes(region, access.instruction);
    found.vectors |= element != access.first.bytes;
    if (element == 0 || stride % element != 0) continue;
    if (found.fewest && *found.fewest <= std::abs(stride) / element) continue;
    found.fewest = std::abs(stride) / element;
    const std::int64_t registers = std::ranges::count(
        instruction.loads ? instruction.writes : instruction.reads, RegisterFile::vector, &RegisterUse::file);
    const bool split = region.target.architecture == Architecture::aarch64 && registers > 1;
    found.lanes = std::max<std::int64_t>(access.first.bytes / (split ? registers : 1) / element, 1);
  }
  return found;
}

bool separates_fields(const Instruction& instruction) {
  return is_any(instruction.view.opcode,
                "LD2* LD3* LD4* ST2* ST3* ST4* UZP* ZIP* TRN* TBL* MVE_VLD2* MVE_VLD4* MVE_VST2* MVE_VST4* "
                "VPERM VPDI VMRH* VMRL*");
}

/// Beside vector accesses, a counter counts trips if it steps by one, or by one for each whole vector, as
/// in an unrolled loop. Where the vectors are taken apart into fields, it counts structs.
bool counts_trips(std::int64_t counter, const StreamElements& streams, const Region& region) {
  if (counter == 1) return streams.vectors;
  return streams.lanes > 1 && *streams.fewest % (counter * streams.lanes) == 0 &&
         std::ranges::none_of(region.body, separates_fields);
}

/// The step of a register that is tested but is no part of an address. Loop-end instructions count trips.
std::optional<std::int64_t> counter_step(const Region& region, const Strides& strides) {
  std::array<bool, max_registers> tested{};
  std::array<bool, max_registers> excluded{};
  const Instruction* comparison = nullptr;
  for (const Instruction& instruction : region.body) {
    for (const RegisterUse& use : instruction.reads) {
      excluded[use.id] |= use.role == Role::address || instruction.control == ControlFlow::loop_end;
      if (instruction.control != ControlFlow::conditional) continue;
      tested[use.id] = true;
      if (use.role != Role::flags || comparison == nullptr) continue;
      for (const RegisterUse& compared : comparison->reads) tested[compared.id] = true;
    }
    if (std::ranges::count(instruction.writes, Role::flags, &RegisterUse::role) != 0)
      comparison = &instruction;
  }
  std::optional<std::int64_t> least;
  for (std::size_t id = 0; id < strides.steps.size(); ++id) {
    const std::int64_t step = std::abs(strides.steps[id].value_or(0));
    if (tested[id] && !excluded[id] && step != 0 && step <= most_elements)
      least = std::min(least.value_or(step), step);
  }
  return least;
}

}  // namespace

Strides find_strides(const Region& region, std::span<const RegisterValue> start_values) {
  AddressTracker tracker(region.target);
  for (const RegisterValue& start : region.entry_values) tracker.set(start.id, start.value);
  for (const RegisterValue& start : start_values) tracker.set(start.id, start.value);

  // The first pass is not sampled: it may use values that come from before the loop.
  Strides strides;
  for (const Instruction& instruction : region.body) {
    for (const MemoryAccess& access : tracker.step(instruction))
      strides.accesses.push_back({instruction.index, access});
  }
  std::vector<Samples> addresses(strides.accesses.size());
  std::array<Samples, first_vector_register> values{};
  for (std::size_t pass = 0; pass < Samples().size(); ++pass) {
    std::size_t n = 0;
    for (const Instruction& instruction : region.body) {
      for (const MemoryAccess& access : tracker.step(instruction)) addresses[n++][pass] = access.address;
    }
    for (RegisterId id = 0; id < first_vector_register; ++id) values[id][pass] = tracker.value(id);
  }

  for (std::size_t n = 0; n < addresses.size(); ++n) {
    AccessPattern& access = strides.accesses[n];
    access.stride = even_step(addresses[n], region.target.architecture == Architecture::thumb);
    access.first.address = (addresses[n][0] - static_cast<std::uint64_t>(access.stride.value_or(0))) &
                           address_mask(region.target.architecture);
  }
  for (std::size_t id = 0; id < values.size(); ++id) strides.steps[id] = even_step(values[id], true);
  return strides;
}

std::optional<unsigned> find_elements_per_iteration(const Region& region) {
  const Strides strides = find_strides(region);
  const StreamElements streams = stream_elements(region, strides);
  std::optional<std::int64_t> counter = counter_step(region, strides);
  if (counter && counts_trips(*counter, streams, region)) counter.reset();
  const bool counts_elements = counter && streams.fewest.value_or(*counter) % *counter == 0;
  const std::optional<std::int64_t> elements = counts_elements ? counter : streams.fewest;
  if (!elements) return std::nullopt;
  return static_cast<unsigned>(*elements);
}

}  // namespace portent
