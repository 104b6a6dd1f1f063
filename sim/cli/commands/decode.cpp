#include <optional>

#include "sim/cli/options.h"
#include "sim/cli/subcommand.h"
#include "sim/input/instructions.h"
#include "sim/report/model/decoding.h"

namespace portent {
namespace {

class DecodeCommand final : public Subcommand {
 public:
  void declare(Flags& flags) override {
    flags.add("input", input_, "INPUT", "Assembly, a listing, an object, C, C++, LLVM IR or a workload",
              Flags::Need::required);
    core_.declare(flags);
    flags.add("--cross-check", cross_check_, "Decode again with Capstone, and list the disagreements");
    decisions_.declare(flags);
    selection_.declare(flags);
    output_.declare(flags);
  }

  ExitStatus run() override {
    const Format format = output_.format();
    const CoreDescription core = core_.load();
    const std::vector<Instruction> instructions =
        instructions_of(selection_.request(input_), core, decisions_.decisions());
    std::optional<CrossCheck> check;
    if (cross_check_) check = cross_check(instructions, core.target);
    output_.write([&](std::ostream& out) { write_decoding(instructions, core, check, format, out); });
    return check && !check->passed() ? ExitStatus::check_failed : ExitStatus::done;
  }

 private:
  std::string input_;
  bool cross_check_ = false;
  CoreOptions core_;
  DecisionOptions decisions_;
  InputOptions selection_;
  OutputOptions output_{.richest = Format::json};
};

}  // namespace

std::unique_ptr<Subcommand> make_decode_command() { return std::make_unique<DecodeCommand>(); }

}  // namespace portent
