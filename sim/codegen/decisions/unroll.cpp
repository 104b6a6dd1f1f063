// `unroll`: the copies of a loop's body, as a hint to LLVM's unroller or, in a vector loop, its vectoriser.
#include <fmt/format.h>

#include "sim/codegen/decisions/decision_log.h"
#include "sim/codegen/decisions/decision_table.h"

namespace portent {
namespace {

constexpr unsigned max_unroll = 64;

std::optional<unsigned> parse_unroll(std::string_view value) {
  return value == "off" ? 1 : parse_count(value, max_unroll);
}

std::vector<Move> other_counts(const TunedVariant& from) {
  constexpr unsigned longest_body = 200;
  const LoopFacts& loop = from.loop;
  std::vector<Move> moves;
  for (const unsigned count : {1U, 2U, 4U, 8U, 16U}) {
    const bool fits =
        count * loop.instructions_per_copy() <= (count == 16 ? longest_body / 2 : longest_body) &&
        from.runs_at_least(count * loop.elements_per_copy());
    // In straight code a count reaches only the loops that were too cold to search.
    if (count != loop.unroll && (count == 1 || (loop.instructions == 0 ? count == 4 : fits)))
      add_moves(moves, "unroll", {count == 1 ? "off" : std::to_string(count)});
  }
  return moves;
}

}  // namespace

DecisionInfo unroll_decision() {
  return {
      .name = "unroll",
      .summary = "the unroll count, or a vector loop's interleave count",
      .values = {"llvm", "off"},
      .numbers = fmt::format("a count up to {}", max_unroll),
      .is_number = [](std::string_view value) { return parse_unroll(value).has_value(); },
      .hint = [](std::string_view value, const LoopSite&,
                 LoopRequest& request) { request.unroll = parse_unroll(value); },
      .read_outcome =
          [](std::string_view value, const OptimisedLoop& before, const EmittedLoop& after) {
            return LoopChoice{after.unroll == 1 ? "off" : std::to_string(after.unroll),
                              parse_unroll(value).value_or(after.unroll) == after.unroll,
                              first_remark(before.unroller_remarks, "LLVM would not use that count here")};
          },
      .pragma =
          [](std::string_view value, const LoopFacts& loop, std::vector<std::string>&) {
            const unsigned count = *parse_unroll(value);
            return count == 1 || loop.traits.interleaved
                       ? fmt::format("interleave_count({}) unroll(disable)", count)
                       : fmt::format("interleave_count(1) unroll_count({})", count);
          },
      .family = MoveFamily::unrolling,
      .moves = other_counts,
  };
}

}  // namespace portent
