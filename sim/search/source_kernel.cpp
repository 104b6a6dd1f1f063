#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/search/kernel_kinds.h"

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

/// C, C++ or LLVM IR in loop mode.
class SourceKernel final : public Kernel {
 public:
  SourceKernel(const Request& request, const CoreDescription& core)
      : Kernel(request, core),
        source_(load_source(request.input, core.target, request.compiler_flags)),
        loop_(request.selection.loop) {}

  const SourceModule* source() const override { return &source_; }
  CompileOptions compile_options() const override { return {request().selection.function, loop_}; }

  std::vector<Result> measure(const Decisions& decisions) override {
    const Compiled compiled = generate(decisions, false);
    const Program program = read_object(compiled.object, source_.file, core().target);
    RegionSelection selection = request().selection;
    selection.loop.reset();  // a source loop's number, which outlasts every decision; not an emitted one's

    std::vector<Result> results;
    for (Region& region : find_regions(program, selection)) {
      const EmittedLoop* loop = emitted_loop_of(region, program, compiled);
      if (loop_ && (loop == nullptr || loop->source.id != *loop_)) continue;
      if (loop != nullptr) {
        region.elements_per_iteration = loop->elements_per_iteration;
        if (ranking_ && loop->role != LoopRole::main) continue;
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
    if (ranking_) results.resize(1);
    return results;
  }

  /// Variants are ranked by one source loop: the one named, or else the dearest for each element.
  void prepare_ranking(const Kernel* /*first*/) override {
    if (!loop_) {
      std::vector<Result> mains = measure({});
      std::erase_if(mains,
                    [](const Result& result) { return !result.elements || result.loop->role != "main"; });
      if (mains.size() > 1) {
        const LoopIdentity dearest = *std::ranges::max_element(mains, {}, &Result::cycles_per_element)->loop;
        loop_ = dearest.id;
        choice_ = fmt::format(
            "the input has {} loops; ranked by loop {} (line {}). --loop or --function picks another",
            mains.size(), dearest.id, dearest.line);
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
  std::optional<unsigned> loop_;
  bool ranking_ = false;
  std::string choice_;
};

}  // namespace

std::unique_ptr<Kernel> open_source(const Request& request, const CoreDescription& core) {
  return std::make_unique<SourceKernel>(request, core);
}

}  // namespace portent
