#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "sim/codegen/compile.h"
#include "sim/codegen/driver/back_end.h"
#include "sim/codegen/hints/written_loops.h"

namespace portent {

/// What LLVM's loop passes were asked, and said, of one source loop.
struct OptimisedLoop {
  SourceLoop source;
  bool in_scope = false;  ///< its function is
  bool selected = false;
  std::optional<unsigned> asked_unroll;
  VectorWidth width;
  unsigned interleave = 1;
  WrittenLoop written;
  SourceLoopTraits traits;
  bool may_vectorize = true;  ///< LLVM named no obstacle that a hint would leave
  std::vector<std::string> vectorizer_remarks;
  std::vector<std::string> unroller_remarks;
};

/// One source on its way to machine code. Each pass reads what those before it have filled in.
struct Compilation {
  const SourceModule& source;
  const Target& target;
  const CoreDescription* core;  ///< may be null if no decision runs the back end
  const Decisions& decisions;
  CompileOptions options;  ///< `function` is a symbol

  /// Why a decision, or "interleave", must be kept from a loop, by that name and SourceLoop::id.
  std::map<std::pair<std::string, unsigned>, std::string> refusals;

  llvm::Module* module = nullptr;
  std::vector<OptimisedLoop> loops;               ///< by SourceLoop::id - 1
  std::map<std::string, DecisionRecord> records;  ///< of the decisions that write their own
  MachineCode code;
  Compiled result;
};

/// Runs every pass, and returns Compilation::result.
Compiled run_passes(Compilation compilation);

}  // namespace portent
