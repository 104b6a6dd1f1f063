#include "sim/validate/microbench/call_data.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>

#include "isa/arch/architecture.h"
#include "sim/execute/link/symbols.h"
#include "sim/execute/platform/cortex_m.h"
#include "sim/execute/runtime/plan.h"

namespace portent {
namespace {

constexpr std::uint64_t page_bytes = 4096;
constexpr std::uint64_t copy_alignment = 64;
/// Fewer bytes than this are written out, so that equal frames have equal text.
constexpr std::size_t least_included_bytes = 1024;
/// The runner's own globals, and gaps between sections.
constexpr std::uint64_t snapshot_slack = 16 * kib;

constexpr std::pair<MemoryKind, const char*> memories[] = {{MemoryKind::tcm, "tcm"},
                                                           {MemoryKind::sram, "sram"},
                                                           {MemoryKind::external, "external"},
                                                           {MemoryKind::flash, "flash"}};

/// The names are those that firmware's own linker script would put in RAM and in flash.
std::string section_of(const CallData::Group& group) {
  return (group.memory == MemoryKind::flash ? ".rodata.portent." : ".data.portent.") + group.name;
}

std::string open_section(const std::string& name, std::uint64_t alignment) {
  return fmt::format("\n  .section {}, \"{}\", %progbits\n  .balign {}\n", name,
                     name.starts_with(".data") ? "aw" : "a", alignment);
}

std::string global_label(const std::string& name) { return fmt::format("  .globl {0}\n{0}:\n", name); }

}  // namespace

CallData::CallData(const Executable& executable, std::span<const SurveyedBuffer> buffers)
    : executable_(executable),
      workload_(*executable.workload),
      architecture_(executable.target.architecture),
      word_(info_of(architecture_).pointer_bytes),
      buffers_(buffers) {
  if (!info_of(architecture_).bare_metal) {
    add_group({.name = "buffers", .room = memory_map(workload_, architecture_).buffers});
    return;
  }
  for (const auto& [memory, name] : memories) {
    const MemorySpan room = cortex_m_rooms(workload_, memory).buffers;
    if (std::ranges::any_of(buffers,
                            [&](const SurveyedBuffer& each) { return room.holds(each.padded.start); }))
      add_group({fmt::format("{}_buffers", name), memory, room});
  }
}

std::string CallData::label_of(std::size_t buffer) { return fmt::format("portent_buffer_{}", buffer); }

const CallData::TaggedInputs& CallData::inputs(std::size_t seed) {
  const auto [place, is_new] = inputs_.try_emplace(seed);
  if (!is_new) return place->second;
  std::vector<std::uint64_t> addresses;
  for (const SurveyedBuffer& buffer : buffers_) addresses.push_back(buffer.address - buffer.padded.start);
  place->second.offsets = make_inputs(workload_, architecture_, workload_.params, seed, addresses);
  // The first byte of a pointer must differ, in either byte order.
  for (std::size_t n = 0; n < addresses.size(); ++n)
    addresses[n] += std::uint64_t{1} << (8 * word_ - 2) | n << 8 | 1;
  place->second.tags = make_inputs(workload_, architecture_, workload_.params, seed, addresses);
  return place->second;
}

std::string_view CallData::bytes_of(const CallInputs& inputs, std::size_t buffer) const {
  return std::string_view(inputs.memory)
      .substr(inputs.buffers[buffer].padded_offset(), buffers_[buffer].padded.size);
}

void CallData::add_group(Group group) {
  std::uint64_t alignment = page_bytes;
  std::string text = global_label("portent_" + group.name);
  for (std::size_t n = 0; n < buffers_.size(); ++n) {
    const SurveyedBuffer& buffer = buffers_[n];
    if (!group.room.holds(buffer.padded.start)) continue;
    alignment = std::max(alignment, workload_.buffers[n].align);
    text += fmt::format("  .space {}\n", buffer.padded.start - group.room.start - group.size) +
            global_label(label_of(n));
    text += data_of(bytes_of(inputs(0).offsets, n), bytes_of(inputs(0).tags, n));
    group.size = buffer.padded.end() - group.room.start;
  }
  const std::uint64_t guard = std::min(guard_bytes, group.room.size - group.size);
  group.size += guard;
  buffer_text_ += open_section(section_of(group), alignment) + text + fmt::format("  .space {}\n", guard);
  groups_.push_back(std::move(group));
}

std::string CallData::plain_data(std::string_view bytes) {
  if (bytes.empty()) return "";
  if (bytes.find_first_not_of('\0') == std::string_view::npos)
    return fmt::format("  .space {}\n", bytes.size());
  if (bytes.size() < least_included_bytes)
    return fmt::format("  .byte {}\n", fmt::join(llvm::arrayRefFromStringRef(bytes), ","));
  binary_ += bytes;
  return fmt::format("  .incbin \"inputs.bin\", {}, {}\n", binary_.size() - bytes.size(), bytes.size());
}

std::string CallData::data_of(std::string_view offsets, std::string_view tags) {
  std::string text;
  for (;;) {
    const std::size_t plain = std::ranges::mismatch(offsets, tags).in1 - offsets.begin();
    text += plain_data(offsets.substr(0, plain));
    if (plain == offsets.size()) return text;
    check(plain + word_ <= offsets.size(), "inputs differ only in whole pointers");
    const std::uint64_t offset = load_bits(architecture_, &offsets[plain], word_);
    const std::uint64_t buffer = (load_bits(architecture_, &tags[plain], word_) - offset) >> 8 & 0xffff;
    text +=
        fmt::format("  .{}byte {} {:+}\n", word_, label_of(buffer), llvm::SignExtend64(offset, 8 * word_));
    offsets.remove_prefix(plain + word_);
    tags.remove_prefix(plain + word_);
  }
}

std::size_t CallData::first_seed_like(std::size_t buffer, std::size_t seed) {
  std::size_t first = 0;
  while (first < seed && bytes_of(inputs(first).tags, buffer) != bytes_of(inputs(seed).tags, buffer)) ++first;
  return first;
}

std::string CallData::copy_of(std::size_t buffer, std::size_t seed) {
  const std::string name = fmt::format("portent_copy_{}_{}", buffer, seed);
  if (!copies_.contains(name)) {
    copies_[name] = data_of(bytes_of(inputs(seed).offsets, buffer), bytes_of(inputs(seed).tags, buffer));
    copied_bytes_ += buffers_[buffer].padded.size + copy_alignment;
  }
  return name;
}

std::string CallData::table_of(std::span<const std::uint32_t> numbers) {
  std::string bytes(numbers.size_bytes(), '\0');
  for (std::size_t n = 0; n < numbers.size(); ++n) store_bits(architecture_, &bytes[4 * n], 4, numbers[n]);
  const std::string name = fmt::format("portent_table_{}", copies_.size());
  copies_[name] = plain_data(bytes);
  copied_bytes_ += bytes.size() + copy_alignment;
  return name;
}

std::string CallData::caller(const CallFrame& offsets, const CallFrame& tags,
                             std::span<const std::size_t> places, bool clobbers) {
  std::string text = fmt::format("{}, {:d}", offsets.bytes.size() - portent_frame_stack, clobbers);
  for (const std::size_t place : places) text += fmt::format(", {}", place);
  text += "\n" + data_of(offsets.bytes, tags.bytes);
  return callers_.try_emplace(text, fmt::format("portent_caller_{}", callers_.size())).first->second;
}

/// Passes only the words that hold arguments, so that little runs between calls that follow each other.
std::string CallData::function_caller(std::size_t seed) {
  const auto& [offsets, tags] = inputs(seed);
  const std::string filled = make_frame(architecture_, offsets.arguments, '\xff').bytes;
  std::vector<std::size_t> places;
  for (std::size_t at = 0; at < filled.size(); ++at) {
    if (filled[at] == offsets.frame.bytes[at]) places.push_back(at / word_ * word_);
  }
  places.erase(std::ranges::unique(places).begin(), places.end());
  return caller(offsets.frame, tags.frame, places, workload_.calls == 1 || !workload_.clobbers.empty());
}

std::string CallData::setup_caller(std::size_t seed, std::size_t call) {
  const auto& [offsets, tags] = inputs(seed);
  std::vector<std::size_t> places;
  for (std::size_t at = 0; at < offsets.setup_frames[call].bytes.size(); at += word_) places.push_back(at);
  return caller(offsets.setup_frames[call], tags.setup_frames[call], places, true);
}

/// What the workload leaves free of the SRAM, or else of the external memory.
MemorySpan CallData::room_for_copies(bool keeps_state) const {
  std::uint64_t needed = copied_bytes_;
  for (const bool writable : {false, true}) {
    for (const MemorySpan section : data_sections(*executable_.elf, writable))
      needed += keeps_state ? section.size + snapshot_slack : 0;
  }
  const auto free_after_buffers = [&](MemoryKind memory, std::uint64_t end) {
    const auto group = std::ranges::find(groups_, memory, &Group::memory);
    const std::uint64_t start = cortex_m_rooms(workload_, memory).buffers.start +
                                (group == groups_.end() ? 0 : llvm::alignTo(group->size, page_bytes));
    return MemorySpan{start, end - start};
  };
  const Placements& placed = workload_.memory;
  const Rooms sram = cortex_m_rooms(workload_, MemoryKind::sram);
  const bool holds_data =
      placed.globals.memory == MemoryKind::sram || placed.constants.memory == MemoryKind::sram;
  const MemorySpan on_chip = free_after_buffers(MemoryKind::sram, (holds_data ? sram.data : sram.code).start);
  if (needed <= on_chip.size) return on_chip;
  return free_after_buffers(MemoryKind::external,
                            cortex_m_rooms(workload_, MemoryKind::external).buffers.end());
}

void CallData::add_to(Bundle& bundle, BenchBuild& build) const {
  const bool bare = info_of(architecture_).bare_metal;
  const std::string macros = fmt::format("{}.inc", to_string(architecture_));
  const std::string copies = bare ? ".rodata.portent.copies" : ".data.portent.copies";
  std::string text = fmt::format("#include \"{}\"\n\n  nothing\n", macros);
  for (const auto& [arguments, name] : callers_) text += fmt::format("  caller {}, {}", name, arguments);
  if (!workload_.driver.empty()) text += "  stand_in\n";
  text += buffer_text_ + open_section(copies, copy_alignment);
  for (const auto& [name, data] : copies_)
    text += fmt::format("  .balign {}\n", copy_alignment) + global_label(name) + data;

  add_shipped(bundle, macros);
  bundle["data.S"] = text;
  bundle["inputs.bin"] = binary_;
  build.inputs.emplace_back("data.S");
  if (!bare) return;
  for (const Group& group : groups_)
    build.sections.push_back({group.name, section_of(group), {group.room.start, group.size}});
  build.sections.push_back({copies_region, copies, room_for_copies(build.keeps_state)});
}

}  // namespace portent
