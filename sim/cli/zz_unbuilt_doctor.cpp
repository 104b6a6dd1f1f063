#include "sim/cli/subcommand.h"
namespace portent {
namespace {
struct Unbuilt : Subcommand {
  void declare(Flags&) override {}
  ExitStatus run() override { return ExitStatus::bad_input; }
};
}  // namespace
std::unique_ptr<Subcommand> make_doctor_command() { return std::make_unique<Unbuilt>(); }
}  // namespace portent
