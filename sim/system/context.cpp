#include "sim/system/context.h"

#include <cstdlib>
#include <systemc>

// libsystemc refers to this symbol, though only its own main() calls it. A platform's definition wins.
extern "C" [[gnu::weak]] int sc_main(int /*argc*/, char* /*argv*/[]) { return EXIT_FAILURE; }

namespace portent {

SimulationContext::SimulationContext() : outer_(sc_core::sc_curr_simcontext) {
  setenv("SYSTEMC_DISABLE_COPYRIGHT_MESSAGE", "1", 0);
  own_ = std::make_unique<sc_core::sc_simcontext>();
  sc_core::sc_curr_simcontext = own_.get();
}

SimulationContext::~SimulationContext() {
  own_.reset();
  sc_core::sc_curr_simcontext = outer_;
}

}  // namespace portent
