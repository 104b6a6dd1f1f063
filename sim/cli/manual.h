#pragma once

#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace portent {

/// A subcommand as the argument parser knows it, so that the manual cannot fall out of step.
struct ManualEntry {
  struct Argument {
    std::string names;  ///< "-o,--output"
    std::string value;
    std::string help;
  };

  std::string command;  ///< "run", "model show"
  std::string summary;
  std::vector<Argument> arguments;
};

void write_manual_page(std::span<const ManualEntry> entries, std::string_view tagline, std::ostream& out);
void write_bash_completion(std::span<const ManualEntry> entries, std::ostream& out);

}  // namespace portent
