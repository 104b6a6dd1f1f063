#include "sim/cli/foreign_flags.h"

#include <llvm/ADT/StringRef.h>

#include "isa/arch/names.h"

namespace portent {

bool is_shared_mca_flag(std::string_view argument) {
  // A compiler's -march has other values, such as armv8-a and z15.
  return is_any(argument,
                "-mcpu -mcpu=* -mtriple -mtriple=* -march -march=aarch64 -march=arm64 -march=arm "
                "-march=thumb -march=systemz");
}

std::optional<std::string_view> advice_on_mca_flag(std::string_view argument) {
  constexpr struct {
    std::string_view flags;
    std::string_view advice;
  } table[] = {
      {"-mattr --mattr", "write --set 'target.features=[+NAME]'"},
      {"-iterations", "write --iterations N"},
      {"-json --json", "write --format json"},
      {"-timeline", "write --timeline"},
      {"-timeline-max-* --timeline-max-*", "write --timeline --window FIRST:COUNT"},
      {"-dispatch --dispatch -?queue --?queue *-register-file-size",
       "use --set on a key of 'portent model show'"},
      {"-noalias --noalias", "leave it out, as addresses are tracked"},
      {"*-instruction-tables", "use 'portent model explain FILE'"},
      {"*-all-stats *-all-views *-bottleneck-analysis *-resource-pressure *-instruction-info "
       "*-register-file-stats",
       "leave it out, as the report has that; --explain and --sensitivity add more"},
  };
  if (!argument.starts_with('-')) return std::nullopt;
  for (const auto& [flags, advice] : table) {
    if (is_any(llvm::StringRef(argument).split('=').first, flags)) return advice;
  }
  return std::nullopt;
}

bool is_compiler_flag(std::string_view argument) {
  return is_any(argument, "-O* -f?* -m?* -W?* -U?* -g -std=* -isystem* -iquote* -include*");
}

}  // namespace portent
