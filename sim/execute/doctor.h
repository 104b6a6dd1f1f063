#pragma once

#include <string>
#include <vector>

namespace portent {

/// An outside program or library that Portent can use.
struct Prerequisite {
  std::string name;
  std::string enables;
  std::string path;     ///< empty if it was not found
  std::string problem;  ///< what is wrong and what to do; empty if it works
  bool optional = false;
};

/// Looks for each, and tries each QEMU on a small program.
std::vector<Prerequisite> examine_prerequisites();

}  // namespace portent
