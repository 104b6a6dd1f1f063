#include "sim/codegen/decisions/decision_log.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "sim/codegen/decisions/decision_table.h"

namespace portent {
namespace {

bool concerns(const Decisions& decisions, const DecisionInfo& decision) {
  return decisions.asked.contains(decision.name) || !decisions.is_default(decision.name);
}

DecisionRecord read_off_loops(const DecisionInfo& decision, const Compilation& compilation) {
  DecisionRecord record = without_loops(decision.name);
  for (const TaggedLoop& tagged : compilation.code.loops) {
    if (!tagged.tag.selected || tagged.loop.role != LoopRole::main) continue;
    const Decisions own = compilation.decisions.at_line(tagged.tag.line);
    if (!concerns(own, decision)) continue;
    EmittedLoop loop = tagged.loop;
    // A pipelined kernel has every lane active, and leaves the mask to its remainder.
    loop.tail_predicated = std::ranges::any_of(compilation.code.loops, [&](const TaggedLoop& other) {
      return other.tag.source == tagged.tag.source && other.tag.tail_predicated;
    });
    const LoopChoice choice =
        decision.read_outcome(own.value(decision.name), compilation.loops[loop.source.id - 1], loop);
    const unsigned elements = loop.elements_per_iteration;
    note(record, loop.source, choice.as_asked, choice.chose,
         choice.as_asked ? fmt::format("{} element{} an iteration", elements, elements == 1 ? "" : "s")
                         : choice.obstacle);
  }
  return record;
}

DecisionRecord record_of(const DecisionInfo& decision, const Compilation& compilation) {
  if (const auto own = compilation.records.find(decision.name); own != compilation.records.end())
    return own->second;
  if (decision.read_outcome != nullptr) return read_off_loops(decision, compilation);
  if (decision.refines.empty()) return {decision.name, true, decision.values.front(), "the default"};
  const DecisionInfo& needed = find_decision(decision.refines);
  return {decision.name, false, "none", fmt::format("it needs {}={}", needed.name, needed.values.at(1))};
}

}  // namespace

std::string describe(const SourceLoop& loop) {
  return loop.line == 0 ? fmt::format("loop {}", loop.id)
                        : fmt::format("loop {} (line {})", loop.id, loop.line);
}

DecisionRecord without_loops(const std::string& name) {
  return {.name = name, .chose = "none", .reason = "no loop is left to apply it to"};
}

void note(DecisionRecord& record, const SourceLoop& loop, bool applied, const std::string& chose,
          const std::string& reason) {
  if (record.log.empty() || (applied && !record.applied)) {
    record.applied = applied;
    record.chose = chose;
    record.reason = reason;
  }
  record.log.push_back(fmt::format("{}: {}; {}", describe(loop), chose, reason));
}

std::string first_remark(const std::vector<std::string>& remarks, const std::string& otherwise) {
  return remarks.empty() ? otherwise : "LLVM says: " + remarks.front();
}

std::vector<DecisionRecord> decision_log(const Compilation& compilation) {
  std::vector<DecisionRecord> records;
  for (const DecisionInfo& decision : decision_table()) {
    const auto is_asked = [&](unsigned line) {
      return concerns(compilation.decisions.at_line(line), decision);
    };
    if (std::ranges::any_of(compilation.decisions.lines(), is_asked))
      records.push_back(record_of(decision, compilation));
  }
  return records;
}

}  // namespace portent
