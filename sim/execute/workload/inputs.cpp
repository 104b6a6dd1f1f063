#include "sim/execute/workload/inputs.h"

#include <fmt/format.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <random>

#include "isa/arch/architecture.h"
#include "isa/support/files.h"
#include "sim/execute/platform/memory_map.h"
#include "sim/execute/workload/struct_layout.h"

namespace portent {
namespace {

/// The standard fixes this engine's output, but not that of its distributions.
using Random = std::mt19937_64;

std::uint64_t bits_of(const Number& number, ElementType type, const Params& params) {
  if (is_float(type)) return float_bits(type, real_value(number, params));
  return evaluate(std::get<Expression>(number), params);
}

class Filler {
 public:
  Filler(const Buffer& buffer, const PlacedBuffer& place, Architecture architecture, const Params& params,
         std::uint64_t seed, char* memory)
      : buffer_(buffer),
        params_(params),
        architecture_(architecture),
        type_(place.type),
        size_(size_of(place.type)),
        count_(place.count),
        bytes_(memory + place.offset),
        random_(llvm::xxh3_64bits(buffer.name) + seed) {}

  void fill() {
    switch (buffer_.fill) {
      case Buffer::Fill::random:
        is_float(type_) ? fill_random_floats() : fill_random_integers();
        break;
      case Buffer::Fill::zero:
      case Buffer::Fill::fields:
        break;
      case Buffer::Fill::iota:
        count_up();
        break;
      case Buffer::Fill::permutation:
        count_up();
        shuffle_into_one_cycle();
        break;
      case Buffer::Fill::values:
        repeat_values();
        break;
      case Buffer::Fill::file:
        copy_file();
        break;
    }
    if (buffer_.last && count_ > 0) put(count_ - 1, bits_of(*buffer_.last, type_, params_));
  }

 private:
  char* element(std::uint64_t index) const { return bytes_ + index * size_; }
  void put(std::uint64_t index, std::uint64_t bits) {
    store_bits(architecture_, element(index), size_, bits);
  }

  void fill_random_floats() {
    const double least = buffer_.range.empty() ? -1 : real_value(buffer_.range[0], params_);
    const double greatest = buffer_.range.empty() ? 1 : real_value(buffer_.range[1], params_);
    for (std::uint64_t i = 0; i < count_; ++i) {
      const double share = static_cast<double>(random_() >> 11) * 0x1p-53;
      put(i, float_bits(type_, least + (greatest - least) * share));
    }
  }

  void fill_random_integers() {
    const std::uint64_t least = buffer_.range.empty() ? 0 : bits_of(buffer_.range[0], type_, params_);
    const std::uint64_t values =
        buffer_.range.empty() ? 0 : bits_of(buffer_.range[1], type_, params_) - least + 1;
    for (std::uint64_t i = 0; i < count_; ++i) put(i, least + (values == 0 ? random_() : random_() % values));
  }

  void count_up() {
    const bool real = is_float(type_);
    for (std::uint64_t i = 0; i < count_; ++i) put(i, real ? float_bits(type_, static_cast<double>(i)) : i);
  }

  /// Sattolo's shuffle, so that following the indices visits every element.
  void shuffle_into_one_cycle() {
    for (std::uint64_t i = count_; i-- > 1;)
      std::swap_ranges(element(i), element(i + 1), element(random_() % i));
  }

  void repeat_values() {
    std::vector<std::uint64_t> values(buffer_.values.size());
    std::ranges::transform(buffer_.values, values.begin(),
                           [&](const Number& value) { return bits_of(value, type_, params_); });
    for (std::uint64_t i = 0; i < count_; ++i) put(i, values[i % values.size()]);
  }

  void copy_file() {
    const std::string contents = read_bytes(buffer_.file, max_buffer_bytes);
    const std::size_t stored = size_of(buffer_.type);
    if (contents.size() < count_ * stored) {
      throw Error(buffer_.location,
                  fmt::format("{} holds fewer than {} elements", buffer_.file.string(), count_));
    }
    for (std::uint64_t i = 0; i < count_; ++i) {
      std::copy_n(&contents[i * stored], size_, element(i));
      if (info_of(architecture_).big_endian) std::reverse(element(i), element(i + 1));
    }
  }

  const Buffer& buffer_;
  const Params& params_;
  Architecture architecture_;
  ElementType type_;
  std::size_t size_;
  std::uint64_t count_;
  char* bytes_;
  Random random_;
};

std::vector<PlacedBuffer> place_buffers(const Workload& workload, Architecture architecture,
                                        const Params& params) {
  std::vector<PlacedBuffer> places;
  std::uint64_t end = 0;
  std::uint64_t bytes = 0;
  for (const Buffer& buffer : workload.buffers) {
    const ElementType type = resolve(buffer.type, architecture);
    const std::uint64_t struct_bytes = lay_out_struct(buffer.fields, architecture, params).size;
    const std::uint64_t scale = std::max<std::uint64_t>(struct_bytes, 1);
    const std::uint64_t count =
        llvm::SaturatingMultiply(static_cast<std::uint64_t>(evaluate(buffer.count, params)), scale);
    if (count > (max_buffer_bytes - bytes) / size_of(type)) {
      throw Error(buffer.location, fmt::format("the count of '{}' is out of range", buffer.name));
    }
    const std::uint64_t alignment = std::max<std::uint64_t>(buffer.align, size_of(type));
    const std::uint64_t earliest = end + guard_bytes + buffer.padding.before * size_of(type);
    places.push_back({type, llvm::alignTo(earliest, alignment), count, buffer.padding, struct_bytes});
    end = places.back().padded_end();
    bytes += count * size_of(type);
  }
  return places;
}

/// No two guards are alike, so that copying one over another shows.
void fill_guards(CallInputs& inputs) {
  Random random(inputs.buffers.size());
  const auto fill = [&](std::uint64_t begin, std::uint64_t end) {
    std::generate_n(inputs.memory.data() + begin, end - begin, [&] { return static_cast<char>(random()); });
  };
  std::uint64_t end = 0;
  for (const PlacedBuffer& place : inputs.buffers) {
    fill(end, place.offset);
    end = place.end();
  }
  fill(end, inputs.memory.size());
}

PassedValue value_of(const Argument& argument, const CallInputs& inputs, Architecture architecture,
                     const Params& params) {
  const ElementType type = resolve(argument.type, architecture);
  if (!argument.buffer) return {type, bits_of(argument.value, type, params)};
  const PlacedBuffer& place = inputs.buffers[*argument.buffer];
  return {type,
          inputs.pointers[*argument.buffer] + evaluate(argument.offset, params) * place.element_bytes()};
}

void fill_structs(const Buffer& buffer, const PlacedBuffer& place, Architecture architecture, Params params,
                  CallInputs& inputs) {
  const StructLayout layout = lay_out_struct(buffer.fields, architecture, params);
  const auto [index, is_free] = params.emplace(struct_index_name, 0);
  for (std::uint64_t start = place.offset; start < place.end(); start += layout.size) {
    for (const StructLayout::Member& member : layout.members) {
      const PassedValue value = value_of(*member.field, inputs, architecture, params);
      const std::size_t size = size_of(value.type);
      for (std::uint64_t n = 0; n < member.count; ++n)
        store_bits(architecture, &inputs.memory[start + member.offset + n * size], size, value.bits);
    }
    index->second += is_free ? 1 : 0;
  }
}

std::vector<PassedValue> passed_values(std::span<const Argument> arguments, const Workload& workload,
                                       const CallInputs& inputs, Architecture architecture,
                                       const Params& params) {
  std::vector<PassedValue> values;
  for (const Argument& argument : arguments) {
    PassedValue& value = values.emplace_back(value_of(argument, inputs, architecture, params));
    if (argument.kind == Argument::Kind::scalar) continue;
    const PlacedBuffer& place = inputs.buffers[*argument.buffer];
    const StructLayout layout =
        lay_out_struct(workload.buffers[*argument.buffer].fields, architecture, params);
    value.kind = argument.kind;
    value.bytes = inputs.memory.substr(place.offset, place.end() - place.offset);
    value.alignment = std::max<std::size_t>(layout.alignment, size_of(place.type));
    if (argument.kind != Argument::Kind::vector)
      value.float_bytes = is_float(place.type) ? size_of(place.type) : layout.float_bytes();
  }
  return values;
}

}  // namespace

BufferLayout lay_out_buffers(const Workload& workload, Architecture architecture, const Params& params) {
  BufferLayout layout{.buffers = place_buffers(workload, architecture, params)};
  if (!layout.buffers.empty()) layout.size = layout.buffers.back().padded_end() + guard_bytes;
  const MemoryMap map = memory_map(workload, architecture);
  layout.address = layout.size <= map.buffers.size ? map.buffers.start : map.large_buffers.start;
  return layout;
}

CallInputs make_inputs(const Workload& workload, Architecture architecture, const Params& params,
                       std::uint64_t seed, std::span<const std::uint64_t> pointers) {
  CallInputs inputs{lay_out_buffers(workload, architecture, params)};
  for (std::size_t i = 0; i < inputs.buffers.size(); ++i)
    inputs.pointers.push_back(pointers.empty() ? inputs.address + inputs.buffers[i].offset : pointers[i]);
  inputs.memory.resize(inputs.size);
  fill_guards(inputs);
  for (std::size_t i = 0; i < inputs.buffers.size(); ++i) {
    Filler(workload.buffers[i], inputs.buffers[i], architecture, params, seed, inputs.memory.data()).fill();
  }
  for (std::size_t i = 0; i < inputs.buffers.size(); ++i) {
    if (inputs.buffers[i].struct_bytes != 0)
      fill_structs(workload.buffers[i], inputs.buffers[i], architecture, params, inputs);
  }
  for (const SetupCall& call : workload.setup)
    inputs.setup_frames.push_back(
        make_frame(architecture, passed_values(call.arguments, workload, inputs, architecture, params)));
  inputs.arguments = passed_values(workload.arguments, workload, inputs, architecture, params);
  inputs.frame = make_frame(architecture, inputs.arguments);
  return inputs;
}

}  // namespace portent
