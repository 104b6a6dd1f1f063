#include "sim/cli/reporting.h"

namespace portent {
namespace {

class RunCommand final : public Subcommand {
 public:
  void declare(Flags& flags) override {
    flags.add("input", input_, "INPUT",
              "Assembly (- for standard input), a listing, an object, C, C++, LLVM IR, a workload or a trace",
              Flags::Need::required);
    core_.declare(flags);
    decisions_.declare(flags);
    selection_.declare(flags);
    selection_.declare_rescheduling(flags);
    selection_.declare_loop_mode(flags);
    reporting_.declare(flags);
    jobs_.declare(flags);
  }

  ExitStatus run() override {
    const CoreDescription core = core_.load();
    const Decisions decisions = decisions_.decisions();
    Request request = selection_.request(input_);
    request.analysis = reporting_.analysis();
    request.selection.outer_loops = true;
    return reporting_.publish({.input = input_, .results = open_input(request, core)->measure(decisions)});
  }

 private:
  std::string input_;
  CoreOptions core_;
  DecisionOptions decisions_;
  InputOptions selection_;
  Reporting reporting_;
  JobOptions jobs_;  ///< accepted, so that one set of flags serves every command; a run is one process
};

}  // namespace

std::unique_ptr<Subcommand> make_run_command() { return std::make_unique<RunCommand>(); }

}  // namespace portent
