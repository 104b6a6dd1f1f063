// `reschedule`: hands each main loop's final assembly to the rescheduler, which sees what the register
// allocator and the later passes added, and judges by simulation.
#include "sim/reschedule/reschedule.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>

#include "sim/codegen/decisions/decision_log.h"
#include "sim/codegen/decisions/decision_table.h"
#include "sim/codegen/passes.h"

namespace portent {
namespace {

/// Of the rescheduler's whole search; the code has been scheduled once already.
constexpr double rescheduling_effort = 0.25;
constexpr double full_effort_instructions = 40;

/// The search takes time in the square of a loop's length. That time is shared by the loops at one line.
double effort_at(unsigned line, const std::vector<TaggedLoop>& loops) {
  double work = 0;
  for (const TaggedLoop& tagged : loops) {
    const double length = tagged.loop.instructions / full_effort_instructions;
    if (tagged.tag.is_selected_main() && tagged.tag.line == line) work += length * std::max(length, 1.0);
  }
  return rescheduling_effort / std::max(work, 1.0);
}

std::vector<std::string> reserved_by(std::span<const std::string> flags) {
  std::vector<std::string> names;
  for (llvm::StringRef flag : flags) {
    if (flag.consume_front("-ffixed-")) names.push_back(flag.str());
    if (flag == "-frwpi") names.emplace_back("r9");
  }
  return names;
}

/// Makes the loop's two labels those of its new kernel, which is the first after its old label.
void follow_kernel(std::string& text, TaggedLoop& tagged) {
  const std::size_t colon = text.find("_kernel:", text.find("\n" + tagged.loop.label + ":"));
  const std::size_t start = text.rfind(".L", colon);
  tagged.loop.label = text.substr(start, text.find(':', colon) - start);
  tagged.end_label = tagged.loop.label + "_end";
  text.insert(text.find('\n', text.rfind(tagged.loop.label)) + 1, tagged.end_label + ":\n");
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the decision table sets the signature.
MachineCode run_rescheduled(Compilation& compilation, BackEndHooks hooks, const BackEnd& back_end) {
  MachineCode code = back_end(hooks);
  const std::vector<TaggedLoop> loops = code.loops;
  const std::vector<std::string> reserved = reserved_by(compilation.source.flags);
  DecisionRecord& record = compilation.records["reschedule"] = without_loops("reschedule");
  for (TaggedLoop& tagged : code.loops) {
    EmittedLoop& loop = tagged.loop;
    if (!tagged.tag.is_selected_main() ||
        compilation.decisions.at_line(tagged.tag.line).is_default("reschedule"))
      continue;
    Rescheduled done;
    try {
      done = reschedule(
          {code.assembly, "generated.s"}, *compilation.core,
          {.labels = {loop.label}, .effort = effort_at(tagged.tag.line, loops), .reserved = reserved});
    } catch (const Error& error) {
      done.parts = {{.reason = error.what()}};
    }
    if (done.parts.empty()) done.parts = {{.reason = "it is not a loop that can be rescheduled"}};
    const RescheduledPart& part = done.parts.front();
    note(record, loop.source, part.changed, part.changed ? "on" : "off", part.reason);
    if (!part.changed) continue;
    code.assembly = std::move(done.text);
    follow_kernel(code.assembly, tagged);
    loop.elements_per_iteration *= part.unroll;
    loop.stages += part.stages - 1;
    loop.instructions = part.after.body.size();
    loop.spills *= part.unroll;
    loop.copies *= part.unroll;
    loop.schedule.reset();
  }
  return code;
}

}  // namespace

DecisionInfo reschedule_decision() {
  return {
      .name = "reschedule",
      .summary = "reorder, rename and pipeline the loop's final assembly",
      .values = {"off", "on"},
      .run_back_end = run_rescheduled,
      .family = MoveFamily::polishing,
      .moves =
          [](const TunedVariant& from) {
            std::vector<Move> moves;
            if (from.loop.instructions != 0) add_moves(moves, "reschedule", {"on"});
            return moves;
          },
  };
}

}  // namespace portent
