// Prints the cycles that a loop body takes on a core: loop_cost CORE 'ASSEMBLY'
#include <cstdio>
#include <exception>
#include <vector>

#include "isa/loop_trace.h"
#include "isa/program.h"
#include "models/description/load.h"
#include "sim/system/simulate.h"

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fputs("usage: loop_cost CORE 'ASSEMBLY'\n", stderr);
    return 2;
  }
  try {
    const portent::CoreDescription core = portent::load_core(argv[1]);
    const std::vector<portent::Region> regions =
        portent::find_regions(portent::assemble(argv[2], "body", core.target));
    portent::LoopTrace trace(regions.front());
    const portent::Simulation run = portent::simulate(trace, core);
    std::printf("%.2f\n", static_cast<double>(run.cycles) / static_cast<double>(trace.measured_iterations()));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
