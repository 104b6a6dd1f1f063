#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <ostream>

#include "sim/cli/options.h"
#include "sim/cli/subcommand.h"
#include "sim/execute/doctor.h"
#include "sim/report/format/json.h"
#include "sim/report/format/text_layout.h"

namespace portent {
namespace {

const char* state_of(const Prerequisite& entry) {
  using State = Prerequisite::State;
  if (entry.state == State::missing) return entry.optional ? "absent" : "missing";
  return entry.state == State::found ? "found" : entry.state == State::broken ? "broken" : "untried";
}

void write_text(const std::vector<Prerequisite>& all, std::ostream& out) {
  for (const Prerequisite& entry : all) {
    write_wrapped(out, fmt::format("{:9}", state_of(entry)),
                  fmt::format("{}{}: {}", entry.name, entry.optional ? " (optional)" : "", entry.enables));
    if (!entry.path.empty()) out << fmt::format("{:11}{}\n", "", printable(entry.path));
    for (const llvm::StringRef line : llvm::split(entry.problem, '\n')) {
      // A command is kept whole, to be copied.
      if (line.starts_with("run: ")) {
        out << fmt::format("{:11}{}\n", "", line.str());
      } else if (!line.empty()) {
        write_wrapped(out, std::string(11, ' '), line.str());
      }
    }
  }
  out << "\nLoop mode on assembly and objects needs only Portent's own files.\n";
}

void write_json(const std::vector<Prerequisite>& all, std::ostream& out) {
  Json programs = Json::array();
  for (const Prerequisite& entry : all) {
    programs.push_back({{"name", entry.name},
                        {"state", state_of(entry)},
                        {"optional", entry.optional},
                        {"enables", entry.enables},
                        {"path", entry.path},
                        {"problem", entry.problem}});
  }
  out << dump({{"schema", 1}, {"programs", programs}}) << '\n';
}

class DoctorCommand final : public Subcommand {
 public:
  void declare(Flags& flags) override { output_.declare(flags); }

  ExitStatus run() override {
    const Format format = output_.format();
    const std::vector<Prerequisite> all = examine_prerequisites();
    output_.write(
        [&](std::ostream& out) { format == Format::json ? write_json(all, out) : write_text(all, out); });
    return ExitStatus::done;
  }

 private:
  OutputOptions output_{.richest = Format::json};
};

}  // namespace

std::unique_ptr<Subcommand> make_doctor_command() { return std::make_unique<DoctorCommand>(); }

}  // namespace portent
