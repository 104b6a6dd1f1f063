#include "models/pipeline/out_of_order/plan.h"

#include <algorithm>
#include <iterator>
#include <tuple>

#include "models/pipeline/out_of_order/power_governor.h"

namespace portent::out_of_order {
namespace {

constexpr unsigned widest_dispatch = 64;

std::tuple<Task, unsigned> issue_order(const PlannedMicroOp& micro_op) {
  return {micro_op.task, micro_op.delay};
}

void allow_overdrafts(std::vector<PlannedMicroOp>& micro_ops, const OutOfOrderStructure& structure) {
  for (const IssueQueueShape& queue : structure.issue_queues) {
    int excess = -static_cast<int>(queue.entries);
    for (PlannedMicroOp& micro_op : micro_ops) {
      if ((micro_op.steering->ports & queue.ports) != 0)
        micro_op.overdraft = std::max(micro_op.overdraft, ++excess);
    }
  }
}

bool has_task(const Plan& plan, Task task) {
  return std::ranges::find(plan.micro_ops, task, &PlannedMicroOp::task) != plan.micro_ops.end();
}

PlannedRead plan_read(const RegisterUse& read, const Timing& consumer, const CoreDescription& core) {
  PlannedRead planned{.id = read.id};
  // So slow a producer that no late read is cut short by its latency.
  Timing producer{.latency = 100};
  for (; producer.region < std::min(core.regions.size() + 1, max_regions); ++producer.region) {
    const int latency = core.dependence_latency(producer, Role::data, 0, consumer, read.role, read.operand);
    planned.adjustment[producer.region] =
        static_cast<std::int8_t>(std::min(latency - producer.latency, INT8_MAX));
  }
  return planned;
}

/// A register that is read twice is waited for once, at the earlier need.
void add_read(std::vector<PlannedRead>& reads, const PlannedRead& read) {
  const auto same = std::ranges::find(reads, read.id, &PlannedRead::id);
  if (same == reads.end()) {
    reads.push_back(read);
    return;
  }
  std::ranges::transform(same->adjustment, read.adjustment, same->adjustment.begin(), std::ranges::max);
}

void plan_writes(const Instruction& instruction, Plan& plan) {
  for (const RegisterUse& write : instruction.writes) {
    const unsigned latency = plan.timing.latency_of(write.role, write.operand);
    const bool writeback = write.role == Role::writeback;
    plan.writes.push_back({.id = write.id,
                           .writeback = writeback,
                           .region = writeback ? std::uint8_t{0} : plan.timing.region,
                           .lead = static_cast<std::uint8_t>(std::min(latency, 255U)),
                           .latency = latency});
    plan.latency = std::max(plan.latency, latency);
  }
  for (PlannedWrite& write : plan.writes) {
    if (write.writeback || write.latency < plan.latency) write.after = Stage::issued;
  }
}

bool is_plain(const Plan& plan) {
  if (plan.micro_ops.size() != 1 || !plan.micro_ops.front().simple || plan.micro_ops.front().delay != 0)
    return false;
  return plan.power == 0 && plan.extra_dispatch_cycles == 0 && !plan.serializing &&
         !plan.same_pipe_forwarding && !plan.is_branch &&
         std::ranges::none_of(plan.writes, &PlannedWrite::writeback);
}

void plan_memory(const Instruction& instruction, Plan& plan) {
  // A store has its data in the last cycle of its latency, or after that if it loads them first.
  plan.store_data_late = std::max(plan.store_data_late + 1, plan.latency + (instruction.loads ? 1 : 0)) - 1;
  for (const RegisterUse& use : instruction.loads ? instruction.writes : instruction.reads) {
    if (use.role == Role::writeback || use.role == Role::address) continue;
    plan.piece_bytes = std::max(plan.piece_bytes, use.bits / 8U);
    plan.loads_vector |= instruction.loads && use.file == RegisterFile::vector;
  }
}

}  // namespace

Planner::Planner(const CoreDescription& core, PortMask allowed)
    : core_(core), structure_(*core.out_of_order) {
  steering_.reserve(core.port_groups.size());
  for (const PortGroup& group : core.port_groups) steering_.push_back(steer(group, allowed, structure_));
}

Plan Planner::plan(const Instruction& instruction) {
  Plan plan{.timing = core_.timing(instruction)};
  const Rule& rule = *plan.timing.rule;
  plan.latency = plan.timing.latency;
  plan.serializing = rule.serializing;
  plan.same_pipe_forwarding = rule.out_of_order->same_pipe_forwarding;
  plan.is_branch = instruction.control != ControlFlow::none;
  plan.micro_ops = plan_micro_ops(instruction, plan.timing);
  if (!plan.micro_ops.empty()) {
    plan.power = PowerGovernor::cost(rule.out_of_order->rate_limit);
    plan.pausing = plan.micro_ops.front();
    plan.pausing.simple = false;
    ++plan.pausing.hold;
  }
  if (!rule.breaks_dependence) plan_reads(instruction, plan);
  plan_writes(instruction, plan);
  plan_claims(instruction, plan);
  plan_dispatch(plan);
  plan_memory(instruction, plan);
  plan.plain = !instruction.stores && is_plain(plan);
  plan.lean = plan.plain && !instruction.loads && plan.writes.size() == 1 && plan.claims.size() == 1 &&
              plan.claims[0].entries == 1;
  return plan;
}

std::vector<PlannedMicroOp> Planner::plan_micro_ops(const Instruction& instruction, const Timing& timing) {
  std::vector<PlannedMicroOp> planned;
  for (const MicroOp& micro_op : timing.micro_ops) {
    Steering& steering = steering_[micro_op.group];
    const PlannedMicroOp next{
        .steering = &steering,
        .simple = micro_op.hold == 1 && std::ranges::all_of(steering.routes, &Route::single_ports),
        .task = micro_op.task,
        .delay = micro_op.delay,
        .hold = micro_op.hold};
    planned.insert(std::ranges::upper_bound(planned, issue_order(next), {}, issue_order), next);
  }
  if (planned.empty()) return planned;
  planned.front().task = Task::main;
  allow_overdrafts(planned, structure_);

  PlannedMicroOp* last_main = nullptr;
  for (auto op = planned.begin(); op != planned.end() && op->task == Task::main; ++op) {
    const auto rivals = std::count_if(planned.begin(), op, [&](const PlannedMicroOp& earlier) {
      return earlier.steering == op->steering && earlier.delay == op->delay;
    });
    op->expected = op->delay + rivals / op->steering->choice_count * op->hold;
    last_main = &*op;
  }
  const bool has_result = std::ranges::any_of(
      instruction.writes, [](const RegisterUse& write) { return write.role != Role::writeback; });
  if (has_result && (last_main->steering->ports & structure_.one_result_per_cycle) != 0 &&
      timing.latency > last_main->expected) {
    last_main->result_buses = structure_.one_result_per_cycle;
    last_main->result_after = timing.latency - last_main->expected;
  }
  return planned;
}

void Planner::plan_reads(const Instruction& instruction, Plan& plan) const {
  for (const RegisterUse& read : instruction.reads) {
    const PlannedRead planned = plan_read(read, plan.timing, core_);
    const bool is_data = read.role == Role::store_data;
    const bool apart = is_data && has_task(plan, Task::store_data);
    add_read(apart ? plan.store_data_reads : plan.reads, planned);
    if (read.role == Role::address) add_read(plan.address_reads, planned);
    if (is_data && !apart) {
      plan.store_data_late = std::max<int>(plan.timing.read_of(read.role, read.operand).late, 0);
    }
  }
}

void Planner::plan_claims(const Instruction& instruction, Plan& plan) const {
  std::array<unsigned, window_count> entries{};
  entries[load_queue_window] = instruction.loads ? 1 : 0;
  entries[store_queue_window] = instruction.stores ? 1 : 0;
  for (const RegisterUse& write : instruction.writes) {
    const auto file = static_cast<std::size_t>(write.file);
    const RenameFile& shape = structure_.registers[file];
    if (shape.count == 0 || plan.timing.rule->out_of_order->eliminated) continue;
    entries[file] += write.bits <= shape.packed_bits ? 1 : shape.values;
  }
  for (unsigned window = 0; window < window_count; ++window) {
    if (entries[window] == 0) continue;
    plan.claims.push_back({window, std::min(entries[window], window_capacity(structure_, window))});
  }
}

void Planner::plan_dispatch(Plan& plan) const {
  std::vector<unsigned> demand{plan.timing.slots, static_cast<unsigned>(plan.micro_ops.size())};
  for (const DispatchLimit& limit : structure_.dispatch_limits) {
    demand.push_back(std::ranges::count_if(
        plan.micro_ops, [&](const PlannedMicroOp& op) { return (op.steering->ports & ~limit.ports) == 0; }));
  }
  const std::vector<unsigned> lanes = dispatch_lanes(core_);
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    if (demand[lane] == 0) continue;
    plan.dispatch_demand |= std::uint64_t{std::min(demand[lane], lanes[lane])} << (8 * lane);
    plan.extra_dispatch_cycles = std::max(plan.extra_dispatch_cycles, (demand[lane] - 1) / lanes[lane]);
  }
}

std::vector<unsigned> dispatch_lanes(const CoreDescription& core) {
  const OutOfOrderStructure& structure = *core.out_of_order;
  std::vector<unsigned> lanes{std::min(core.dispatch_width, widest_dispatch),
                              structure.micro_op_width == 0 ? lane_capacity : structure.micro_op_width};
  std::ranges::transform(structure.dispatch_limits, std::back_inserter(lanes), &DispatchLimit::per_cycle);
  return lanes;
}

unsigned window_capacity(const OutOfOrderStructure& structure, std::size_t window) {
  if (window == load_queue_window) return structure.load_queue;
  if (window == store_queue_window) return structure.store_queue;
  const RenameFile& file = structure.registers[window];
  return (file.count - file.architectural) * file.values;
}

}  // namespace portent::out_of_order
