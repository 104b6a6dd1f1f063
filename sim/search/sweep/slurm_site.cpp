#include "sim/search/sweep/slurm_site.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "isa/support/error.h"
#include "isa/support/process.h"

namespace portent {
namespace {

/// Takes the value of an option from the front of `words`, in any spelling of getopt_long's: `-aV`, `-a V`,
/// `--array=V`, `--array V`, or with the name cut as short as `shortest`.
std::optional<std::string> take_option(std::span<const std::string>& words, llvm::StringRef letter,
                                       llvm::StringRef shortest, llvm::StringRef whole) {
  const llvm::StringRef word = words.front();
  const auto [name, value] = word.split('=');
  const bool is_long = name.starts_with(shortest) && whole.starts_with(name);
  if (!is_long && !word.starts_with(letter)) return std::nullopt;
  words = words.subspan(1);
  if (word != (is_long ? name : letter)) return (is_long ? value : word.drop_front(letter.size())).str();
  if (words.empty()) throw Error(fmt::format("--sbatch={} needs a value", word.str()));
  std::string next = words.front();
  words = words.subspan(1);
  return next;
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

/// `0-15:4,20%2`, or the throttle alone.
void read_array(llvm::StringRef text, SbatchOptions& options) {
  const auto number = [&](llvm::StringRef digits, std::size_t least) {
    std::uint32_t value = 0;
    if (!llvm::to_integer(digits, value, 10) || value < least) {
      throw Error(
          fmt::format("'{}' is not an array for sbatch; write --array=0-99 for at most 100 tasks, or "
                      "--array=%8 for 8 at once",
                      text.str()));
    }
    return std::size_t{value};
  };
  const auto [indices, throttle] = text.split('%');
  if (text.contains('%')) options.throttle = number(throttle, 1);
  if (indices.empty()) return;
  options.tasks = 0;
  for (const llvm::StringRef item : llvm::split(indices.trim("[]"), ',')) {
    const auto [range, step] = item.split(':');
    const std::size_t first = number(range.split('-').first, 0);
    const std::size_t last = range.contains('-') ? number(range.split('-').second, first) : first;
    *options.tasks += (last - first) / (step.empty() ? 1 : number(step, 1)) + 1;
  }
}

}  // namespace

SbatchOptions read_sbatch_options(std::span<const std::string> words) {
  SbatchOptions options{.clusters = variable("SLURM_CLUSTERS")};
  if (options.clusters.empty()) options.clusters = variable("SBATCH_CLUSTERS");
  std::string array = variable("SBATCH_ARRAY_INX");
  while (!words.empty()) {
    if (auto indices = take_option(words, "-a", "--ar", "--array")) {
      array = *indices;
    } else if (auto clusters = take_option(words, "-M", "--cluster", "--clusters")) {
      options.clusters = *clusters;
    } else {
      if (words.front() != "--wait" && words.front() != "-W") options.passed_on.push_back(words.front());
      words = words.subspan(1);
    }
  }
  read_array(array, options);
  return options;
}

void clear_slurm_variables() {
  std::vector<std::string> names = {"SBATCH_WAIT", "SBATCH_ARRAY_INX"};
  for (char** setting = environ; *setting != nullptr; ++setting) {
    const llvm::StringRef name = llvm::StringRef(*setting).split('=').first;
    if (name.starts_with("SQUEUE_")) names.push_back(name.str());
  }
  for (const std::string& name : names) unsetenv(name.c_str());
}

std::size_t most_array_tasks(const std::string& clusters) {
  static const llvm::Regex limits[] = {llvm::Regex("^MaxArraySize *= *([0-9]+)", llvm::Regex::Newline),
                                       llvm::Regex("^SchedulerParameters.*max_array_tasks=([0-9]+)",
                                                   llvm::Regex::Newline | llvm::Regex::IgnoreCase)};
  std::size_t most = std::numeric_limits<std::size_t>::max();
  // sbatch may choose any of the clusters, and scontrol asks one at a time.
  for (const llvm::StringRef cluster : llvm::split(clusters, ',')) {
    Command show{{require_program("scontrol", "slurm-client")}};
    if (!cluster.empty() && cluster != "all") show.arguments.push_back("--clusters=" + cluster.str());
    show.arguments.insert(show.arguments.end(), {"show", "config"});
    const std::string configuration = run_or_throw(show);
    for (const llvm::Regex& limit : limits) {
      llvm::SmallVector<llvm::StringRef> groups;
      std::size_t value = 0;
      if (limit.match(configuration, &groups) && llvm::to_integer(groups[1], value, 10))
        most = std::min(most, value);
    }
  }
  return most;
}

}  // namespace portent
