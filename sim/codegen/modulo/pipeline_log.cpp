#include "sim/codegen/modulo/pipeline_log.h"

#include <fmt/format.h>

#include <algorithm>

namespace portent::modulo {
namespace {

std::string name_of(const LoopTag& tag) {
  return tag.line == 0 ? fmt::format("loop {}", tag.source)
                       : fmt::format("loop {} (line {})", tag.source, tag.line);
}

}  // namespace

void log_pipelining(const Decisions& decisions, std::span<const LoopOutcome> loops,
                    std::vector<DecisionRecord>& records) {
  DecisionRecord pipeline{.name = "pipeline", .chose = "off", .reason = "no loop is left to apply it to"};
  for (const LoopOutcome& loop : loops) {
    pipeline.log.push_back(
        fmt::format("{}: {}{}", name_of(loop.tag), loop.ii == 0 ? "left as it was: " : "", loop.reason));
    for (const std::string& detail : loop.details) pipeline.log.push_back(name_of(loop.tag) + ": " + detail);
  }
  const auto first = std::ranges::find_if(loops, [](const LoopOutcome& loop) { return loop.ii != 0; });
  if (first == loops.end()) {
    if (!loops.empty())
      pipeline.reason = name_of(loops.front().tag) + " was left as it was: " + loops.front().reason;
    records.push_back(pipeline);
    for (const char* name : {"ii", "expansion"})
      records.push_back({.name = name, .chose = "none", .reason = pipeline.reason});
    return;
  }
  const bool ours = decisions.pipeline == Pipelining::modulo;
  const bool copies = decisions.expansion == Expansion::copies;
  pipeline.applied = true;
  pipeline.chose = ours ? "modulo" : "llvm";
  pipeline.reason = first->reason;
  records.push_back(pipeline);
  records.push_back({.name = "ii",
                     .applied = true,
                     .chose = std::to_string(first->ii),
                     .reason = decisions.ii ? "as asked"
                               : ours       ? "the least that register pressure allows"
                                            : "the least at which LLVM found a schedule"});
  records.push_back({.name = "expansion",
                     .applied = true,
                     .chose = copies ? "copies" : "unroll",
                     .reason = copies ? "values that outlive the II are copied from register to register"
                                      : "the kernel is unrolled so that long-lived values need no copies"});
}

}  // namespace portent::modulo
