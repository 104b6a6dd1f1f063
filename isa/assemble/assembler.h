#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/assemble/assembly.h"
#include "isa/assemble/fragment.h"

namespace portent {

struct AssemblyFailure {
  SourceLocation location;
  std::string message;
  std::string statement;         ///< its whole line; empty where no one statement is at fault
  std::size_t statements = 0;    ///< how many had begun
  std::size_t instructions = 0;  ///< of those
  /// Where the last of them starts in the job's own text, if it is there.
  std::optional<std::size_t> offset;
  bool is_limit = false;  ///< so no other reading of the text can help
};

struct AssemblyJob {
  std::string_view text;
  const Target& target;
  std::string file;
  std::vector<std::string> include_directories;
  bool to_link = false;           ///< the object must be exact, and gets a line table
  bool keeps_debug_info = false;  ///< the text's own, in the place of that table
  std::string_view triple;        ///< if not the target's own
  /// Given this, the text is a fragment: what it does not define, open or close lies outside it.
  const DefinedLabels* labels = nullptr;
  /// Given this, the assembler goes on past errors and lists them all. The text must be within the limits.
  std::vector<AssemblyFailure>* every_failure = nullptr;
};

/// One run of LLVM's assembler.
std::optional<AssemblyFailure> try_assemble(const AssemblyJob& job, Assembly& assembly);

/// A much quicker run, which expands the text but encodes nothing. It fails only on a limit.
std::optional<AssemblyFailure> survey_assembly(const AssemblyJob& job, DefinedLabels& labels);

/// If the text was cut inside a predicated block, the statement that `failure` shows to be missing; or "".
/// `added` of them have been put in already.
std::string missing_block_opener(const AssemblyJob& job, const AssemblyFailure& failure, std::size_t added);

}  // namespace portent
