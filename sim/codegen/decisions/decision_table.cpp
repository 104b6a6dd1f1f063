#include "sim/codegen/decisions/decision_table.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

/// Declares and calls the function NAME_decision(), which is in NAME.cpp.
#define DECISION(name)                     \
  [] {                                     \
    extern DecisionInfo name##_decision(); \
    return name##_decision();              \
  }()

namespace portent {

std::span<const DecisionInfo> decision_table() {
  static const std::vector<DecisionInfo> table{
      DECISION(reschedule),       //
      DECISION(pipeline),         //
      DECISION(ii),               // in pipeline.cpp
      DECISION(expansion),        // in pipeline.cpp
      DECISION(schedule),         //
      DECISION(branches),         //
      DECISION(shuffle),          //
      DECISION(reduction),        //
      DECISION(tail),             //
      DECISION(vectorize),        //
      DECISION(unroll),           //
      DECISION(invariants),       //
      DECISION(jam),              // in outer_loop.cpp
      DECISION(vectorize_outer),  // in outer_loop.cpp
  };
  return table;
}

std::vector<std::pair<const DecisionInfo*, std::string>> decisions_in_effect(const Decisions& decisions) {
  std::vector<std::pair<const DecisionInfo*, std::string>> found;
  for (const DecisionInfo& decision : llvm::reverse(decision_table())) {
    if (!decisions.is_default(decision.name)) found.emplace_back(&decision, decisions.value(decision.name));
  }
  return found;
}

std::vector<const DecisionInfo*> decisions_in_effect_anywhere(const Decisions& decisions) {
  std::vector<const DecisionInfo*> found;
  for (const DecisionInfo& decision : llvm::reverse(decision_table())) {
    const auto acts = [&](unsigned line) { return !decisions.at_line(line).is_default(decision.name); };
    if (llvm::any_of(decisions.lines(), acts)) found.push_back(&decision);
  }
  return found;
}

std::optional<unsigned> parse_count(std::string_view text, unsigned most) {
  unsigned value = 0;
  if (llvm::StringRef(text).getAsInteger(10, value) || value == 0 || value > most) return std::nullopt;
  return value;
}

void add_moves(std::vector<Move>& moves, const std::string& name, const std::vector<std::string>& values,
               const Move& together_with) {
  for (const std::string& value : values) moves.emplace_back(together_with).emplace_back(name, value);
}

}  // namespace portent
