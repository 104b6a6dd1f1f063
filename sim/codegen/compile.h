#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/codegen/decisions/decisions.h"
#include "sim/codegen/driver/front_end.h"
#include "sim/codegen/hints/loop_traits.h"

namespace portent {

struct BackEndHooks;
struct CoreDescription;
struct ModuloSchedule;

/// A loop that decisions can apply to: innermost after inlining and the full unrolling of short loops.
struct SourceLoop {
  unsigned id = 0;  ///< from 1, through the whole module; the same under every decision
  std::string function;
  unsigned line = 0;  ///< 0 if the input has no line table
};

enum class LoopRole : std::uint8_t { main, remainder };

/// An innermost loop of the generated code. A source loop may become several, or none.
struct EmittedLoop {
  SourceLoop source;
  LoopRole role = LoopRole::main;
  std::string label;        ///< of its first block, in the assembly
  std::uint64_t begin = 0;  ///< byte offsets from the function's symbol
  std::uint64_t end = 0;
  VectorWidth width;
  unsigned unroll = 1;                  ///< interleave count x unroll count
  unsigned outer_iterations = 1;        ///< that run side by side
  unsigned elements_per_iteration = 1;  ///< the source's step x those three x a kernel's unroll
  unsigned stages = 1;
  bool tail_predicated = false;
  unsigned instructions = 0;
  unsigned spills = 0;                             ///< stores and reloads
  unsigned copies = 0;                             ///< register to register
  unsigned mask_registers = 0;                     ///< held throughout by the indices of table look-ups
  std::shared_ptr<const ModuloSchedule> schedule;  ///< of a pipelined kernel
  /// Its source loop only takes what a wider one leaves, or is an outer loop's copy for when the inner one
  /// does not run.
  bool incidental = false;
  SourceLoopTraits traits;

  LoopFacts facts() const;
};

struct CompileOptions {
  std::string function;          ///< decisions apply to this one; empty: to all
  std::optional<unsigned> loop;  ///< and to this SourceLoop::id alone
  bool keep_ir = false;
  bool function_only = false;           ///< leave out what the rest of the file defines
  const BackEndHooks* hooks = nullptr;  ///< for looking into the back end
};

struct Compiled {
  std::string assembly;
  std::string object;                     ///< ELF, assembled from `assembly`
  std::string ir;                         ///< as it enters the back end, if asked for
  std::vector<EmittedLoop> loops;         ///< of CompileOptions::function, then of its callees
  std::vector<DecisionRecord> decisions;  ///< one for each that was asked, in the table's order
  std::uint64_t code_bytes = 0;           ///< of CompileOptions::function
};

/// With no decisions, the instructions are clang's. Calls may repeat, but not overlap, in one process.
Compiled compile(const SourceModule& source, const CoreDescription& core, const Decisions& decisions = {},
                 const CompileOptions& options = {});

/// The source made ready to be compiled many times. What the symbols in `roots` do not need is left out,
/// unless there are none, and the passes that come before any decision are run. Loops are numbered among
/// those left, unless they are to `keep_numbers`, for which the whole file is optimised once.
SourceModule prepare_source(const SourceModule& source, const Target& target,
                            std::span<const std::string> roots, bool keep_numbers = false);

/// The object that variants are verified against: not vectorised, unrolled or transformed by us.
std::string compile_reference(const SourceModule& source, const Target& target);

}  // namespace portent
