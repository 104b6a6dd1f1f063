#include "models/pipeline/in_order/timed_instruction.h"

#include <algorithm>
#include <bit>
#include <span>

namespace portent::in_order {
namespace {

bool works_by_beats(const Instruction& instruction, const Target& target) {
  const auto whole_vector = [&](const OperandView& operand) {
    return operand.kind == OperandView::Kind::reg && operand.file == RegisterFile::vector &&
           operand.bits >= target.vector_bits;
  };
  const auto predicate = [](const RegisterUse& use) { return use.file == RegisterFile::predicate; };
  return std::ranges::any_of(instruction.view.operands, whole_vector) ||
         std::ranges::any_of(instruction.reads, predicate) ||
         std::ranges::any_of(instruction.writes, predicate);
}

Kind kind_of(const Instruction& instruction, const Target& target) {
  if (instruction.control == ControlFlow::loop_end) return Kind::loop_end;
  if (!works_by_beats(instruction, target)) return Kind::scalar;
  return instruction.loads    ? Kind::vector_load
         : instruction.stores ? Kind::vector_store
                              : Kind::vector_arithmetic;
}

QuadMask quad_of(const RegisterUse& use) { return QuadMask{1} << use.id / quad_units; }

bool opens_quad(std::span<const RegisterUse> uses) {
  const RegisterUse& first = uses.front();
  if (uses.size() < quad_units || first.id % quad_units != 0) return false;
  for (unsigned unit = 1; unit < quad_units; ++unit) {
    const RegisterUse& use = uses[unit];
    if (use.id != first.id + unit || use.operand != first.operand || use.role != first.role) return false;
  }
  return true;
}

template <typename Visit>
void for_each_register(std::span<const RegisterUse> uses, const Visit& visit) {
  while (!uses.empty()) {
    const bool quad = opens_quad(uses);
    visit(uses.front(), quad);
    uses = uses.subspan(quad ? quad_units : 1);
  }
}

TimedInstruction::Claim claim_of(const MicroOp& micro_op, std::span<const PortMask> choices) {
  using Form = TimedInstruction::Claim::Form;
  const int first = std::popcount(choices.front());
  Form form = Form::any;
  if (choices.size() == 1 && first <= 2) form = first == 1 ? Form::one : Form::both;
  if (choices.size() == 2 && first == 1 && std::has_single_bit(choices.back())) form = Form::either;
  return {choices,
          form,
          static_cast<std::uint8_t>(std::countr_zero(choices.front())),
          static_cast<std::uint8_t>(std::bit_width(choices.back()) - 1),
          micro_op.delay,
          micro_op.hold};
}

}  // namespace

TimedInstruction::TimedInstruction(const Instruction& instruction, const CoreDescription& core)
    : timing(core.timing(instruction)) {
  traits = *timing.rule->in_order;
  taken_penalty = traits.taken_penalty.value_or(core.in_order->branches.taken_penalty);
  kind = kind_of(instruction, core.target);
  serializing = timing.rule->serializing;
  slots = timing.slots;
  issue_cycles = std::max(1U, (timing.slots + core.dispatch_width - 1) / core.dispatch_width);
  micro_ops = timing.micro_ops.size();

  if (!timing.rule->breaks_dependence) {
    for_each_register(instruction.reads, [&](const RegisterUse& use, bool quad) {
      const ReadTiming read = timing.read_of(use.role, use.operand);
      quads_read |= quad ? quad_of(use) : 0;
      Read& entry = reads.emplace_back(Read{.id = use.id, .quad = quad});
      for (std::size_t region = 0; region < max_regions; ++region) {
        const int late = (read.from >> region & 1U) != 0 ? read.late : 0;
        entry.delay[region] = static_cast<std::int16_t>(core.crossing[region][timing.region] - late);
      }
    });
  }
  for_each_register(instruction.writes, [&](const RegisterUse& use, bool quad) {
    const auto cycles = static_cast<std::uint16_t>(timing.latency_of(use.role, use.operand));
    writes.push_back({cycles, use.id, use.role == Role::writeback ? std::uint8_t{0} : timing.region, quad});
    latency = std::max<unsigned>(latency, cycles);
    (quad ? quads_filled : quads_split) |= quad_of(use);
  });
  port_cycles = issue_cycles;
  for (const MicroOp& micro_op : timing.micro_ops) {
    claims.push_back(claim_of(micro_op, core.port_groups[micro_op.group].choices));
    port_cycles = std::max<unsigned>(port_cycles, micro_op.delay + micro_op.hold);
  }
  ordinary = instruction.control == ControlFlow::none && !serializing && issue_cycles == 1;
  plain = ordinary && claims.size() == 1 && claims[0].form == Claim::Form::one && claims[0].delay == 0;
}

}  // namespace portent::in_order
