#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <exception>
#include <iostream>
#include <new>

#include "isa/support/error.h"
#include "sim/cli/command_line.h"

int main(int argc, char** argv) {
  using portent::ExitStatus;
  try {
    std::ios::sync_with_stdio(false);
    spdlog::set_default_logger(spdlog::stderr_logger_st("portent"));
    spdlog::set_pattern("portent: %l: %v");
    const ExitStatus status = portent::run_command_line({argv + 1, argv + argc});
    if (!std::cout.flush()) throw portent::Error("cannot write to standard output");
    return static_cast<int>(status);
  } catch (const std::bad_alloc&) {
    std::cerr << "portent: error: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "portent: error: " << error.what() << '\n';
  }
  return static_cast<int>(ExitStatus::bad_input);
}
