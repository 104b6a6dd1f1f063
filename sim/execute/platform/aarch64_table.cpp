#include <llvm/Support/MathExtras.h>

#include "sim/execute/platform/linux.h"
#include "sim/execute/runtime/plan.h"

namespace portent {
namespace {

using Kind = PassedValue::Kind;

/// AAPCS64. Once an argument has gone to the stack, no later one of its class takes a register.
CallFrame frame_of(std::span<const PassedValue> arguments, char filler) {
  constexpr std::size_t registers = 8;
  FrameWriter frame(Architecture::aarch64, filler);
  std::size_t vectors = 0;
  for (const PassedValue& value : arguments) {
    if (value.kind == Kind::result) {
      frame.put(portent_frame_result, frame.bytes_of(value, 8));
      continue;
    }
    std::vector<std::string_view> members = FrameWriter::float_members(value);
    const bool by_address = value.kind == Kind::record && members.empty() && value.bytes.size() > 16;
    const std::string bytes =
        value.kind == Kind::scalar || by_address ? frame.bytes_of(value, 8) : value.bytes;
    if (value.kind == Kind::vector || is_float(value.type)) members = {bytes};
    if (members.empty() && frame.integers() + llvm::divideCeil(bytes.size(), 8) <= registers) {
      frame.add_integers(bytes);
    } else if (!members.empty() && vectors + members.size() <= registers) {
      for (const std::string_view member : members) frame.put(portent_frame_floats + 16 * vectors++, member);
    } else {
      members.empty() ? frame.skip_integers_to(registers) : void(vectors = registers);
      frame.push(bytes, value.kind == Kind::vector ? bytes.size() : 8);
    }
  }
  return frame.finish();
}

}  // namespace

const Platform& aarch64_platform() {
  static constexpr Platform platform{
      .make_frame = frame_of,
      .kept = {.callee_saved = slot_bits(19, 29) | kept_floats,
               .arguments = 0,
               .scratch = slot_bits(9, 15),
               .stack = 31,
               .link = 30,
               .frame = 29,
               .integer_prefixes = "xwr",
               .float_prefix = 'd',
               .control_name = "fpcr",
               .round_up = 1 << 22,
               .round_down = 2 << 22},
      .vector_result_offset = [](const ReturnedPart&, std::uint64_t end) { return llvm::alignTo(end, 16); },
      .function_pointer_bit = 0,
      .memory_map = linux_memory_map,
      .link_command = linux_link_command,
      .drivers_main = "__real_main",
      .library_packages = [](const Target& target) { return linux_library_packages(target, "arm64"); },
      .find_libraries = find_linux_libraries,
      .qemu = {"qemu-aarch64", "PORTENT_QEMU_AARCH64", "10.1 or 10.2"},
      .qemu_machine = aarch64_machine,
  };
  return platform;
}

}  // namespace portent
