#pragma once

#include <cstdint>

#include "sim/execute/link/executable.h"

namespace portent {

/// Links the executable's `inputs` with the harness, and with the target's libraries only if they are needed.
Executable link_executable(Executable executable);

/// What the function can reach, and nothing defines. The linker names up to twenty at a time.
std::vector<std::string> undefined_symbols(const Executable& executable);

/// What a program of another kind must link to call the function as the harness does.
struct LinkNeeds {
  std::string function;  ///< the symbol by which it is kept and found
  bool function_is_global = true;
  std::vector<std::string> setup;           ///< the symbol of each setup call
  std::vector<std::string> user_libraries;  ///< -l and -L
  bool libraries = false;                   ///< whether those and the target's are linked
};

LinkNeeds link_needs(const Executable& executable);

/// A program in which every call of the function passes the observer (runtime/observer/observer.h).
struct ObservedExecutable : Executable {
  std::uint64_t watch_address = 0;
  std::uint64_t main_address = 0;  ///< of a driver
};

ObservedExecutable link_with_observer(const Executable& executable);

}  // namespace portent
