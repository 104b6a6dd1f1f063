#include <fmt/format.h>
#include <llvm/Support/MathExtras.h>

#include <bit>

#include "sim/execute/platform/linux.h"
#include "sim/execute/runtime/plan.h"

namespace portent {
namespace {

using Kind = PassedValue::Kind;

/// The s390x ELF ABI. A struct is passed as a number if it has the size of one, and otherwise by its address.
CallFrame frame_of(std::span<const PassedValue> arguments, char filler) {
  constexpr std::size_t save_area = 160;
  constexpr std::size_t vector_order[] = {0, 2, 4, 6, 1, 3, 5, 7};  // from v24
  FrameWriter frame(Architecture::systemz, filler, save_area);
  std::size_t floats = 0;
  std::size_t vectors = 0;
  for (PassedValue value : arguments) {
    if (value.kind == Kind::vector) {
      vectors < std::size(vector_order)
          ? frame.put(portent_frame_vectors + 16 * vector_order[vectors++], value.bytes)
          : frame.push(value.bytes, 8);
      continue;
    }
    const std::size_t size = value.bytes.size();
    if (value.kind == Kind::record && size <= 8 && std::has_single_bit(size)) {
      const ElementType real = size == 4 ? ElementType::f32 : ElementType::f64;
      value.type = value.float_bytes == size && size >= 4 ? real : ElementType::u64;
      value.bits = load_bits(Architecture::systemz, value.bytes.data(), size);
    }
    if (is_float(value.type) && floats < 4) {
      // A short float lies in the bytes of a register that a load takes from the lowest address.
      frame.put(portent_frame_floats + 8 * floats++, frame.bytes_of(value, size_of(value.type)));
    } else if (!is_float(value.type) && frame.integers() < 5) {
      frame.add_integers(frame.bytes_of(value, 8));
    } else {
      frame.push(frame.bytes_of(value, 8), 8);
    }
  }
  return frame.finish();
}

/// A scalar is in f0, and a vector in v24.
std::uint64_t result_offset(const ReturnedPart& part, std::uint64_t /*previous_end*/) {
  return part.type && part.bytes == size_of(*part.type) ? 0 : 16;
}

QemuMachine machine_of(const Target& target) {
  constexpr std::pair<const char*, const char*> facilities[] = {{"miscellaneous-extensions-2", "minste2"},
                                                                {"miscellaneous-extensions-3", "minste3"},
                                                                {"vector-enhancements-1", "vxeh"},
                                                                {"vector-enhancements-2", "vxeh2"}};
  std::string cpu = "max";
  for (const auto& [llvm_name, qemu_name] : facilities) {
    if (!has_feature(target, llvm_name)) cpu += fmt::format(",{}=off", qemu_name);
  }
  return {user_mode_options(cpu), ""};
}

}  // namespace

const Platform& systemz_platform() {
  static constexpr Platform platform{
      .make_frame = frame_of,
      .kept = {.callee_saved = slot_bits(6, 13) | kept_floats,
               .arguments = slot_bit(6),
               .scratch = 0,
               .stack = 15,
               .link = 14,
               .frame = 11,
               .integer_prefixes = "r",
               .float_prefix = 'f',
               .control_name = "fpc",
               .round_up = 2,
               .round_down = 3},
      .vector_result_offset = result_offset,
      .function_pointer_bit = 0,
      .memory_map = linux_memory_map,
      .link_command = linux_link_command,
      .drivers_main = "__real_main",
      .library_packages = [](const Target& target) { return linux_library_packages(target, "s390x"); },
      .find_libraries = find_linux_libraries,
      .qemu = {"qemu-s390x", "PORTENT_QEMU_S390X", "10.1 or 10.2"},
      .qemu_machine = machine_of,
  };
  return platform;
}

}  // namespace portent
