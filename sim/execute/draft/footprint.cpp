#include "sim/execute/draft/footprint.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>

#include "sim/execute/qemu/batch_reader.h"
#include "sim/execute/qemu/buffer_bounds.h"

namespace portent {
namespace {

void add_accesses(std::span<const Executed> ops, std::span<const Extent> extents, const BufferLayout& layout,
                  Footprint& footprint) {
  for (const Executed& op : ops) {
    ++footprint.work;
    for (const MemoryAccess& access : op.accesses()) {
      footprint.work += access.bytes;
      const auto extent =
          std::ranges::find_if(extents, [&](const Extent& each) { return each.zone.holds(access.address); });
      if (extent == extents.end()) continue;
      const std::size_t index = extent - extents.begin();
      const auto size = static_cast<std::int64_t>(layout.buffers[index].element_bytes());
      const auto offset = static_cast<std::int64_t>(access.address - extent->elements.start);
      TouchedRange& range = footprint.buffers[index];
      range = {std::min(range.first, llvm::divideFloorSigned(offset, size)),
               std::max(range.end, llvm::divideCeilSigned(offset + access.bytes, size))};
    }
  }
}

/// One run of QEMU, which traces the function at `function_address`. Returns how many footprints it dealt
/// with.
std::size_t trace_until_failure(const Executable& executable, const Workload& workload,
                                std::span<Footprint> footprints) {
  const Architecture architecture = executable.target.architecture;
  HarnessPlan plan(executable);
  std::vector<BufferLayout> layouts;
  for (const Footprint& footprint : footprints) {
    const CallInputs inputs = make_inputs(workload, architecture, footprint.params);
    plan.add_calls(inputs, 1, 1);
    layouts.push_back(static_cast<const BufferLayout&>(inputs));
  }
  Emulation run(executable, plan, Emulation::Detail::instructions, workload.limits.instructions);
  CodeMap code(executable);
  BatchReader reader(run, code);
  while (run.records().more()) {
    run.follow_record();
    const std::size_t call = run.returns();
    if (!run.in_call()) continue;
    if (call >= footprints.size()) return call;
    const std::vector<Extent> extents = buffer_extents(workload, layouts[call], architecture);
    while (run.in_call()) {
      const std::span<const Executed> ops = reader.read();
      if (ops.empty()) break;
      footprints[call].instructions += ops.size();
      add_accesses(ops, extents, layouts[call], footprints[call]);
    }
  }
  const std::string failure = run.finish().failure;
  if (failure.empty() || run.returns() == footprints.size()) return footprints.size();
  footprints[run.returns()].failure = failure;
  return run.returns() + 1;
}

}  // namespace

std::vector<Footprint> trace_footprints(const Executable& executable, const Workload& workload,
                                        std::span<const Params> settings) {
  std::vector<Footprint> footprints;
  for (const Params& params : settings)
    footprints.push_back({.params = params, .buffers = std::vector<TouchedRange>(workload.buffers.size())});
  std::vector<std::uint64_t> functions = executable.setup_addresses;
  functions.push_back(executable.function_address);
  Executable traced = executable;
  for (const std::uint64_t function : functions) {
    traced.function_address = function;
    for (Footprint& footprint : footprints) footprint.instructions = footprint.work = 0;
    for (std::size_t done = 0; done < footprints.size();)
      done += trace_until_failure(traced, workload, std::span(footprints).subspan(done));
  }
  return footprints;
}

}  // namespace portent
