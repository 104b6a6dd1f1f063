#include "sim/report/viewers.h"

#include <fmt/format.h>
#include <fmt/ostream.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "sim/report/json.h"
#include "sim/report/text_layout.h"
#include "sim/system/waveform.h"

namespace portent {
namespace {

/// A part of an instruction's life.
struct Phase {
  const char* name;
  const char* kanata_name;  ///< Konata draws arrows between stages that have an X
  Cycle begin;
  Cycle end;
};

/// Those that take time; execution is always among them.
std::vector<Phase> phases_of(const TimelineEntry& entry) {
  const Cycle issued = entry.at(Stage::issued);
  const Cycle done = std::max(entry.at(Stage::completed), entry.resumed + 1);
  std::vector<Phase> phases{{"fetch and decode", "F", entry.at(Stage::fetched), entry.at(Stage::dispatched)},
                            {"dispatch", "D", entry.at(Stage::dispatched), entry.queued},
                            {"wait for operands", "Wo", entry.queued, entry.operands_ready},
                            {"wait for a port", "Wp", entry.operands_ready, issued},
                            {"stall", "Ws", issued, entry.resumed},
                            {"execute", "X", entry.resumed, done},
                            {"wait to retire", "C", done, entry.at(Stage::retired)}};
  std::erase_if(phases, [](const Phase& phase) { return phase.end <= phase.begin; });
  return phases;
}

std::string describe(const TimelineEntry& entry, const Result& result) {
  const ListingLine& line = result.listing[entry.line];
  std::string text = line.rule;
  if (line.location.line != 0) text += "; " + to_string(line.location);
  for (const TimelineEntry::Port& use : entry.ports) text += "; port " + result.ports[use.port].name;
  if (!entry.held_by.empty()) text += "; held by " + entry.held_by;
  if (entry.mispredicted) text += "; mispredicted";
  return entry.critical ? text + "; on the critical path" : text;
}

/// Writes a trace's events one by one, as a window may hold millions.
class TraceEvents {
 public:
  explicit TraceEvents(std::ostream& out) : out_(out) { out_ << "{\"traceEvents\": ["; }
  TraceEvents(const TraceEvents&) = delete;
  TraceEvents& operator=(const TraceEvents&) = delete;
  ~TraceEvents() { out_ << "\n]}\n"; }

  void add(const char* type, const std::string& name, Json event) {
    event["ph"] = type;
    event["name"] = name;
    event["pid"] = 1;
    out_ << std::exchange(separator_, ",\n") << dump(event, false);
  }

 private:
  std::ostream& out_;
  const char* separator_ = "\n";
};

/// How many of some spans of cycles are open in each cycle.
Signal count_signal(std::string name, std::vector<std::pair<Cycle, int>> steps) {
  std::ranges::sort(steps);
  Signal signal{.name = std::move(name), .bits = 16};
  std::int64_t count = 0;
  for (const auto& [cycle, step] : steps)
    signal.changes.push_back({cycle, static_cast<std::uint64_t>(count += step)});
  return signal;
}

template <typename Span>
Signal count_entries(std::string name, const Timeline& timeline, const Span& span_of) {
  std::vector<std::pair<Cycle, int>> steps;
  for (const TimelineEntry& entry : timeline.entries) {
    const auto [begin, end] = span_of(entry);
    steps.insert(steps.end(), {{begin, 1}, {end, -1}});
  }
  return count_signal(std::move(name), std::move(steps));
}

void add_port_signals(const Result& result, std::vector<Signal>& signals) {
  std::vector<std::vector<std::pair<Cycle, int>>> steps(result.ports.size());
  for (const TimelineEntry& entry : result.timeline.entries) {
    for (const TimelineEntry::Port& use : entry.ports)
      steps[use.port].insert(steps[use.port].end(), {{use.cycle, 1}, {use.cycle + use.hold, -1}});
  }
  for (std::size_t port = 0; port < steps.size(); ++port) {
    signals.push_back(count_signal("ports." + result.ports[port].name, std::move(steps[port])));
    signals.back().bits = 1;
  }
}

}  // namespace

void write_kanata(const Result& result, std::ostream& out) {
  // The format is in order of time, and has no way back.
  std::vector<std::pair<Cycle, std::string>> commands;
  const std::vector<TimelineEntry>& entries = result.timeline.entries;
  Cycle retired = 0;
  Cycle fetched = 0;
  for (std::size_t id = 0; id < entries.size(); ++id) {
    const TimelineEntry& entry = entries[id];
    const ListingLine& line = result.listing[entry.line];
    const std::vector<Phase> phases = phases_of(entry);
    fetched = std::max(fetched, entry.at(Stage::fetched));
    commands.emplace_back(fetched, fmt::format("I\t{0}\t{1}\t0\nL\t{0}\t0\t{2:x}: {3}\nL\t{0}\t1\t{4}\n", id,
                                               result.timeline.first + id, line.address, printable(line.text),
                                               printable(describe(entry, result))));
    for (const unsigned producer : entry.producers)
      commands.back().second += fmt::format("W\t{}\t{}\t0\n", id, producer);
    for (const Phase& phase : phases) {
      commands.emplace_back(std::max(fetched, phase.begin),
                            fmt::format("S\t{}\t0\t{}\n", id, phase.kanata_name));
      commands.emplace_back(std::max(fetched, phase.end),
                            fmt::format("E\t{}\t0\t{}\n", id, phase.kanata_name));
    }
    retired = std::max({retired, fetched, phases.back().end});
    commands.emplace_back(retired, fmt::format("R\t{0}\t{0}\t0\n", id));
  }
  std::ranges::stable_sort(commands, {}, &std::pair<Cycle, std::string>::first);
  out << "Kanata\t0004\nC=\t0\n";
  Cycle now = 0;
  for (const auto& [cycle, command] : commands) {
    if (cycle > now) fmt::print(out, "C\t{}\n", cycle - std::exchange(now, cycle));
    out << command;
  }
}

void write_perfetto(const Result& result, std::ostream& out) {
  TraceEvents events(out);
  events.add("M", "process_name", {{"args", {{"name", result.name + " on " + result.core}}}});
  for (std::size_t port = 0; port < result.ports.size(); ++port) {
    events.add("M", "thread_name",
               {{"tid", port + 1}, {"args", {{"name", "port " + result.ports[port].name}}}});
  }
  std::uint64_t number = result.timeline.first;
  for (const TimelineEntry& entry : result.timeline.entries) {
    const std::string& text = result.listing[entry.line].text;
    const auto at = [&](Cycle cycle) {
      return Json{{"cat", "instruction"}, {"id", number}, {"tid", 1}, {"ts", cycle}};
    };
    const std::vector<Phase> phases = phases_of(entry);
    Json begin = at(phases.front().begin);
    begin["args"] = {{"number", number}, {"about", describe(entry, result)}};
    events.add("b", text, std::move(begin));
    for (const Phase& phase : phases) {
      events.add("b", phase.name, at(phase.begin));
      events.add("e", phase.name, at(phase.end));
    }
    events.add("e", text, at(phases.back().end));
    for (const TimelineEntry::Port& use : entry.ports) {
      events.add(
          "X", text,
          {{"tid", use.port + 1}, {"ts", use.cycle}, {"dur", use.hold}, {"args", {{"number", number}}}});
    }
    ++number;
  }
  for (const OccupancySeries& series : result.timeline.occupancy) {
    for (std::size_t index = 0; index < series.values.size(); ++index) {
      if (index != 0 && series.values[index] == series.values[index - 1]) continue;
      events.add(
          "C", fmt::format("{} registers (of {})", to_string(series.file), series.size),
          {{"ts", static_cast<Cycle>(index) * series.step}, {"args", {{"in use", series.values[index]}}}});
    }
  }
}

void write_vcd(const Result& result, const std::filesystem::path& path) {
  const Timeline& timeline = result.timeline;
  std::vector<Signal> signals;
  add_port_signals(result, signals);
  constexpr std::array stage_names{"fetched", "dispatched", "issued", "completed", "retired"};
  for (std::size_t stage = 0; stage < stage_count; ++stage) {
    signals.push_back(count_entries(fmt::format("instructions.{}", stage_names[stage]), timeline,
                                    [stage](const TimelineEntry& entry) {
                                      return std::pair(entry.cycles[stage], entry.cycles[stage] + 1);
                                    }));
  }
  signals.push_back(count_entries("instructions.in_flight", timeline, [](const TimelineEntry& entry) {
    return std::pair(entry.at(Stage::dispatched), entry.at(Stage::retired));
  }));
  Signal retired{.name = "instructions.retired_address", .bits = 64};
  for (const TimelineEntry& entry : timeline.entries)
    retired.changes.push_back({entry.at(Stage::retired), result.listing[entry.line].address});
  signals.push_back(std::move(retired));
  for (const OccupancySeries& series : timeline.occupancy) {
    Signal& signal =
        signals.emplace_back(Signal{.name = fmt::format("registers.{}", to_string(series.file)), .bits = 16});
    for (std::size_t index = 0; index < series.values.size(); ++index) {
      signal.changes.push_back({static_cast<Cycle>(index) * series.step,
                                static_cast<std::uint64_t>(std::ceil(series.values[index]))});
    }
  }
  write_waveform(signals, path);
}

}  // namespace portent
