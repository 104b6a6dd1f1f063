// `jam` and `vectorize-outer`: several iterations of an outer loop run side by side, as copies or as the
// lanes of vectors. The work is in sim/codegen/nest.
#include <fmt/format.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <algorithm>
#include <bit>

#include "sim/codegen/decisions/decision_table.h"
#include "sim/codegen/nest/lockstep.h"

namespace portent {
namespace {

constexpr unsigned most_copies = 16;
constexpr unsigned most_outer_lanes = 64;

template <Lockstep Form>
RewriteResult in_lockstep(std::string_view value, const LoopSite& site,
                          llvm::FunctionAnalysisManager& analyses) {
  auto& dominators = analyses.getResult<llvm::DominatorTreeAnalysis>(*site.loop.getHeader()->getParent());
  return run_in_lockstep(site, dominators, Form, *parse_count(value, most_outer_lanes));
}

/// Half and twice a count that has paid.
std::vector<Move> counts_beside(const std::string& name, unsigned count, unsigned most) {
  std::vector<Move> moves;
  if (count > 2) add_moves(moves, name, {std::to_string(count / 2)});
  if (2 * count <= most) add_moves(moves, name, {std::to_string(2 * count)});
  return moves;
}

std::vector<Move> jam_counts(const TunedVariant& from) {
  if (from.loop.outer_iterations > 1 && !from.asked.is_default("jam"))
    return counts_beside("jam", from.loop.outer_iterations, most_copies / 2);
  std::vector<Move> moves;
  if (!from.loop.traits.may_jam) return moves;
  add_moves(moves, "jam", {"4"});
  // SVE can add floats in order, but scalar chains side by side do it faster.
  if (from.loop.traits.accumulates && from.loop.width != VectorWidth{} && from.loop.traits.has_sve &&
      from.loop.traits.narrowest_bits >= 32)
    add_moves(moves, "jam", {"4"}, {{"vectorize", "off"}});
  return moves;
}

std::vector<Move> outer_widths(const TunedVariant& from) {
  if (from.loop.outer_iterations > 1 && !from.asked.is_default("vectorize-outer"))
    return counts_beside("vectorize-outer", from.loop.outer_iterations, most_outer_lanes / 2);
  const SourceLoopTraits& traits = from.loop.traits;
  const unsigned lanes = vector_register_bits / std::min(traits.narrowest_bits, traits.widest_bits / 2);
  std::vector<Move> moves;
  if (traits.may_vectorize_outer) add_moves(moves, "vectorize-outer", {std::to_string(lanes)});
  return moves;
}

}  // namespace

DecisionInfo jam_decision() {
  return {
      .name = "jam",
      .summary = "unroll an outer loop, and fuse the copies of its inner loops",
      .values = {"off"},
      .numbers = fmt::format("a count from 2 to {}", most_copies),
      .is_number = [](std::string_view value) { return parse_count(value, most_copies) > 1; },
      .reshape = in_lockstep<Lockstep::copies>,
      .family = MoveFamily::preparation,
      .moves = jam_counts,
  };
}

DecisionInfo vectorize_outer_decision() {
  return {
      .name = "vectorize-outer",
      .summary = "vectorise an outer loop, with a lane for each of its iterations",
      .values = {"off"},
      .numbers = fmt::format("a power of two from 2 to {}", most_outer_lanes),
      .is_number =
          [](std::string_view value) {
            const unsigned lanes = parse_count(value, most_outer_lanes).value_or(0);
            return lanes > 1 && std::has_single_bit(lanes);
          },
      .reshape = in_lockstep<Lockstep::lanes>,
      .family = MoveFamily::preparation,
      .moves = outer_widths,
  };
}

}  // namespace portent
