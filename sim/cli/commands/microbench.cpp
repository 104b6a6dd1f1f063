#include <fmt/format.h>

#include <filesystem>
#include <iostream>

#include "isa/support/file_guard.h"
#include "sim/cli/options.h"
#include "sim/cli/subcommand.h"
#include "sim/input/workload_input.h"
#include "sim/report/format/text_layout.h"
#include "sim/validate/microbench/bundle.h"

namespace portent {
namespace {

class MicrobenchCommand final : public Subcommand {
 public:
  void declare(Flags& flags) override {
    flags.add("workload", workload_, "WORKLOAD", "Time this workload, not the description's rules");
    core_.declare(flags);
    flags.add_output("-o,--output", directory_, Flags::Output::folder,
                     "The folder to write the program's sources in", Flags::Need::required);
    flags.add("--rule", rules_, "TEXT", "Only the rules whose names hold this text");
    decisions_.declare(flags);
    selection_.declare(flags);
  }

  ExitStatus run() override {
    const CoreDescription core = core_.load();
    const std::string validate = workload_.empty() ? write_loops(core) : write_harness(core);
    std::cout
        << printable(fmt::format(
               "Build it with 'sh {}/build.sh', run bench on the hardware and save its output as FILE; then",
               directory_))
        << "\n  " << printable(fmt::format("portent validate --core {} {}", core_.cores.front(), validate))
        << '\n';
    return ExitStatus::done;
  }

 private:
  void write(const Bundle& bundle) const {
    for (const auto& [name, bytes] : bundle) declare_output(std::filesystem::path(directory_) / name);
    claim_folder(directory_);  // an earlier bundle is known by reading its script
    write_bundle(bundle, directory_);
  }

  /// These two return the arguments with which to validate the output.
  std::string write_loops(const CoreDescription& core) const {
    if (!decisions_.settings.empty()) throw Error("--with needs a workload");
    const BenchLoops generated = generate_loops(core, rules_);
    const std::vector<std::string>& skipped = generated.skipped;
    if (generated.loops.empty())
      throw Error(fmt::format("no loop can repeat the instructions of {}", fmt::join(skipped, "; ")));
    write(loop_bundle(core, generated.loops));
    write_wrapped(std::cout, "",
                  fmt::format("Wrote {} for {} to {}.", count_of(generated.loops.size(), "loop"), core.name,
                              directory_));
    if (!skipped.empty()) {
      write_wrapped(std::cout, "",
                    fmt::format("No loop for these rules, whose instructions branch, change the machine's "
                                "state or need addresses of their own: {}.",
                                fmt::join(skipped, "; ")));
    }
    return "--cases FILE";
  }

  std::string write_harness(const CoreDescription& core) const {
    if (!rules_.empty()) throw Error("--rule chooses among the description's loops; give it no workload");
    if (input_kind(workload_) != InputKind::workload) {
      throw Error({workload_}, "only a workload (.yaml) can be timed; 'portent init' drafts one");
    }
    const WorkloadInput input(selection_.request(workload_), core);
    write(workload_bundle(core, input.build(decisions_.decisions())));
    write_wrapped(std::cout, "",
                  fmt::format("Wrote a timing harness for {} to {}.", input.workload().name, directory_));
    return fmt::format("{} --counters FILE{}", workload_, choices());
  }

  /// Without the options that chose the code, `validate` would simulate other code.
  std::string choices() const {
    const Request request = selection_.request(workload_);
    const bool chosen = !decisions_.settings.empty() || !request.params.empty() ||
                        !request.settings.empty() || !request.compiler_flags.empty() ||
                        !request.selection.function.empty();
    return chosen ? "  # and the options with which you chose the code here" : "";
  }

  std::string workload_;
  std::string directory_;
  std::vector<std::string> rules_;
  CoreOptions core_;
  DecisionOptions decisions_;
  InputOptions selection_;
};

}  // namespace

std::unique_ptr<Subcommand> make_microbench_command() { return std::make_unique<MicrobenchCommand>(); }

}  // namespace portent
