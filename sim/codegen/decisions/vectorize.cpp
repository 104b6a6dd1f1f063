// `vectorize`: the width of a vector loop, as a hint to LLVM's vectoriser. A loop that searches for an
// extreme or keeps a running sum, which LLVM refuses, is vectorised by us.
#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <bit>

#include "sim/codegen/decisions/decision_log.h"
#include "sim/codegen/decisions/decision_table.h"
#include "sim/codegen/nest/lockstep.h"

namespace portent {
namespace {

constexpr unsigned max_lanes = 64;

std::optional<VectorWidth> parse_width(llvm::StringRef value) {
  if (value == "off") return VectorWidth{};
  const bool scalable = value.consume_front("vscale");
  const std::optional<unsigned> lanes = parse_count(value, max_lanes);
  return lanes && std::has_single_bit(*lanes) ? std::optional(VectorWidth{*lanes, scalable}) : std::nullopt;
}

RewriteResult widen_recurrences(std::string_view value, const LoopSite& site,
                                llvm::FunctionAnalysisManager& analyses) {
  const VectorWidth width = *parse_width(value);
  auto& dominators = analyses.getResult<llvm::DominatorTreeAnalysis>(*site.loop.getHeader()->getParent());
  return {width.lanes > 1 && !width.scalable && vectorize_recurrences(site, dominators, width.lanes)};
}

/// From the width at which the widest values fill a register to that at which the narrowest do. A sum may do
/// better still with two registers, as they can be added together before they are widened, and a recurrence
/// with four, which hide its latency.
std::vector<Move> other_widths(const TunedVariant& from) {
  const SourceLoopTraits& traits = from.loop.traits;
  std::vector<VectorWidth> widths{{}};
  const unsigned least = std::max(2U, vector_register_bits / traits.widest_bits);
  const unsigned most = std::max(least, vector_register_bits / traits.narrowest_bits);
  const unsigned registers = from.loop.width == VectorWidth{} ? 4 : 2;
  const unsigned widest = traits.accumulates ? std::min(registers * most, vector_register_bytes) : most;
  for (unsigned lanes = least; traits.may_vectorize && lanes <= widest && from.runs_at_least(lanes);
       lanes *= 2) {
    widths.push_back({lanes});
    if (traits.has_sve && lanes <= most) widths.push_back({lanes, true});
  }
  std::vector<Move> moves;
  for (const VectorWidth width : widths) {
    // `off` also stops the straight-line vectoriser, so it may change a scalar loop.
    if (width != from.loop.width || width == VectorWidth{}) add_moves(moves, "vectorize", {to_string(width)});
  }
  return moves;
}

}  // namespace

DecisionInfo vectorize_decision() {
  return {
      .name = "vectorize",
      .summary = "the vector width",
      .values = {"llvm", "off"},
      .numbers = fmt::format("a power of two up to {}, fixed (4) or scalable (vscale2)", max_lanes),
      .is_number = [](std::string_view value) { return parse_width(value).has_value(); },
      .skips_pass =
          [](std::string_view value, std::string_view pass) {
            return pass == "SLPVectorizerPass" && parse_width(value) == VectorWidth{};
          },
      .reshape = widen_recurrences,
      .hint = [](std::string_view value, const LoopSite&,
                 LoopRequest& request) { request.width = parse_width(value); },
      .read_outcome =
          [](std::string_view value, const OptimisedLoop& before, const EmittedLoop& after) {
            return LoopChoice{to_string(after.width), parse_width(value).value_or(after.width) == after.width,
                              first_remark(before.vectorizer_remarks, "LLVM would not use that width here")};
          },
      .pragma =
          [](std::string_view value, const LoopFacts&, std::vector<std::string>& flags) {
            const VectorWidth width = *parse_width(value);
            if (width == VectorWidth{}) flags.emplace_back("-fno-slp-vectorize");
            return fmt::format("vectorize_width({}{})", width.lanes, width.scalable ? ", scalable" : "");
          },
      .moves = other_widths,
  };
}

}  // namespace portent
