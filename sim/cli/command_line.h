#pragma once

#include <string>
#include <vector>

#include "sim/cli/subcommand.h"

namespace portent {

/// Parses the arguments that follow the program's name, and runs the subcommand. Throws Error.
ExitStatus run_command_line(std::vector<std::string> arguments);

}  // namespace portent
