#include "sim/system/context.h"

#include <pthread.h>

#include <cstddef>
#include <cstdlib>
#include <systemc>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

// libsystemc refers to this symbol, though only its own main() calls it. A platform's definition wins.
extern "C" [[gnu::weak]] int sc_main(int /*argc*/, char* /*argv*/[]) { return EXIT_FAILURE; }

namespace portent {
namespace {

/// SystemC 2.3.4 tells AddressSanitizer of each switch of stack but the one at a thread's end. Left in the
/// dark, it cannot clean up after a later exception, and reports errors that are none.
void tell_sanitizer_of_own_stack() {
#ifdef __SANITIZE_ADDRESS__
  pthread_attr_t attributes;
  void* bottom = nullptr;
  std::size_t size = 0;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstack(&attributes, &bottom, &size);
  pthread_attr_destroy(&attributes);
  __sanitizer_start_switch_fiber(nullptr, bottom, size);
  __sanitizer_finish_switch_fiber(nullptr, nullptr, nullptr);
#endif
}

}  // namespace

SimulationContext::SimulationContext() : outer_(sc_core::sc_curr_simcontext) {
  setenv("SYSTEMC_DISABLE_COPYRIGHT_MESSAGE", "1", 0);
  own_ = std::make_unique<sc_core::sc_simcontext>();
  sc_core::sc_curr_simcontext = own_.get();
}

SimulationContext::~SimulationContext() {
  tell_sanitizer_of_own_stack();
  own_.reset();
  sc_core::sc_curr_simcontext = outer_;
}

}  // namespace portent
