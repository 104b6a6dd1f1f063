#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "isa/program/function_names.h"
#include "sim/input/input_kinds.h"

namespace portent {
namespace {

const EmittedLoop* emitted_loop_of(const Region& region, const Program& program, const Compiled& compiled) {
  const auto symbol = std::ranges::find(program.symbols, region.function, &Symbol::name);
  if (region.kind != Region::Kind::loop || symbol == program.symbols.end()) return nullptr;
  const std::uint64_t offset = region.body.front().address - symbol->address;
  const auto found = std::ranges::find_if(compiled.loops, [&](const EmittedLoop& loop) {
    return loop.source.function == region.function && loop.begin <= offset && offset < loop.end;
  });
  return found == compiled.loops.end() ? nullptr : &*found;
}

/// The unroller's remainders lose their tag, but keep their line.
const EmittedLoop* loop_at_same_line(const Region& region, const Compiled& compiled) {
  const auto found = std::ranges::find_if(compiled.loops, [&](const EmittedLoop& loop) {
    return loop.source.function == region.function && loop.source.line == region.location.line;
  });
  return region.kind != Region::Kind::loop || region.location.line == 0 || found == compiled.loops.end()
             ? nullptr
             : &*found;
}

/// Markers in inline assembly are comments, which an object does not keep.
Program program_of(const Compiled& compiled, const SourceModule& source, const Target& target,
                   bool with_markers) {
  Program program = read_object(compiled.object, source.file, target);
  if (with_markers && (compiled.assembly.find("LLVM-MCA-") != std::string::npos ||
                       compiled.assembly.find("OSACA-") != std::string::npos)) {
    program.marked = assemble(compiled.assembly, source.file, target).marked;
    for (MarkedRange& range : program.marked) {
      range.location = range.begin < range.end ? program.instructions.at(range.begin).location
                                               : SourceLocation{source.file};
    }
  }
  return program;
}

/// C, C++ or LLVM IR in loop mode.
class SourceInput final : public Input {
 public:
  SourceInput(const Request& request, const CoreDescription& core)
      : Input(request, core), source_(load_source(request.input, core.target, request.compiler_flags)) {}

  const SourceModule* source() const override { return &source_; }

  std::vector<Result> measure(const Decisions& decisions) override {
    check_decisions(decisions);
    return measure_code(decisions, compile_variant(decisions));
  }

  /// The loop that variants are ranked by stands for the whole, and its cycles are those of one element.
  Probe probe(const Decisions& decisions, const Screen& screen) override {
    set_effort({.test_causes = false});
    CompiledSource compiled{0, compile_variant(decisions)};
    const std::optional<unsigned> chosen = request().selection.loop;
    const std::vector<EmittedLoop> all = compiled.code.loops;
    std::erase_if(compiled.code.loops,
                  [&](const EmittedLoop& loop) { return chosen && loop.source.id != *chosen; });
    Probe probe = probe_code({&compiled, 1}, screen, core());
    if (probe.repeated) return probe;
    compiled.code.loops = all;
    const Result result = measure_code(decisions, compiled.code).front();
    probe.cost = probe.cycles = result.cycles_per_element().value_or(result.cycles_per_repeat());
    probe.sole_loop &= choice_.empty();
    for (LoopProbe& loop : probe.loops) loop.cycles = probe.cycles;
    return probe;
  }

  std::vector<Result> measure_code(const Decisions& decisions, const Compiled& compiled) {
    const Program program = program_of(compiled, source_, core().target, !request().selection.loop);
    // The user's number is a source loop's, which outlasts every decision; not an emitted one's.
    RegionSelection selection = request().selection;
    const std::optional<unsigned> chosen = std::exchange(selection.loop, std::nullopt);

    std::vector<Result> results;
    std::vector<Result> outer;
    for (Region& region : find_regions(program, selection)) {
      if (region.outer) {
        if (!chosen) outer.push_back(measure_region(region, request(), core()));
        continue;
      }
      const EmittedLoop* loop = emitted_loop_of(region, program, compiled);
      const EmittedLoop* origin = loop != nullptr ? loop : loop_at_same_line(region, compiled);
      if (chosen && (origin == nullptr || origin->source.id != *chosen)) continue;
      if (origin != nullptr) {
        region.remainder = loop == nullptr || loop->role != LoopRole::main;
        if (ranking_ && region.remainder) continue;
        region.id = origin->source.id;
        if (origin->incidental) incidental_.insert(region.id);
        region.name = fmt::format("{} loop {}", source_name(region.function), region.id);
      }
      if (loop != nullptr) region.elements_per_iteration = loop->elements_per_iteration;
      if (region.kind == Region::Kind::whole && !selection.whole) {
        region.warnings.emplace_back("the generated code has no loop, so all of it is timed as one body");
      }
      Result& result = results.emplace_back(measure_region(region, request(), core()));
      describe_generated(result, decisions, compiled, loop);
      add_warnings(result, decisions);
    }
    if (results.empty()) {
      throw Error({source_.file},
                  "the chosen loop is not in the generated code: it was unrolled away, holds a "
                  "call or became one; measure the function through a workload ('portent init')");
    }
    // A remainder may come first in the code.
    std::ranges::stable_sort(results, {}, [](const Result& result) {
      return std::pair(result.loop->id, result.loop->role != "main");
    });
    for (Result& loop : outer) {
      loop.loop->id = results.back().loop->id + 1;
      results.push_back(std::move(loop));
    }
    if (ranking_ && program.marked.empty()) results.resize(1);
    return results;
  }

  /// Variants are ranked by one source loop: the one named, or else the slowest for each element.
  void prepare_ranking(Input* /*first*/) override {
    if (!request().selection.loop) {
      std::vector<Result> mains = measure({});
      std::erase_if(mains,
                    [](const Result& result) { return !result.elements || result.loop->role != "main"; });
      if (mains.size() > 1) {
        const LoopIdentity slowest =
            *std::ranges::max_element(mains, {}, [&](const Result& result) {
               return std::pair(!incidental_.contains(result.loop->id), result.cycles_per_element());
             })->loop;
        choose_loop(slowest.id);
        choice_ = fmt::format(
            "the input has {} loops; ranked by loop {} (line {}). --loop or --function picks another",
            mains.size(), slowest.id, slowest.line);
      }
    }
    ranking_ = true;
  }

 private:
  void add_warnings(Result& result, const Decisions& decisions) const {
    if (!choice_.empty()) result.warnings.push_back(choice_);
    if (ranking_ || !decisions.asked.empty()) {
      result.warnings.emplace_back("not verified: running it needs a workload, which 'portent init' drafts");
    }
  }

  SourceModule source_;
  bool ranking_ = false;
  std::string choice_;
  std::set<unsigned> incidental_;
};

}  // namespace

std::unique_ptr<Input> open_source(const Request& request, const CoreDescription& core) {
  return std::make_unique<SourceInput>(request, core);
}

}  // namespace portent
