#include <fmt/format.h>

#include <exception>

#include "isa/support/files.h"
#include "isa/text/listing.h"
#include "sim/input/input_kinds.h"
#include "sim/input/instructions.h"

namespace portent {
namespace {

/// Assembly text in loop mode. With no decisions it is machine code like any other; with some, each part that
/// the rescheduler takes is a region.
class AssemblyInput final : public Input {
 public:
  AssemblyInput(const Request& request, const CoreDescription& core) : Input(request, core) {
    open_assembly(request.input, request.compiler_flags);
    if (assembly()->source().text != read_text(request.input)) return;
    const std::vector<Program> programs = programs_of(request, core.target);
    // Loop mode refuses some text, such as a body with a call, that can still be rescheduled.
    try {
      as_written_ = open_programs(programs, request, core);
    } catch (const Error&) {
      refusal_ = std::current_exception();
    }
  }

  std::vector<Result> measure(const Decisions& decisions) override {
    if (decisions.asked.empty() && refusal_) std::rethrow_exception(refusal_);
    if (decisions.asked.empty() && as_written_) {
      as_written_->set_effort({verifies(), request().analysis.test_causes, request().analysis.perturbed});
      return as_written_->measure(decisions);
    }
    const std::vector<RescheduledPart>& parts = assembly()->rescheduled(decisions).parts;
    if (parts.empty())
      throw Error({request().input.string()},
                  "there is no loop here, and no run of straight code to reschedule");
    const Compiled compiled = generate(decisions, false);
    const std::size_t leading = assembly()->leading_part(decisions);
    std::vector<Result> results;
    for (std::size_t index = 0; index < parts.size(); ++index) {
      const RescheduledPart& part = parts[index];
      if (ranking_ && index != leading) continue;
      Request own = request();
      if (own.analysis.elements) *own.analysis.elements *= part.unroll;
      Result& result = results.emplace_back(measure_region(part.after, own, core()));
      result.with = decisions.asked;
      result.decisions = compiled.decisions;
      if (ranking_ && parts.size() > 1)
        result.warnings.push_back(
            fmt::format("the input has {} parts; ranked by the {}. --loop or --function picks another",
                        parts.size(), part.name));
      result.warnings.emplace_back(
          "checked, but not run: that needs a workload, which 'portent init' drafts");
    }
    return results;
  }

  void prepare_ranking(Input* first) override {
    ranking_ = true;
    if (as_written_) as_written_->prepare_ranking(first);
  }

 private:
  std::unique_ptr<Input> as_written_;
  std::exception_ptr refusal_;
  bool ranking_ = false;
};

}  // namespace

std::unique_ptr<Input> open_assembly_text(const Request& request, const CoreDescription& core) {
  if (is_listing(read_text(request.input))) return open_machine_code(request, core);
  return std::make_unique<AssemblyInput>(request, core);
}

}  // namespace portent
