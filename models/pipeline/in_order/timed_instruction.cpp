#include "models/pipeline/in_order/timed_instruction.h"

#include <algorithm>

namespace portent::in_order {
namespace {

bool is_vector(const Instruction& instruction, const Target& target) {
  const auto whole_vector = [&](const OperandView& operand) {
    return operand.kind == OperandView::Kind::reg && operand.file == RegisterFile::vector &&
           operand.bits >= target.vector_bits;
  };
  const auto predicate = [](const RegisterUse& use) { return use.file == RegisterFile::predicate; };
  return std::ranges::any_of(instruction.view.operands, whole_vector) ||
         std::ranges::any_of(instruction.reads, predicate) ||
         std::ranges::any_of(instruction.writes, predicate);
}

}  // namespace

TimedInstruction::TimedInstruction(const Instruction& instruction, const CoreDescription& core)
    : timing(core.timing(instruction)) {
  traits = *timing.rule->in_order;
  taken_penalty = traits.taken_penalty.value_or(core.in_order->branches.taken_penalty);
  vector = instruction.control == ControlFlow::none && is_vector(instruction, core.target);
  serializing = timing.rule->serializing;
  issue_cycles = std::max(1U, (timing.slots + core.dispatch_width - 1) / core.dispatch_width);

  if (!timing.rule->breaks_dependence) {
    for (const RegisterUse& use : instruction.reads) {
      const ReadTiming read = timing.read_of(use.role, use.operand);
      reads.push_back({read.from, read.late, use.id});
    }
  }
  for (const RegisterUse& use : instruction.writes) {
    writes.push_back({static_cast<std::uint16_t>(timing.latency_of(use.role, use.operand)), use.id,
                      use.role == Role::writeback ? std::uint8_t{0} : timing.region});
    latency = std::max<unsigned>(latency, writes.back().latency);
  }
  port_cycles = issue_cycles;
  for (const MicroOp& micro_op : timing.micro_ops) {
    const std::vector<PortMask>& choices = core.port_groups[micro_op.group].choices;
    claims.push_back(
        {choices.data(), static_cast<std::uint16_t>(choices.size()), micro_op.delay, micro_op.hold});
    port_cycles = std::max<unsigned>(port_cycles, micro_op.delay + micro_op.hold);
  }
}

}  // namespace portent::in_order
