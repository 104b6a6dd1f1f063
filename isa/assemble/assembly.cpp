// Tries the readings of a text in turn: as it stands, as a fragment, and then both for another platform.

#include "isa/assemble/assembly.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <filesystem>

#include "isa/arch/architecture.h"
#include "isa/assemble/assembler.h"
#include "isa/support/file_guard.h"
#include "isa/text/compiler_text.h"
#include "isa/text/explanation.h"

namespace portent {
namespace {

std::optional<AssemblyFailure> assemble_fragment(AssemblyJob job, Assembly& assembly) {
  std::string text = with_quoted_names(job.text, job.target, job.triple, DemangledDirectives::mend);
  job.text = text;
  DefinedLabels labels;
  if (std::optional<AssemblyFailure> limit = survey_assembly(job, labels)) return limit;
  job.labels = &labels;
  for (std::size_t added = 0;; ++added) {
    std::optional<AssemblyFailure> failure = try_assemble(job, assembly);
    const std::string opener = failure ? missing_block_opener(job, *failure, added) : "";
    if (opener.empty()) return failure;
    job.text = text.insert(*failure->offset, opener + "; ");
    survey_assembly(job, labels = {});
  }
}

std::optional<AssemblyFailure> assemble_to_time(AssemblyJob job, Assembly& assembly) {
  const std::optional<std::string> separated = with_data_set_apart(job.text, job.target, job.triple);
  if (separated) job.text = *separated;
  std::optional<AssemblyFailure> failure = try_assemble(job, assembly);
  // In the whole file, a branch to a local label would have been short.
  const bool lengthened = assembly.has_outside_labels && info_of(job.target).assembly.syntax.branches_relax;
  if (failure ? failure->is_limit : !lengthened) return failure;
  return assemble_fragment(std::move(job), assembly);
}

std::optional<AssemblyFailure> assemble_to_link(AssemblyJob job, Assembly& assembly) {
  job.keeps_debug_info = true;
  std::optional<AssemblyFailure> failure = try_assemble(job, assembly);
  if (!failure || failure->is_limit) return failure;
  // LLVM does not take GCC's line directives.
  job.keeps_debug_info = false;
  const std::string quoted = with_quoted_names(job.text, job.target, job.triple, DemangledDirectives::keep);
  AssemblyJob second = job;
  second.text = quoted;
  failure = try_assemble(second, assembly);
  job.to_link = false;
  if (failure && !failure->is_limit && !assemble_to_time(job, assembly))
    failure->message += ". As a fragment it can be timed, but not built or rewritten";
  return failure;
}

}  // namespace

std::string missing_block_opener(const AssemblyJob& job, const AssemblyFailure& failure, std::size_t added) {
  constexpr std::size_t longest_block = 4;
  const auto opener = info_of(job.target).assembly.syntax.missing_opener;
  if (opener == nullptr || !failure.offset || added == longest_block || failure.instructions != 2 * added + 1)
    return "";
  return opener(llvm::getToken(job.text.substr(*failure.offset)).first, failure.message);
}

Assembly run_assembler(std::string_view text, const std::string& file, const Target& target,
                       std::span<const std::string> include_directories, const AssemblyOptions& options) {
  AssemblyJob job{text, target, file, {std::filesystem::path(file).parent_path()}, options.to_link};
  llvm::append_range(job.include_directories, include_directories);
  std::optional<ReadWatch> includes;
  if (llvm::StringRef(text).contains_insensitive(".inc")) includes.emplace();

  Assembly assembly;
  if (options.for_apple && !options.to_link) job.triple = info_of(target).assembly.syntax.apple_triple;
  std::optional<AssemblyFailure> failure =
      options.to_link ? assemble_to_link(job, assembly) : assemble_to_time(job, assembly);
  const std::string_view other = failure && !failure->is_limit ? platform_shown_by(text, target) : "";
  if (!other.empty() && other != job.triple) {
    job.triple = other;
    job.to_link = false;
    std::optional<AssemblyFailure> second = assemble_to_time(job, assembly);
    if (!second && options.to_link) {
      throw Error({file},
                  "this is assembly for Apple or Windows, which can be timed in loop mode but not built, "
                  "run or rewritten; compile it for Linux");
    }
    if (!second || second->statements >= failure->statements) failure = std::move(second);
  }
  includes.reset();
  check_no_output_was_read();
  if (failure) throw Error(failure->location, explain(*failure, target));
  return assembly;
}

}  // namespace portent
