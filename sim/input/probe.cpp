#include "sim/input/probe.h"

#include <llvm/ADT/Hashing.h>

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "isa/loop_trace.h"
#include "models/description/port_bound.h"
#include "sim/codegen/decisions/decision_table.h"
#include "sim/system/simulate.h"

namespace portent {
namespace {

static_assert(std::is_trivially_copyable_v<LoopProbe> && std::is_trivially_copyable_v<ProbeTotals>);

constexpr std::uint64_t steady_state_instructions = 3000;

/// The cycles of one element in loop mode, and what the ports and the width allow.
void time_in_loop_mode(const Compiled& code, const EmittedLoop& loop, const CoreDescription& core,
                       LoopProbe& probe) {
  const Program program = read_object(code.object, loop.source.function, core.target);
  const auto symbol = std::ranges::find(program.symbols, loop.source.function, &Symbol::name);
  if (symbol == program.symbols.end()) return;
  Region region{.kind = Region::Kind::loop, .target = core.target};
  std::vector<MicroOp> micro_ops;
  double slots = 0;
  for (const Instruction& instruction : program.instructions) {
    if (instruction.address < symbol->address + loop.begin ||
        instruction.address >= symbol->address + loop.end)
      continue;
    if (!region.body.empty() && region.body.back().control != ControlFlow::none) return;
    region.body.push_back(instruction);
    region.body.back().index = region.taken.size();
    region.taken.push_back(instruction.control != ControlFlow::none);
    const Timing timing = core.timing(instruction);
    micro_ops.insert(micro_ops.end(), timing.micro_ops.begin(), timing.micro_ops.end());
    slots += timing.slots;
  }
  if (region.body.empty() || region.body.back().branch_target != region.body.front().address) return;
  LoopTrace trace(region, {.instruction_budget = steady_state_instructions});
  probe.steady = static_cast<double>(simulate(trace, core).cycles) /
                 static_cast<double>(trace.measured_iterations()) / loop.elements_per_iteration;
  probe.bound =
      std::max(port_bound(core, micro_ops), slots / core.dispatch_width) / loop.elements_per_iteration;
}

std::uint64_t declined_in(const Compiled& code) {
  std::uint64_t declined = 0;
  for (const DecisionRecord& record : code.decisions) {
    const DecisionInfo* entry = &find_decision(record.name);
    if (!record.applied) declined |= std::uint64_t{1} << (entry - decision_table().data());
  }
  return declined;
}

}  // namespace

const LoopProbe* Probe::find(const LoopProbe& same_place) const {
  const auto found = std::ranges::find_if(loops, [&](const LoopProbe& loop) {
    return loop.source == same_place.source && loop.line == same_place.line;
  });
  return found == loops.end() ? nullptr : &*found;
}

std::string Probe::bytes() const {
  const ProbeTotals totals = *this;
  return std::string(reinterpret_cast<const char*>(&totals), sizeof totals)
      .append(reinterpret_cast<const char*>(loops.data()), loops.size() * sizeof(LoopProbe));
}

Probe Probe::from_bytes(std::string_view bytes) {
  ProbeTotals totals;
  std::memcpy(&totals, bytes.data(), sizeof totals);
  Probe probe{totals, std::vector<LoopProbe>((bytes.size() - sizeof totals) / sizeof(LoopProbe))};
  bytes.copy(reinterpret_cast<char*>(probe.loops.data()), bytes.size(), sizeof totals);
  return probe;
}

Probe probe_code(std::span<const CompiledSource> sources, const Screen& screen, const CoreDescription& core) {
  Probe probe;
  for (const auto& [source, code] : sources) {
    probe.fingerprint = llvm::hash_combine(probe.fingerprint, code.object);
    probe.code_bytes += code.code_bytes;
    probe.declined |= declined_in(code);
  }
  probe.repeated = screen.known.contains(probe.fingerprint);
  if (probe.repeated) return probe;
  for (const auto& [source, code] : sources) {
    for (const EmittedLoop& loop : code.loops) {
      LoopProbe place{source, loop.source.line, true, loop.facts()};
      if (loop.role != LoopRole::main || probe.find(place) != nullptr) continue;
      const auto is_twin = [&](const EmittedLoop& other) {
        return other.role == LoopRole::main && other.source.line == place.line;
      };
      const bool in_question =
          screen.loop == nullptr || (screen.loop->source == source && screen.loop->line == place.line);
      if (in_question && std::ranges::count_if(code.loops, is_twin) == 1)
        time_in_loop_mode(code, loop, core, place);
      probe.loops.push_back(place);
    }
  }
  probe.sole_loop = probe.loops.size() == 1 && sources.size() == 1;
  return probe;
}

bool rule_out(Probe& probe, const Screen& screen, double margin) {
  const LoopProbe* theirs = screen.loop == nullptr ? nullptr : screen.rival->find(*screen.loop);
  auto* ours = theirs == nullptr ? nullptr : const_cast<LoopProbe*>(probe.find(*theirs));
  if (ours == nullptr || ours->steady == 0 || theirs->elements == 0) return false;
  // In a short run the prologue and the remainder count for more than the steady state.
  constexpr unsigned long_run = 4;
  if (theirs->trips <
      long_run * std::max(ours->facts.elements_per_iteration, theirs->facts.elements_per_iteration))
    return false;
  // An out-of-order core can beat the steady state of an inner loop, by overlapping its runs.
  const double scale =
      theirs->steady == 0 ? 1 : std::min(1.0, theirs->cycles / (theirs->steady * theirs->elements));
  const double least = (theirs->steady == 0 ? ours->bound : ours->steady) * theirs->elements * scale;
  if (least <= theirs->cycles * margin) return false;
  ours->elements = theirs->elements;
  ours->trips = theirs->trips;
  ours->cycles = least;
  ours->bound *= theirs->elements;
  probe.cycles = screen.rival->cycles - theirs->cycles + least;
  probe.cost = screen.rival->cost * probe.cycles / screen.rival->cycles;
  probe.ran = false;
  return true;
}

void add_emitted_loop(const Result& result, const EmittedLoop& loop, std::uint64_t begin, std::uint64_t end,
                      const CoreDescription& core, LoopProbe& probe) {
  std::vector<double> ports(core.ports.size());
  double instructions = 0;
  double iterations = 0;
  const ListingLine* before = nullptr;
  for (const ListingLine& line : result.listing) {
    if (line.address < begin && (before == nullptr || line.address > before->address)) before = &line;
    if (line.address < begin || line.address >= end) continue;
    const double executions = result.per_repeat(static_cast<double>(line.executions));
    probe.cycles += result.per_repeat(line.cycles);
    instructions += executions;
    iterations = std::max(iterations, executions);
    for (std::size_t port = 0; port < line.ports.size(); ++port) ports[port] += line.ports[port] * executions;
  }
  probe.bound += std::max(std::ranges::max(ports), instructions / core.dispatch_width);
  probe.elements += iterations * loop.elements_per_iteration;
  // What stands just before a loop has run once for each entry.
  if (before != nullptr && iterations != 0) {
    const double entries = result.per_repeat(static_cast<double>(before->executions));
    probe.trips += iterations * loop.elements_per_iteration / std::min(entries, iterations);
  }
}

}  // namespace portent
