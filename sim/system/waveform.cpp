#include "sim/system/waveform.h"

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <systemc>

#include "isa/support/files.h"
#include "sim/system/context.h"

namespace portent {
namespace {

struct Step {
  Cycle cycle = 0;
  std::size_t signal = 0;
  std::uint64_t value = 0;
};

std::string identifier(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char character) { return std::isalnum(character) == 0 && character != '.'; }, '_');
  return name;
}

class Player : public sc_core::sc_module {
 public:
  Player(const sc_core::sc_module_name& name, std::span<const Signal> signals, sc_core::sc_trace_file* file)
      : sc_module(name), values_(signals.size()) {
    for (std::size_t index = 0; index < signals.size(); ++index) {
      sc_core::sc_trace(file, values_[index], identifier(signals[index].name), signals[index].bits);
      for (const Signal::Change& change : signals[index].changes)
        steps_.push_back({change.cycle, index, change.value});
    }
    std::ranges::stable_sort(steps_, {}, &Step::cycle);
    SC_HAS_PROCESS(Player);
    SC_THREAD(play);
  }

 private:
  void play() {
    Cycle now = 0;
    for (const Step& step : steps_) {
      if (step.cycle > now) wait(static_cast<double>(step.cycle - now), sc_core::SC_NS);
      now = std::max(now, step.cycle);
      values_[step.signal] = step.value;
    }
    wait(1, sc_core::SC_NS);
  }

  std::vector<sc_dt::uint64> values_;
  std::vector<Step> steps_;
};

/// SystemC stamps the dump with the time of writing; without it, equal runs give equal files.
std::string without_date(std::string dump) {
  const std::size_t version = dump.find("$version");
  return dump.erase(0, version == std::string::npos ? 0 : version);
}

}  // namespace

void write_waveform(std::span<const Signal> signals, const std::filesystem::path& path) {
  const TemporaryDirectory folder;
  const std::filesystem::path dump = folder.write("run.vcd", "");
  {
    const SimulationContext context;
    // SystemC announces the dump's time unit on standard output, where the report goes.
    const sc_core::sc_actions on_info =
        sc_core::sc_report_handler::set_actions(sc_core::SC_INFO, sc_core::SC_DO_NOTHING);
    sc_core::sc_trace_file* file = sc_core::sc_create_vcd_trace_file((folder.path() / "run").c_str());
    file->set_time_unit(1, sc_core::SC_NS);
    Player player("player", signals, file);
    sc_core::sc_start();
    sc_core::sc_close_vcd_trace_file(file);
    sc_core::sc_report_handler::set_actions(sc_core::SC_INFO, on_info);
  }
  folder.require_room();
  write_atomically(path, without_date(read_bytes(dump)));
}

}  // namespace portent
