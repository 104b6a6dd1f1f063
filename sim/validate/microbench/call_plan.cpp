#include "sim/validate/microbench/call_plan.h"

#include <fmt/format.h>

#include <set>
#include <vector>

#include "isa/arch/architecture.h"
#include "sim/validate/counters/events.h"

namespace portent {
namespace {

/// Rounds of 16 branches: several times what a large predictor holds, and a small one.
constexpr unsigned forgetting_rounds = 4096;
constexpr unsigned bare_forgetting_rounds = 64;

std::string event_table(const CoreDescription& core) {
  const std::vector<HardwareEvent> events = hardware_events(core);
  std::string rows =
      "    {\"cycles\", portent_cycles, 0},\n    {\"instructions\", portent_instructions, 1},\n";
  for (const HardwareEvent& event : events) {
    const bool listed =
        &event == find_event(events, "cycles") || &event == find_event(events, "instructions");
    if (event.code && !listed && !event.user_mode)
      rows += fmt::format("    {{{}, {:#x}, {:d}}},\n", c_string(event.name), *event.code,
                          event.is("instructions"));
  }
  return rows + "    {0, 0, 0},\n";
}

class PlanWriter {
 public:
  PlanWriter(const CoreDescription& core, const Workload& workload, const CallSurvey& survey, CallData& data)
      : workload_(workload),
        survey_(survey),
        data_(data),
        bare_(info_of(core.target).bare_metal),
        held_(survey.buffers.size()) {}

  /// The buffers hold the measured data when it begins, or what the measured calls made of them.
  std::string prepare() {
    std::string body;
    for (const SurveyedRound& round : survey_.rounds) {
      const bool measured = &round == &survey_.rounds.back();
      body += measured ? "  // The measured round.\n" : "  // A round of warm-up.\n";
      if (round.forgets_branches)
        body += fmt::format("  portent_forget_branches(sample, {});\n",
                            bare_ ? bare_forgetting_rounds : forgetting_rounds);
      const std::string filling = fill_buffers(round.seed);
      body += filling;
      if (!measured) {
        body += call(data_.function_caller(round.seed), "portent_entry_of(function)", survey_.calls);
      } else if (!filling.empty()) {
        body += touch_lines();
      }
    }
    return body;
  }

  std::string chill() {
    const Placements& placed = workload_.memory;
    const bool all = workload_.warm_up == 0U;
    std::string body;
    for (std::size_t n = 0; n < survey_.buffers.size(); ++n) {
      if (survey_.buffers[n].cold)
        body +=
            fmt::format("  portent_evict({0}, {0} + {1}, 0);\n", start_of(n), survey_.buffers[n].padded.size);
    }
    const auto evict = [&](std::string_view part, bool cold) {
      if (!cold) return;
      // Weak, as firmware's own linker script does not define them, nor ours for constants among the globals.
      declarations_.insert(fmt::format(
          "extern char portent_{0}_begin[] __attribute__((weak)), portent_{0}_end[] __attribute__((weak));",
          part));
      body +=
          fmt::format("  portent_evict(portent_{0}_begin, portent_{0}_end, {1:d});\n", part, part == "text");
    };
    evict("rodata", all || placed.constants.cold);
    evict("data", all || placed.globals.cold);
    evict("bss", all || placed.globals.cold);
    evict("text", all);
    return body;
  }

  /// For a driver, driver.c has it.
  std::string time_function() {
    if (!workload_.driver.empty()) return "";
    return fmt::format(
        "void portent_time(uintptr_t callee) {{\n  portent_chill();\n  portent_resume();\n{}}}\n\n",
        call(data_.function_caller(0), "callee", survey_.calls));
  }

  std::string declarations() const { return fmt::format("{}", fmt::join(declarations_, "\n")); }

 private:
  std::string declared(const char* type, const std::string& name) {
    declarations_.insert(fmt::format("extern {} {}[];", type, name));
    return name;
  }

  std::string start_of(std::size_t n) { return declared("char", CallData::label_of(n)); }

  std::string call(const std::string& caller, std::string_view function, std::uint64_t calls) {
    declarations_.insert(fmt::format("PortentCaller {};", caller));
    return fmt::format("  {}({}, {});\n", caller, function, calls);
  }

  /// Copying disturbs the caches, so a buffer is left alone if it is right already, or nothing reads it. What
  /// a setup call does is not traced.
  std::string fill_buffers(std::size_t seed) {
    const bool set_up = !workload_.setup.empty();
    std::string body;
    for (std::size_t n = 0; n < survey_.buffers.size(); ++n) {
      const SurveyedBuffer& buffer = survey_.buffers[n];
      if (buffer.in_flash || !(buffer.read || set_up)) continue;
      const std::size_t wanted = data_.first_seed_like(n, seed);
      if (std::exchange(held_[n], wanted) == wanted && !buffer.written && !set_up) continue;
      body += fmt::format("  __builtin_memcpy({}, {}, {});\n", start_of(n),
                          declared("const char", data_.copy_of(n, wanted)), buffer.padded.size);
    }
    for (std::size_t n = 0; n < workload_.setup.size(); ++n)
      body += call(data_.setup_caller(seed, n), fmt::format("portent_entry_of(setup_{})", n), 1);
    return body;
  }

  std::string touch_lines() {
    std::string body;
    for (const CallData::Group& group : data_.groups()) {
      std::vector<std::uint32_t> offsets;
      for (const std::uint64_t address : survey_.warm_lines) {
        if (group.room.holds(address))
          offsets.push_back(static_cast<std::uint32_t>(address - group.room.start));
      }
      if (offsets.empty() || (bare_ && group.memory == MemoryKind::tcm)) continue;
      body += fmt::format("  portent_touch({}, {}, {});\n", declared("char", "portent_" + group.name),
                          declared("const uint32_t", data_.table_of(offsets)), offsets.size());
    }
    return body;
  }

  const Workload& workload_;
  const CallSurvey& survey_;
  CallData& data_;
  bool bare_;
  std::vector<std::size_t> held_;  ///< the seed of each buffer's contents
  std::set<std::string> declarations_;
};

}  // namespace

std::string plan_source(const CoreDescription& core, const Workload& workload, const LinkNeeds& symbols,
                        const CallSurvey& survey, CallData& data) {
  std::string functions = fmt::format("void function(void) __asm__({});\n", c_string(symbols.function));
  for (std::size_t n = 0; n < symbols.setup.size(); ++n)
    functions += fmt::format("void setup_{}(void) __asm__({});\n", n, c_string(symbols.setup[n]));
  PlanWriter writer(core, workload, survey, data);
  const std::string prepare = writer.prepare();
  const std::string chill = writer.chill();
  const std::string time = writer.time_function();
  return fmt::format(R"(#include "calls.h"

{}{}

void portent_prepare(uint32_t sample) {{
{}}}

void portent_chill(void) {{
{}}}

{}static const struct PortentEvent events[] = {{
{}}};

const struct PortentPlan portent_plan = {{function, {}, {:d}, events}};
)",
                     functions, writer.declarations(), prepare, chill, time, event_table(core), survey.calls,
                     survey.keeps_state);
}

}  // namespace portent
