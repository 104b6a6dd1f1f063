#include <algorithm>
#include <utility>

#include "isa/loop_trace.h"
#include "isa/loops/loop_finder.h"
#include "isa/program/function_names.h"
#include "sim/input/input_kinds.h"
#include "sim/input/instructions.h"

namespace portent {
namespace {

/// Shared by the regions of one input, so that thousands of them take no longer than their size warrants.
constexpr std::uint64_t input_instruction_budget = 2'000'000;

/// Of an archive's members, those count that have the chosen function, or else those that have loops.
std::vector<Region> regions_of(const std::vector<Program>& programs, const RegionSelection& selection) {
  std::vector<Region> regions;
  std::vector<std::string> left_out;
  for (const Program& program : programs) {
    std::vector<std::string> names(program.symbols.size());
    std::ranges::transform(program.symbols, names.begin(), &Symbol::name);
    if (programs.size() == 1 ||
        (!selection.function.empty() &&
         match_function(allowing_underscore(selection.function, names), names, {program.file})))
      return find_regions(program, selection);
    if (!selection.function.empty()) continue;
    if (LoopFinder(program.instructions).headers().empty()) {
      for (auto& [function, warning] : functions_beyond(program.instructions, program.target))
        left_out.push_back(std::move(warning));
      continue;
    }
    try {
      std::ranges::move(find_regions(program, selection), std::back_inserter(regions));
    } catch (const Error& error) {
      left_out.push_back(std::string("a member is left out: ") + error.what());
    }
  }
  if (regions.empty()) return find_regions(programs.front(), selection);
  std::ranges::move(left_out, std::back_inserter(regions.front().warnings));
  return regions;
}

class MachineCodeInput final : public Input {
 public:
  MachineCodeInput(const std::vector<Program>& programs, const Request& request, const CoreDescription& core)
      : Input(request, core), regions_(regions_of(programs, request.selection)) {}

  std::vector<Result> measure(const Decisions& decisions) override {
    check_decisions(decisions);
    std::vector<Result> results;
    results.reserve(regions_.size());
    Request shared = request();
    shared.analysis.regions = regions_.size();
    for (const Region& region : regions_) {
      results.push_back(measure_region(region, shared, core(), input_instruction_budget / regions_.size()));
    }
    return results;
  }

  /// Marked regions are versions of their own; among loops, a remainder is no version.
  void prepare_ranking(Input* /*first*/) override {
    if (std::ranges::all_of(regions_, &Region::remainder)) return;
    std::erase_if(regions_, [](const Region& region) { return region.remainder; });
  }

 private:
  std::vector<Region> regions_;
};

}  // namespace

Result measure_region(const Region& region, const Request& request, const CoreDescription& core,
                      std::uint64_t instruction_budget) {
  LoopOptions loop{.iterations = request.iterations};
  loop.instruction_budget = std::min(loop.instruction_budget, instruction_budget);
  auto first = std::make_unique<LoopTrace>(region, loop);
  AnalysisOptions analysis = request.analysis;
  analysis.iterations = first->measured_iterations();
  if (!analysis.elements) analysis.elements = region.elements_per_iteration;

  const auto make_trace = [&] {
    return first ? std::move(first) : std::make_unique<LoopTrace>(region, loop);
  };
  Result result = analyse(make_trace, core, analysis);
  result.name = region.name;
  result.loop = {region.id, region.location.line,
                 region.outer       ? "outer"
                 : region.remainder ? "remainder"
                                    : "main"};
  return result;
}

std::unique_ptr<Input> open_machine_code(const Request& request, const CoreDescription& core) {
  return open_programs(programs_of(request, core.target), request, core);
}

std::unique_ptr<Input> open_programs(const std::vector<Program>& programs, const Request& request,
                                     const CoreDescription& core) {
  return std::make_unique<MachineCodeInput>(programs, request, core);
}

}  // namespace portent
