#include <llvm/Support/MathExtras.h>

#include "isa/assemble/clang.h"
#include "sim/execute/platform/cortex_m.h"
#include "sim/execute/runtime/plan.h"

namespace portent {
namespace {

using Kind = PassedValue::Kind;

/// AAPCS32 with floats in registers.
class ThumbFrame {
 public:
  explicit ThumbFrame(char filler) : frame_(Architecture::thumb, filler) {}

  void add(const PassedValue& value) {
    std::vector<std::string_view> members = FrameWriter::float_members(value);
    if (value.kind == Kind::result && (!members.empty() || value.bytes.size() <= 4)) return;
    const bool scalar = value.kind == Kind::scalar || value.kind == Kind::result;
    const std::string bytes =
        scalar ? frame_.bytes_of(value, std::max<std::size_t>(size_of(value.type), 4)) : value.bytes;
    const std::size_t alignment =
        std::min<std::size_t>(value.kind == Kind::record ? value.alignment : bytes.size(), 8);
    if (value.kind == Kind::vector || is_float(value.type)) members = {bytes};
    if (members.empty()) return add_to_integers(bytes, alignment);
    if (!add_to_floats(members)) push(bytes, alignment);
  }

  CallFrame finish() { return frame_.finish(); }

 private:
  void push(std::string_view bytes, std::size_t alignment) {
    frame_.push(bytes, alignment);
    stack_used_ = true;
  }

  /// What needs eight bytes' alignment starts in an even register. A struct may run over onto an empty stack.
  void add_to_integers(std::string_view bytes, std::size_t alignment) {
    constexpr std::size_t registers = 4;
    frame_.skip_integers_to(llvm::alignTo(frame_.integers(), alignment == 8 ? 2 : 1));
    const std::size_t room = 4 * (registers - frame_.integers());
    const std::size_t taken = bytes.size() <= room ? bytes.size() : stack_used_ ? 0 : room;
    frame_.add_integers(bytes.substr(0, taken));
    if (taken == bytes.size()) return;
    frame_.skip_integers_to(registers);
    push(bytes.substr(taken), alignment);
  }

  /// They fill the lowest free s registers, even ones that an earlier double skipped.
  bool add_to_floats(std::span<const std::string_view> members) {
    const std::size_t each = llvm::divideCeil(members[0].size(), 4);
    for (std::size_t first = 0; first + each * members.size() <= 16; first += each) {
      const unsigned wanted = ((1U << each * members.size()) - 1) << first;
      if ((s_registers_used_ & wanted) != 0) continue;
      s_registers_used_ |= wanted;
      for (std::size_t n = 0; n < members.size(); ++n)
        frame_.put(portent_frame_floats + 4 * (first + n * each), members[n]);
      return true;
    }
    s_registers_used_ = ~0U;
    return false;
  }

  FrameWriter frame_;
  unsigned s_registers_used_ = 0;
  bool stack_used_ = false;
};

CallFrame frame_of(std::span<const PassedValue> arguments, char filler) {
  ThumbFrame frame(filler);
  for (const PassedValue& argument : arguments) frame.add(argument);
  return frame.finish();
}

std::uint64_t result_offset(const ReturnedPart& part, std::uint64_t previous_end) {
  return llvm::alignTo(previous_end, std::max<std::uint64_t>(part.bytes, 4));
}

QemuMachine machine_of(const Target& /*target*/) {
  return {.options = {"-machine", "mps3-an547", "-accel", "tcg,tb-size=32", "-nodefaults", "-nic", "none",
                      "-display", "none", "-chardev", "stdio,id=console", "-semihosting-config",
                      "enable=on,target=native,chardev=console", "-kernel"},
          .plugin_arguments = ""};
}

}  // namespace

const Platform& thumb_platform() {
  static constexpr Platform platform{
      .make_frame = frame_of,
      .kept = {.callee_saved = slot_bits(4, 11) | kept_floats,
               .arguments = 0,
               .scratch = 0,
               .stack = 13,
               .link = 14,
               .frame = 11,
               .integer_prefixes = "r",
               .float_prefix = 'd',
               .control_name = "fpscr",
               .round_up = 1 << 22,
               .round_down = 2 << 22},
      .vector_result_offset = result_offset,
      .function_pointer_bit = 1,
      .memory_map = cortex_m_memory_map,
      .link_command = cortex_m_link_command,
      .drivers_main = "main",
      .library_packages =
          [](const Target&) { return std::string("picolibc-arm-none-eabi gcc-arm-none-eabi"); },
      .find_libraries = [](const Target&) { return find_picolibc(); },
      .qemu = {"qemu-system-arm", "PORTENT_QEMU_ARM", "10.0 to 10.2"},
      .qemu_machine = machine_of,
  };
  return platform;
}

}  // namespace portent
