// A decision is one DecisionInfo, made in a file of its own and named once in decision_table.cpp. It fills in
// only the hooks that it needs; passes.cpp shows when each is called.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/codegen/decisions/decisions.h"
#include "sim/codegen/hints/loop_traits.h"

namespace llvm {
class Function;
template <typename Unit, typename... Extra>
class AnalysisManager;
}  // namespace llvm

namespace portent {

struct BackEndHooks;
struct Compilation;
struct EmittedLoop;
struct LoopSite;
struct MachineCode;
struct OptimisedLoop;
struct RewriteResult;
struct Target;

/// What the decisions ask of LLVM's vectoriser and unroller for one loop. What is absent is left to LLVM.
struct LoopRequest {
  std::optional<VectorWidth> width;
  std::optional<VectorWidth> rewrite_width;  ///< what a rewrite needs, if `width` is absent
  std::optional<unsigned> unroll;
  std::optional<bool> predicate_tail;
  bool changed_code = false;  ///< a hook has edited the loop's instructions
};

/// What a decision came to in one loop of the generated code.
struct LoopChoice {
  std::string chose;
  bool as_asked = false;
  std::string obstacle;  ///< why not as asked
};

/// Settings that `tune` changes together.
using Move = std::vector<std::pair<std::string, std::string>>;

/// `tune` tries one family of moves at a time, in this order, and builds on the best.
enum class MoveFamily : std::uint8_t {
  preparation,
  vector_shape,
  tail,
  unrolling,
  pipelining,
  interval,
  ordering,
  polishing
};

/// The loop that `tune` is building on.
struct TunedVariant {
  const Target& target;
  Decisions asked;  ///< of that loop, with no places
  LoopFacts loop;
  double trips = 0;  ///< source elements each time that it is entered; 0 if unknown

  bool runs_at_least(double elements) const { return trips == 0 || trips >= elements; }
};

using BackEnd = std::function<MachineCode(const BackEndHooks&)>;

struct DecisionInfo {
  std::string name;
  std::string summary;
  std::vector<std::string> values;  ///< the named ones; the first is the default
  std::string numbers;              ///< describes the other values, if there are any
  bool (*is_number)(std::string_view value) = nullptr;
  std::string refines;  ///< the decision without which it does nothing
  std::string implies;  ///< the value that it gives that one, unless the user gives another

  // How it applies. These are called only for a value other than the default.

  /// LLVM's options during the optimiser, as "name=value".
  std::vector<std::string> (*llvm_options)(std::string_view value) = nullptr;
  /// Whether to keep one of LLVM's optimiser passes, by its class name, from the chosen functions.
  bool (*skips_pass)(std::string_view value, std::string_view pass) = nullptr;
  /// For each chosen loop, ahead of its hints. It may add blocks; LICM follows if it applies. Its result is
  /// the record, unless there is a `read_outcome`.
  RewriteResult (*reshape)(std::string_view value, const LoopSite& site,
                           llvm::AnalysisManager<llvm::Function>& analyses) = nullptr;
  /// For each chosen loop, ahead of the vectoriser.
  void (*hint)(std::string_view value, const LoopSite& site, LoopRequest& request) = nullptr;
  /// For each chosen loop, after the optimiser. If it declines one, that loop is optimised again without
  /// the hint.
  RewriteResult (*rewrite)(std::string_view value, const LoopSite& site) = nullptr;
  /// Runs the back end, as often as it needs, with passes of its own, and writes its record.
  MachineCode (*run_back_end)(Compilation& compilation, BackEndHooks hooks,
                              const BackEnd& back_end) = nullptr;

  /// How its outcome is read, where LLVM has the last word.
  LoopChoice (*read_outcome)(std::string_view value, const OptimisedLoop& before,
                             const EmittedLoop& after) = nullptr;

  /// How to ask plain clang for the same: options of `#pragma clang loop`, and flags that may be needed too.
  std::string (*pragma)(std::string_view value, const LoopFacts& loop,
                        std::vector<std::string>& flags) = nullptr;

  // What `tune` tries.
  MoveFamily family = MoveFamily::vector_shape;
  std::vector<Move> (*moves)(const TunedVariant& from) = nullptr;
};

/// In the order in which reports list them, which is the reverse of that in which they act.
std::span<const DecisionInfo> decision_table();

/// Its entry in the table. Throws an Error for an unknown name.
const DecisionInfo& find_decision(const std::string& name);

/// Those that do not have their default value, with the value, in the order in which they act.
std::vector<std::pair<const DecisionInfo*, std::string>> decisions_in_effect(const Decisions& decisions);

/// Likewise those that have another value for any loop.
std::vector<const DecisionInfo*> decisions_in_effect_anywhere(const Decisions& decisions);

/// Nothing unless the text is a number from 1 to `most`.
std::optional<unsigned> parse_count(std::string_view text, unsigned most);

/// Adds a move for each of the values.
void add_moves(std::vector<Move>& moves, const std::string& name, const std::vector<std::string>& values,
               const Move& together_with = {});

}  // namespace portent
